"""Time single queries: over gRPC to a real service, and in process."""

import asyncio
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from kitter.launch.launcher import launch
from kitter.links.datasets import Dataset, read_facts
from kitter.links.predictor import Predictor, Query
from kitter.settings import Settings
from kitter.v1.fact_pb2 import Triple
from kitter.v1.inference_pb2 import Query as QueryMessage
from kitter.v1.inference_pb2 import RankRequest


def over_grpc(graph: Path, model: Path) -> dict[str, float]:
    """Each test fact's two queries, for ten answers with their explanations. The row `auto` makes the model."""
    model = model.resolve()
    known = Predictor.load(model).vocabulary.entity_ids.keys()
    triples = [
        triple
        for head, relation, tail in read_facts(graph / "test.tsv")
        for triple in (Triple(head=head, relation=relation), Triple(relation=relation, tail=tail))
        if {head, tail} <= known
    ]

    async def ask(home: Path) -> list[float]:
        seconds = []
        async with launch(Settings(home=home, link_model=model), ["inference"], "simulated") as runtime:
            for triple in triples:
                started_s = time.perf_counter()
                await runtime.client.inference.Rank(RankRequest(queries=[QueryMessage(triple=triple)]))
                seconds.append(time.perf_counter() - started_s)
        return seconds

    with TemporaryDirectory() as home:
        return _percentiles(asyncio.run(ask(Path(home))))


def of_embedding(graph: Path) -> dict[str, float]:
    """The time does not depend on the weights, so one step of training will do."""
    from kitter.links.training.train import train

    dataset = Dataset.read(graph)
    with TemporaryDirectory() as model:
        train(Dataset(dataset.train, dataset.valid[:50]), model, method="complex", steps=1)
        predictor = Predictor.load(model)
    seconds = []
    for head, relation, _ in dataset.train[:1000]:
        started_s = time.perf_counter()
        predictor.rank([Query(head, relation, None)])
        seconds.append(time.perf_counter() - started_s)
    return {"entities": len(predictor.vocabulary.entities)} | _percentiles(seconds)


def _percentiles(seconds: list[float]) -> dict[str, float]:
    return {f"p{percent}_ms": 1000 * float(np.percentile(seconds, percent)) for percent in (50, 99)}
