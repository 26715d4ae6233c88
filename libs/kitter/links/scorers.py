"""Score answers with trained networks: torch modules while training, ONNX sessions while serving."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from kitter.links import evidence
from kitter.links.arrays import Floats, Ints, log_softmax
from kitter.links.graph import Graph
from kitter.links.rules import Rules, Walks

Network = Callable[..., Sequence[NDArray[Any]]]
Chain = list[tuple[int, int, int]]

_NONE = np.zeros(0, np.int64)


class Scores(NamedTuple):
    values: Floats
    """Shape [queries, entities]; higher is likelier."""
    explain: Callable[[int, Ints], list[Chain]]
    """The edges behind some answers to one query of the batch."""


class Scorer(Protocol):
    def tails(self, graph: Graph, heads: Ints, relations: Ints) -> Scores:
        """Score every entity as the tail of each query."""

    def relations(self, graph: Graph, heads: Ints, tails: Ints) -> Floats:
        """Score every relation as the link from each head to its tail."""


@dataclass(frozen=True)
class EmbeddingScorer:
    """Knows the first `seen` entities. Any other comes last as an answer, and as a question gets all answers alike."""

    network: Network
    seen: int

    def tails(self, graph: Graph, heads: Ints, relations: Ints) -> Scores:
        values = self.seen_tails(heads, relations)
        if unseen := graph.entity_count - self.seen:
            values = np.hstack([values, np.repeat(values.min(axis=1, keepdims=True), unseen, axis=1)])
        return Scores(values, lambda _, tails: [[] for _ in tails])

    def seen_tails(self, heads: Ints, relations: Ints) -> Floats:
        values = self.network(heads % self.seen, relations, _NONE, _NONE)[0]
        values[heads >= self.seen] = 0
        return values

    def relations(self, graph: Graph, heads: Ints, tails: Ints) -> Floats:
        values = self.network(_NONE, _NONE, heads % self.seen, tails % self.seen)[1]
        values[np.maximum(heads, tails) >= self.seen] = 0
        return values


class PathTables(NamedTuple):
    """The weights that sparse evidence is multiplied with, before the dense network."""

    rules: Floats
    profiles: Floats
    relations: Floats
    precisions: Floats
    """The share of each rule's answers that were right in training."""


class PathScorer:
    """Judges an answer by the rules that reach it and the relations that it has, so it needs to know no entity."""

    def __init__(self, rules: Rules, tables: PathTables, network: Network) -> None:
        self._rules, self._tables, self._network = rules, tables, network
        self._views: WeakKeyDictionary[Graph, tuple[Floats, dict[int, Floats]]] = WeakKeyDictionary()

    def tails(self, graph: Graph, heads: Ints, relations: Ints) -> Scores:
        walks = self._rules.walk(graph, heads, relations)
        values = np.stack([self._unreached(graph, relation) for relation in relations.tolist()])
        reached = np.zeros(values.size, bool)
        reached[walks.cells] = True
        cells = np.flatnonzero(reached)
        by_rule, counts = evidence.rule_evidence(walks, cells, values.size, len(self._rules))
        queries, tails = np.divmod(cells, graph.entity_count)
        values[queries, tails] = self._score(
            graph, heads[queries], relations[queries], tails, by_rule @ self._tables.rules, counts
        )
        return Scores(values, lambda query, tails: self._explain(graph, walks, query, int(relations[query]), tails))

    def relations(self, graph: Graph, heads: Ints, tails: Ints) -> Floats:
        values: Floats = evidence.relation_evidence(graph, heads, tails) @ self._tables.relations
        return values

    def _view(self, graph: Graph) -> tuple[Floats, dict[int, Floats]]:
        """What holds for every query to `graph`: each entity's code, and each relation's scores without any rule."""
        if graph not in self._views:
            self._views[graph] = graph.profiles @ self._tables.profiles, {}
        return self._views[graph]

    def _unreached(self, graph: Graph, relation: int) -> Floats:
        codes, scores = self._view(graph)
        if relation not in scores:
            tails = np.arange(graph.entity_count)
            zeros = np.zeros_like(tails)
            scores[relation] = self._score(graph, zeros, zeros + relation, tails, np.zeros_like(codes), zeros)
        return scores[relation]

    def _score(self, graph: Graph, heads: Ints, relations: Ints, tails: Ints, sums: Floats, counts: Ints) -> Floats:
        codes, _ = self._view(graph)
        numbers = evidence.pair_numbers(graph, heads, relations, tails, counts)
        return self._network(relations, sums, codes.take(heads, axis=0), codes.take(tails, axis=0), numbers)[0]

    def _explain(self, graph: Graph, walks: Walks, query: int, relation: int, tails: Ints) -> list[Chain]:
        """The walk of the most precise rule; without one, a fact in which the answer has the same role."""
        chains = []
        for tail in tails.tolist():
            arrivals = np.flatnonzero(walks.cells == query * graph.entity_count + tail)
            if len(arrivals):
                strengths = self._tables.precisions[walks.rules[arrivals]] * walks.chances[arrivals] ** 0.25
                chains.append(walks.chain(int(arrivals[strengths.argmax()])))
            else:
                others = graph.tails(tail, int(graph.inverse(np.array(relation))))
                chains.append([(int(other), relation, tail) for other in others[:1]])
        return chains


@dataclass(frozen=True)
class BlendedScorer:
    """Paths and an embedding, weighed by a network. The paths alone answer for an entity that training never saw."""

    paths: PathScorer
    embedding: EmbeddingScorer
    network: Network

    def tails(self, graph: Graph, heads: Ints, relations: Ints) -> Scores:
        scores = self.paths.tails(graph, heads, relations)
        seen = heads < self.embedding.seen
        if seen.any():
            heads, relations = heads[seen], relations[seen]
            opinions = scores.values[seen], self.embedding.seen_tails(heads, relations)
            scores.values[seen] = self.network(*evidence.blend_evidence(graph, heads, relations, *opinions))[0]
        return scores

    def relations(self, graph: Graph, heads: Ints, tails: Ints) -> Floats:
        opinions = [log_softmax(member.relations(graph, heads, tails)) for member in (self.paths, self.embedding)]
        return np.where(np.maximum(heads, tails)[:, None] < self.embedding.seen, np.logaddexp(*opinions), opinions[0])
