"""Race PyKEEN, which the `benchmarks` extra installs."""

import random
import time
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from benchmarks.links.accuracy import kitter
from kitter.links.datasets import Dataset, read_facts
from kitter.links.evaluation import evaluate
from kitter.links.graph import Fact
from kitter.links.predictor import Predictor

EPOCHS_GROW_BY = 1.3
RACERS = ("auto", "complex")
STEPS_TRIED = (10, 30, 100, 300, 1000)
HELD_BACK = 50
PEER_TEST_FACTS = 1000


def race(graph: Path, minutes: float) -> dict[str, float]:
    """Seconds of training until each has PyKEEN's best validation MRR.

    PyKEEN's time leaves its evaluations out. kitter's is all of `train`, which validates and calibrates on a few
    training facts and is not shown the validation facts.
    """
    import torch
    from pykeen.models import DistMult
    from pykeen.training import LCWATrainingLoop

    dataset, test = Dataset.read(graph), read_facts(graph / "test.tsv")
    factory, (valid_ids, test_ids) = _factory([*dataset.train], [*dataset.valid], test)
    model = DistMult(triples_factory=factory, random_seed=0, embedding_dim=200, loss="crossentropy", **_PLAIN_DISTMULT)
    optimizer = torch.optim.Adam(model.parameters(), 0.01)
    loop = LCWATrainingLoop(
        model=model, triples_factory=factory, optimizer=optimizer, automatic_memory_optimization=False
    )
    epochs, spent_s, best = 0, 0.0, (0.0, 0.0)
    while spent_s < 60 * minutes and spent_s < 2 * best[1] + 10:
        started_s, resumed = time.monotonic(), epochs > 0
        epochs = max(epochs + 1, int(epochs * EPOCHS_GROW_BY))
        loop.train(factory, epochs, batch_size=256, label_smoothing=0.1, continue_training=resumed, use_tqdm=False)
        spent_s += time.monotonic() - started_s
        best = max(best, (_peer_mrr(model, valid_ids, [factory.mapped_triples, test_ids]), spent_s))
    figures = {"peer_mrr": best[0], "peer_s": best[1]}
    for method in RACERS:
        figures[f"{method}_mrr"], figures[f"{method}_s"] = _reach(graph, method, *best)
    return figures


def _reach(graph: Path, method: str, wanted_mrr: float, within_s: float) -> tuple[float, float]:
    """The validation MRR and the seconds of the shortest run that is as good, or of the first that is too slow."""
    from kitter.links.training.train import train

    dataset = Dataset.read(graph)
    facts = random.Random(0).sample(dataset.train, len(dataset.train))
    dataset = Dataset(facts[HELD_BACK:], facts[:HELD_BACK], types=dataset.types)
    with TemporaryDirectory() as name:
        folder = Path(name)
        for split, source in (("train", "train"), ("test", "valid"), ("valid", "test")):
            (folder / f"{split}.tsv").symlink_to((graph / f"{source}.tsv").resolve())
        for steps in STEPS_TRIED:
            started_s = time.monotonic()
            train(dataset, folder / "model", method=method, steps=steps)
            seconds, mrr = time.monotonic() - started_s, evaluate(Predictor.load(folder / "model"), folder)["mrr"]
            if mrr >= wanted_mrr or seconds > within_s / 2:
                break
    return mrr, seconds


def evaluation(graph: Path, folder: Path) -> dict[str, float]:
    """Both evaluate the same DistMult weights. PyKEEN gets a part of the test facts, and its time is scaled up."""
    import onnx
    import torch
    from pykeen.models import DistMult

    from kitter.links.training.train import train

    dataset, test = Dataset.read(graph), read_facts(graph / "test.tsv")
    train(Dataset(dataset.train, dataset.valid[:100]), folder, method="distmult", steps=50)
    figures, own_s, own_mb = kitter("model", "evaluate", folder, graph)

    names = Predictor.load(folder).vocabulary
    tables = {
        each.name: onnx.numpy_helper.to_array(each) for each in onnx.load(folder / "embedding.onnx").graph.initializer
    }
    factory, (valid_ids, test_ids) = _factory([*dataset.train], [*dataset.valid], test)
    model = DistMult(
        triples_factory=factory, random_seed=0, embedding_dim=tables["entities"].shape[1], **_PLAIN_DISTMULT
    )
    entities = [names.entity_ids.get(name, 0) for name in sorted(factory.entity_to_id, key=factory.entity_to_id.get)]
    relations = np.array(
        [names.relation(name) for name in sorted(factory.relation_to_id, key=factory.relation_to_id.get)]
    )
    both_ways = np.column_stack([relations, relations + len(relations)]).ravel()
    next(model.entity_representations.parameters()).data = torch.tensor(tables["entities"][entities])
    next(model.relation_representations.parameters()).data = torch.tensor(tables["relations.1"][both_ways])
    started_s = time.monotonic()
    peer_mrr = _peer_mrr(model, test_ids[:PEER_TEST_FACTS], [factory.mapped_triples, valid_ids, test_ids])
    peer_s = (time.monotonic() - started_s) * len(test_ids) / PEER_TEST_FACTS
    return {"peer_mrr": peer_mrr, "peer_s": peer_s, "mrr": figures["mrr"], "seconds": own_s, "peak_mb": own_mb}


_PLAIN_DISTMULT: dict[str, Any] = {"regularizer": "no", "entity_constrainer": None}


def _factory(train: list[Fact], *others: list[Fact]) -> tuple[Any, list[Any]]:
    """PyKEEN's training facts, with inverses as kitter has them, and the other splits in its numbers."""
    from pykeen.triples import TriplesFactory

    everything = TriplesFactory.from_labeled_triples(np.array([fact for split in (train, *others) for fact in split]))
    names = {"entity_to_id": everything.entity_to_id, "relation_to_id": everything.relation_to_id}
    factory = TriplesFactory.from_labeled_triples(np.array(train), create_inverse_triples=True, **names)
    shuffled = (np.random.default_rng(0).permutation(factory.map_triples(np.array(split)).numpy()) for split in others)
    return factory, [factory.mapped_triples.new_tensor(split) for split in shuffled]


def _peer_mrr(model: Any, facts: Any, filtered: list[Any]) -> float:
    from pykeen.evaluation import RankBasedEvaluator

    results = RankBasedEvaluator().evaluate(
        model, facts, additional_filter_triples=filtered, batch_size=64, use_tqdm=False
    )
    return float(results.get_metric("both.realistic.inverse_harmonic_mean_rank"))
