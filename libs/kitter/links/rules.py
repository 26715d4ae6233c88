"""Path rules, and the random walks that follow them from a query's head."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from kitter.links.arrays import Floats, Ints, spans
from kitter.links.graph import Graph


@dataclass(frozen=True)
class Rules:
    """A forest of paths. Rule `r < 2 R` is the empty path for relation `r`; any other is its parent and one more hop.

    Rules are numbered level by level, so `parents` is sorted and a rule's children are neighbours.
    """

    parents: Ints
    hops: Ints
    faintest: float
    """A walk is not followed to where it is less likely than this, which bounds the work that a hub can cause."""

    @staticmethod
    def of(paths: Iterable[Sequence[int]], relation_count: int, faintest: float) -> "Rules":
        """From rules that are each a relation and then the hops that suggest it."""
        prefixes = {tuple(path[:end]) for path in paths for end in range(1, len(path) + 1)}
        prefixes |= {(relation,) for relation in range(2 * relation_count)}
        numbers = {path: number for number, path in enumerate(sorted(prefixes, key=lambda path: (len(path), path)))}
        parents = [numbers.get(path[:-1], -1) for path in numbers]
        return Rules(np.array(parents), np.array([path[-1] for path in numbers]), faintest)

    def __len__(self) -> int:
        return len(self.parents)

    def paths(self) -> list[tuple[int, ...]]:
        """Each rule as its relation and then its hops."""
        paths: list[tuple[int, ...]] = []
        for parent, hop in zip(self.parents.tolist(), self.hops.tolist(), strict=True):
            paths.append((*paths[parent], hop) if parent >= 0 else (hop,))
        return paths

    def walk(self, graph: Graph, heads: Ints, relations: Ints) -> "Walks":
        """Follow every rule of a batch of queries, with one sparse product a hop."""
        rows = np.arange(len(heads) + 1, dtype=np.int32)
        ends = sparse.csr_array(
            (np.ones(len(heads), np.float32), heads.astype(np.int32), rows), shape=(len(heads), graph.entity_count)
        )
        levels = [_Level(np.arange(len(heads)), relations, np.arange(len(heads)), ends)]
        while (level := self._one_hop_on(graph, heads, levels[-1])) is not None:
            levels.append(level)
        return Walks(self, graph, levels)

    def _one_hop_on(self, graph: Graph, heads: Ints, level: "_Level") -> "_Level | None":
        first = np.searchsorted(self.parents, level.rules)
        children = np.searchsorted(self.parents, level.rules, side="right") - first
        origins, rules = spans(first, children * (np.diff(level.ends.indptr) > 0))
        if not len(rules):
            return None
        queries = level.queries[origins]
        ends = level.ends[origins]
        counts = np.diff(ends.indptr)
        columns = ends.indices + np.repeat((self.hops[rules] * graph.entity_count).astype(np.int32), counts)
        degrees = graph.degrees.ravel()[columns]
        followed = (degrees > 0) & (ends.data >= degrees.astype(np.float32) * self.faintest)
        if level.rules[0] >= 2 * graph.relation_count:  # A walk that is back at the head repeats a shorter rule.
            followed &= ends.indices != np.repeat(heads[queries].astype(np.int32), counts)
        starts = sparse.csr_array((ends.data * followed, columns, ends.indptr), (len(rules), graph.steps.shape[0]))
        starts.eliminate_zeros()
        return _Level(queries, rules, origins, starts @ graph.steps)


@dataclass(frozen=True)
class _Level:
    """The walks of one length: a row for each query and rule."""

    queries: Ints
    rules: Ints
    origins: Ints
    """The row of the level before that each row goes on from."""
    ends: sparse.csr_array
    """The chance that the walk ends at each entity."""


class Walks:
    """Where the rules lead. One arrival is a rule that reaches a cell, `query * entity_count + entity`."""

    def __init__(self, rules: Rules, graph: Graph, levels: list[_Level]) -> None:
        self._hops, self._graph, self._levels = rules.hops, graph, levels
        counts = np.concatenate([np.diff(level.ends.indptr) for level in levels])
        first_cells = np.concatenate([level.queries for level in levels]) * graph.entity_count
        self.cells: Ints = np.repeat(first_cells, counts) + np.concatenate([level.ends.indices for level in levels])
        self.rules: Ints = np.repeat(np.concatenate([level.rules for level in levels]).astype(np.int32), counts)
        self.chances: Floats = np.concatenate([level.ends.data for level in levels])
        counts = counts[counts > 0]
        self.peaks: Floats = np.repeat(np.maximum.reduceat(self.chances, np.cumsum(counts) - counts), counts)
        """The highest chance among the arrivals of the same query and rule."""

    def chain(self, arrival: int) -> list[tuple[int, int, int]]:
        """The edges of the likeliest walk behind an arrival, from the head on."""
        depth = 0
        while arrival >= self._levels[depth].ends.nnz:
            arrival -= self._levels[depth].ends.nnz
            depth += 1
        row = int(np.searchsorted(self._levels[depth].ends.indptr, arrival, side="right")) - 1
        entity = int(self._levels[depth].ends.indices[arrival])
        head = self._levels[0].ends.indices[self._levels[depth].queries[row]]
        graph, edges, passed = self._graph, [], [head, entity]
        for level, before in zip(self._levels[depth:0:-1], self._levels[:depth][::-1], strict=True):
            hop, row = int(self._hops[level.rules[row]]), level.origins[row]
            span = slice(before.ends.indptr[row], before.ends.indptr[row + 1])
            chances = np.zeros(graph.entity_count, np.float32)
            chances[before.ends.indices[span]] = before.ends.data[span]
            chances[passed] *= 1e-6  # A chain reads better if it does not come by an entity twice.
            sources = graph.tails(entity, (hop + graph.relation_count) % (2 * graph.relation_count))
            source = int(sources[chances[sources].argmax()])
            edges.append((source, hop, entity))
            passed.append(entity := source)
        return edges[::-1]
