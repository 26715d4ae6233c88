"""Train a model and measure it on test facts."""

import json
import os
import subprocess
import sys
import time
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from kitter.links.datasets import Dataset, read_facts
from kitter.links.evaluation import evaluate
from kitter.links.metrics import entity_ranks
from kitter.links.predictor import Predictor, Query

PAPER_STEPS = 400
FACTS_ASKED = 2000
SURE = 0.9
MOST_ENTITIES_FOR_JUDGMENT = 10_000


def kitter(*arguments: object) -> tuple[dict[str, float], float, float]:
    """Run a command. Return its JSON, its seconds and its peak memory in MB."""
    started_s = time.monotonic()
    command = [str(Path(sys.executable).with_name("kitter")), *map(str, arguments), "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        assert process.stdout
        output = process.stdout.read()
        _, _, usage = os.wait4(process.pid, 0)
    return json.loads(output), time.monotonic() - started_s, usage.ru_maxrss / 1024


def command_row(graph: Path, model: Path, method: str, minutes: float) -> dict[str, float]:
    """A graph with a sibling whose name ends in `_ind` is tested there, on entities that training never saw."""
    _, train_s, train_mb = kitter("model", "train", graph, "--out", model, "--method", method, "--minutes", minutes)
    inductive = graph.with_name(f"{graph.name}_ind")
    tested = inductive if inductive.exists() else graph
    figures = {"minutes": minutes, "train_s": train_s, "train_mb": train_mb} | _three_tasks(model, tested)
    return figures | _answers(model, tested) if method == "auto" else figures


def paper_row(graph: Path, method: str, seed: int, *, types: bool = True) -> dict[str, float]:
    from kitter.links.training.train import train

    dataset, started_s = Dataset.read(graph), time.monotonic()
    with TemporaryDirectory() as model:
        train(dataset if types else replace(dataset, types={}), model, method=method, steps=PAPER_STEPS, seed=seed)
        return {"steps": PAPER_STEPS, "train_s": time.monotonic() - started_s} | _three_tasks(Path(model), graph)


def _three_tasks(model: Path, graph: Path) -> dict[str, float]:
    predictor = Predictor.load(model)
    figures = evaluate(predictor, graph) | {"relation_mrr": evaluate(predictor, graph, "relation")["mrr"]}
    if len(predictor.vocabulary.entities) > MOST_ENTITIES_FOR_JUDGMENT:
        return figures
    return figures | {"f1": evaluate(predictor, graph, "judgment")["f1"]}


def _answers(model: Path, graph: Path) -> dict[str, float]:
    """How often sure answers are true, where any fact missing from the files counts as false; and `picks` alone."""
    train, valid, test = (read_facts(graph / f"{split}.tsv") for split in ("train", "valid", "test"))
    predictor = Predictor.load(model, threads=2).given(train, alone=True)
    known = predictor.vocabulary.entity_ids.keys()
    asked = [fact for fact in test if {fact[0], fact[2]} <= known][:FACTS_ASKED]
    queries = list(dict.fromkeys(q for h, r, t in asked for q in (Query(h, r, None), Query(None, r, t))))
    true = {*valid, *test}
    right = [
        (query.head or name, query.relation, query.tail or name) in true
        for query, candidates in zip(queries, predictor.rank(queries, top=3), strict=True)
        for name, probability, _ in candidates
        if probability >= SURE
    ]
    figures = {"sure_answers": len(right), "sure_and_true": sum(right)}
    if not (picks := [fact for fact in test if fact[1] == "picks"]):
        return dict(figures)
    truth = predictor.given([*valid, *test])
    ranker = replace(truth.ranker, graph=truth.ranker.graph.with_facts(truth.vocabulary.encode(train)))
    ranks = entity_ranks(ranker, truth.vocabulary.encode(picks), truth.ranker.graph)
    return figures | {"picks_hits_1": float(np.mean(ranks == 1))}
