"""A scorer under the type rules: what evaluation, calibration and serving all ask."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from kitter.links.arrays import Flags, Floats, Ints, log_softmax
from kitter.links.graph import Graph
from kitter.links.scorers import Scorer, Scores
from kitter.links.type_rules import TypeRules

SIGNS_OF_TRUTH = 8


@dataclass(frozen=True)
class Ranker:
    """Its scores are minus infinity for an answer that is already known or that breaks a type rule."""

    scorer: Scorer
    types: TypeRules
    graph: Graph
    absent: Ints | None = None
    """Entities that are no answer to anything, since they belong to another graph."""

    def batches(self, rows: Ints) -> Iterator[Ints]:
        return (rows[start : start + self.graph.batch_size] for start in range(0, len(rows), self.graph.batch_size))

    def tails(self, heads: Ints, relations: Ints) -> Scores:
        scores = self.scorer.tails(self.graph, heads, relations)
        if self.types:
            scores.values[~self.types.allowed_tails(heads, relations, np.arange(self.graph.entity_count))] = -np.inf
        if self.absent is not None:
            scores.values[:, self.absent] = -np.inf
        scores.values[self.graph.answers(heads, relations)] = -np.inf
        return scores

    def relations(self, heads: Ints, tails: Ints) -> Floats:
        values = self.scorer.relations(self.graph, heads, tails)
        links = every_link(heads, tails, self.graph.relation_count)
        values[(self.graph.holds(links) | ~self.types.allow(links)).reshape(values.shape)] = -np.inf
        return values

    def signs_of_truth(self, facts: Ints) -> tuple[Floats, Flags]:
        """How each fact fares as the answer to its two queries, and whether it is an answer at all."""
        signs, possible = [np.zeros((0, SIGNS_OF_TRUTH // 2))], [np.zeros(0, bool)]
        for batch in self.batches(self.graph.both_ways(facts)):
            heads, relations, tails = batch.T
            values, own = self.tails(heads, relations).values, (np.arange(len(batch)), tails)
            possible.append(np.isfinite(values[own]))
            log_rank = np.log((values >= values[own][:, None]).sum(axis=1))
            known = np.log1p(self.graph.degrees[relations, heads])
            signs.append(np.column_stack([log_softmax(values)[own], np.maximum(values[own], -99), log_rank, known]))
        both_possible: Flags = np.concatenate(possible).reshape(-1, 2).min(axis=1)
        return np.concatenate(signs, dtype=np.float32).reshape(-1, SIGNS_OF_TRUTH), both_possible


def every_link(heads: Ints, tails: Ints, relation_count: int) -> Ints:
    """Each pair joined by each relation in turn."""
    return np.stack(np.broadcast_arrays(heads[:, None], np.arange(relation_count), tails[:, None]), 2).reshape(-1, 3)
