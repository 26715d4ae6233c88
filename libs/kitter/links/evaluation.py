"""Measure a model on a folder's test facts, by the protocol that published figures use."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from typing import Literal

import numpy as np

from kitter.errors import BadInput
from kitter.links.arrays import Floats, Ints
from kitter.links.datasets import leak_warnings, read_facts, read_facts_if_there
from kitter.links.metrics import entity_ranks, false_twins, judgment_metrics, rank_metrics, relation_ranks
from kitter.links.predictor import Predictor

Task = Literal["entity", "relation", "judgment"]

WORKERS = 2
ROWS_PER_JOB = 512


def evaluate(
    predictor: Predictor, folder: Path | str, task: Task = "entity", warn: Callable[[str], None] = lambda _: None
) -> dict[str, float]:
    """The model reasons from the folder's `train.tsv` alone, which may be a graph that training never saw.

    Every test fact counts, also one with an entity that no other fact names.
    """
    folder = Path(folder)
    train, test = read_facts(folder / "train.tsv"), read_facts(folder / "test.tsv")
    valid, negatives = (read_facts_if_there(folder / f"{name}.tsv") for name in ("valid", "test_negatives"))
    for warning in leak_warnings(train, test, "test"):
        warn(warning)
    predictor = predictor.given([*train, *valid, *test, *negatives], alone=True)
    names, tested = predictor.vocabulary, set(test)
    # A repeated fact would be known, and so never offered as an answer.
    given = names.encode(fact for fact in train if fact not in tested)
    ranker = replace(predictor.ranker, graph=predictor.ranker.graph.with_facts(given))
    predictor = replace(predictor, ranker=ranker)
    facts = names.encode(test)
    if not len(facts):
        raise BadInput(f"{folder / 'test.tsv'}: the model knows none of its relations")
    if strange := len(test) - len(facts):
        warn(f"{strange} test facts have a relation that the model does not know, and count as missed")
    truth = ranker.graph.with_facts(names.encode([*train, *valid, *test]))
    if task == "judgment":
        false = names.encode(negatives) if negatives else false_twins(facts, truth, np.random.default_rng(0))
        judged = _in_parallel(predictor.probabilities_of, np.vstack([facts, false])) >= 0.5
        judged = np.concatenate([np.zeros(strange, bool), judged])
        return judgment_metrics(judged, np.arange(len(judged)) < len(test))
    if task == "relation":
        ranks = _in_parallel(lambda rows: relation_ranks(ranker, rows, truth), facts)
    else:
        strange *= 2
        ranks = _in_parallel(lambda rows: entity_ranks(ranker, rows, truth), truth.both_ways(facts))
    return rank_metrics(np.concatenate([ranks, np.full(strange, np.inf, np.float32)]))


def _in_parallel(work: Callable[[Ints], Floats], rows: Ints) -> Floats:
    with ThreadPoolExecutor(WORKERS) as workers:
        return np.concatenate(list(workers.map(work, np.split(rows, range(ROWS_PER_JOB, len(rows), ROWS_PER_JOB)))))
