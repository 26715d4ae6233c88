"""Training examples for the path network: facts are hidden from the graph, and then asked for."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from scipy import sparse

from kitter.links import evidence
from kitter.links.arrays import Floats, Ints
from kitter.links.graph import Graph
from kitter.links.rules import Rules

FACTS_PER_BATCH = 64
REACHED_RIVALS = 48
UNREACHED_RIVALS = 16
FACTS_KEPT_PER_HIDDEN = 50


class Examples(NamedTuple):
    """Queries with sampled candidates, one row each. The first rows are the right answers, in the queries' order."""

    queries: Ints
    relations: Ints
    by_rule: sparse.coo_array
    numbers: Floats
    profiles: sparse.csr_array
    heads: Ints
    """Rows of `profiles`, as are `tails`."""
    tails: Ints
    log_weights: Floats
    """How many candidates each row stands for, so that a softmax over the rows estimates the one over all entities."""
    by_pair: sparse.csr_array
    """The evidence for each hidden fact's relation."""


class ExampleMaker:
    """Batch `n` depends only on `n` and the seed."""

    def __init__(self, graph: Graph, rules: Rules, seed: int) -> None:
        self._graph, self._rules, self._seed = graph, rules, seed
        self._batch_size = min(FACTS_PER_BATCH, max(len(graph.facts) // 8, 1))
        self._batches_per_fold = max(len(graph.facts) // FACTS_KEPT_PER_HIDDEN // self._batch_size, 1)
        self._fold = lru_cache(maxsize=2)(self._hide)
        self._first_edges = np.concatenate([[0], np.cumsum(graph.degrees.sum(axis=1))])

    def batch(self, number: int) -> Examples:
        fold, place = divmod(number, self._batches_per_fold)
        graph, hidden = self._fold(fold)
        facts = hidden[place :: self._batches_per_fold]
        heads, relations, answers = graph.both_ways(facts).T
        walks = self._rules.walk(graph, heads, relations)
        generator = np.random.default_rng([self._seed, 1, number])
        size = len(heads) * graph.entity_count
        # One byte a cell, since this table is as large as the graph times the batch.
        reached, rival = np.zeros(size, bool), np.ones(size, bool)
        reached[walks.cells] = True
        rival.reshape(len(heads), -1)[self._graph.answers(heads, relations)] = False
        cells = np.flatnonzero(reached & rival)
        near, near_weights = self._sample_reached(cells, walks.cells, walks.chances, size, generator)
        far, far_weights = self._sample_any(graph, relations, generator)
        unreached = rival[far] & ~reached[far]
        cells = np.concatenate([np.arange(len(heads)) * graph.entity_count + answers, near, far[unreached]])
        weights = np.concatenate([np.ones(len(heads)), near_weights, far_weights[unreached]])
        by_rule, counts = evidence.rule_evidence(walks, cells, size, len(self._rules))
        queries, tails = np.divmod(cells, graph.entity_count)
        entities, rows = np.unique(np.concatenate([heads, tails]), return_inverse=True)
        return Examples(
            queries,
            relations[queries],
            by_rule,
            evidence.pair_numbers(graph, heads[queries], relations[queries], tails, counts),
            graph.profiles[entities],
            rows[queries],
            rows[len(heads) :],
            np.log(weights, dtype=np.float32),
            evidence.relation_evidence(graph, facts[:, 0], facts[:, 2]),
        )

    def _hide(self, fold: int) -> tuple[Graph, Ints]:
        facts, count = self._graph.facts, self._batch_size * self._batches_per_fold
        epoch, place = divmod(fold, len(facts) // count)
        hidden = np.random.default_rng([self._seed, 0, epoch]).permutation(len(facts))[place * count :][:count]
        return self._graph.with_facts(np.delete(facts, hidden, axis=0)), facts[hidden]

    def _sample_reached(
        self, cells: Ints, arrivals: Ints, chances: Floats, size: int, generator: np.random.Generator
    ) -> tuple[Ints, Floats]:
        """Prefer the rivals that many walks reach, since those are the ones that a model mistakes for the answer."""
        pulls = np.zeros(size, np.float32)
        np.add.at(pulls, arrivals, np.sqrt(chances))
        pulls, queries = pulls[cells], cells // self._graph.entity_count
        shares = 0.75 * pulls / np.bincount(queries, pulls)[queries] + 0.25 / np.bincount(queries)[queries]
        taken = np.minimum(REACHED_RIVALS * shares, 1)
        kept = generator.random(len(cells)) < taken
        return cells[kept], (1 / taken[kept]).astype(np.float32)

    def _sample_any(self, fold: Graph, relations: Ints, generator: np.random.Generator) -> tuple[Ints, Floats]:
        """Draw half of the rivals from the tails of the relation's facts, and half by classes of degree.

        A uniform draw would seldom meet a rare class, such as entities with no edge, and leave it overrated.
        """
        graph, shape = self._graph, (len(relations), UNREACHED_RIVALS // 2)
        first, last = self._first_edges[relations, None], self._first_edges[relations + 1, None]
        usual = graph.steps.indices[generator.integers(first, last, shape)]
        classes = (2 * fold.log_degrees).astype(np.int64)
        chances = np.bincount(classes)[classes] ** -0.6
        chances /= chances.sum()
        tails = np.hstack([usual, generator.choice(graph.entity_count, shape, p=chances)])
        draws = shape[1] * (graph.degrees[graph.inverse(relations)[:, None], tails] / (last - first) + chances[tails])
        return (np.arange(len(relations))[:, None] * graph.entity_count + tails).ravel(), 1 / draws.ravel()
