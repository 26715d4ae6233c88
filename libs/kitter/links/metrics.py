"""Filtered ranks with ties at their mean, and the figures made of them."""

import numpy as np

from kitter.links.arrays import Flags, Floats, Ints
from kitter.links.graph import Graph
from kitter.links.ranker import Ranker, every_link

TRIES_FOR_A_TWIN = 20


def entity_ranks(ranker: Ranker, edges: Ints, truth: Graph) -> Floats:
    """The rank of each edge's tail among the entities that `truth` does not have there."""
    ranks = [np.zeros(0, np.float32)]
    for batch in ranker.batches(edges):
        heads, relations, tails = batch.T
        values = ranker.tails(heads, relations).values
        rivals = np.ones(values.shape, bool)
        if ranker.absent is not None:
            rivals[:, ranker.absent] = False
        rivals[truth.answers(heads, relations)] = False
        ranks.append(mean_ranks(values, tails, rivals))
    return np.concatenate(ranks)


def relation_ranks(ranker: Ranker, facts: Ints, truth: Graph) -> Floats:
    """The rank of each fact's relation among those that `truth` does not have between its ends."""
    ranks = [np.zeros(0, np.float32)]
    for batch in ranker.batches(facts):
        heads, relations, tails = batch.T
        values = ranker.relations(heads, tails)
        rivals = ~truth.holds(every_link(heads, tails, truth.relation_count)).reshape(values.shape)
        ranks.append(mean_ranks(values, relations, rivals))
    return np.concatenate(ranks)


def false_twins(facts: Ints, truth: Graph, generator: np.random.Generator) -> Ints:
    """For each fact, one that `truth` lacks: an end is swapped for an entity that has the same role elsewhere.

    Such a twin obeys the type rules, and is about as popular as the fact. A fact for which none is found gets none.
    """
    by_relation = truth.facts[np.argsort(truth.facts[:, 1], kind="stable")]
    first, last = (np.searchsorted(by_relation[:, 1], facts[:, 1], side=side) for side in ("left", "right"))
    twins, unfound = facts.copy(), np.arange(len(facts))
    for _ in range(TRIES_FOR_A_TWIN):
        ends = 2 * generator.integers(2, size=len(unfound))
        twins[unfound] = facts[unfound]
        twins[unfound, ends] = by_relation[generator.integers(first[unfound], last[unfound]), ends]
        unfound = unfound[truth.holds(twins[unfound])]
    return np.delete(twins, unfound, axis=0)


def rank_metrics(ranks: Floats) -> dict[str, float]:
    return {"mrr": float(np.mean(1 / ranks))} | {f"hits_{n}": float(np.mean(ranks <= n)) for n in (1, 3, 10)}


def judgment_metrics(judged_true: Flags, true: Flags) -> dict[str, float]:
    found, claimed, wanted = int((judged_true & true).sum()), int(judged_true.sum()), int(true.sum())
    return {
        "f1": 2 * found / (claimed + wanted),
        "precision": found / max(claimed, 1),
        "recall": found / wanted,
        "accuracy": float(np.mean(judged_true == true)),
    }


def mean_ranks(values: Floats, answers: Ints, rivals: Flags) -> Floats:
    own = values[np.arange(len(answers)), answers][:, None]
    # Negated, so that a score that is not a number ranks last.
    ahead = (~(values <= own) & rivals).sum(axis=1, dtype=np.int32)
    level = ((values == own) & rivals).sum(axis=1, dtype=np.int32)
    ranks: Floats = (1 + ahead + level / 2).astype(np.float32)
    return ranks
