"""Answer questions by name with a trained model. This needs ONNX Runtime, and not torch."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from kitter.errors import BadInput
from kitter.links.arrays import Floats, Ints, best_columns
from kitter.links.card import AnswerScale, Calibration, Card
from kitter.links.folder import read_model
from kitter.links.graph import Fact, Graph, Vocabulary
from kitter.links.ranker import Ranker
from kitter.links.scorers import BlendedScorer, Chain, EmbeddingScorer
from kitter.v1 import inference_pb2
from kitter.v1.fact_pb2 import Triple

DEFAULT_TOP = 10
MAX_TOP = 100
MAX_QUERIES = 200
"""With `MAX_TOP`, this keeps one call from holding up a cell's own questions, and its answer within gRPC's 4 MB."""


class Query(NamedTuple):
    """A fact with one part None."""

    head: str | None
    relation: str | None
    tail: str | None
    candidates: Sequence[str] = ()
    """The only possible answers, of which one is taken to be right. Empty: any."""


class Candidate(NamedTuple):
    name: str
    probability: float
    because: list[Fact]


class Judgment(NamedTuple):
    probability: float
    holds: bool
    because: list[Fact]


@dataclass(frozen=True)
class Predictor:
    card: Card
    vocabulary: Vocabulary
    ranker: Ranker
    seen: int
    """How many entities training saw. They come first in the vocabulary."""

    @staticmethod
    def load(folder: Path | str, *, threads: int = 1, types: bool = True) -> "Predictor":
        """Without `types`, the model's type rules rule no answer out."""
        card, vocabulary, ranker = read_model(Path(folder), threads)
        ranker = ranker if types else replace(ranker, types=ranker.types.without_rules())
        return Predictor(card, vocabulary, ranker, len(vocabulary.entities))

    def given(self, facts: Iterable[Fact], *, alone: bool = False) -> "Predictor":
        """The same model with more facts, which may name new entities; with `alone`, with only those."""
        facts = list(facts)
        if not facts:
            return self
        vocabulary = self.vocabulary.with_entities_of(facts)
        rows = vocabulary.encode(facts) if alone else np.vstack([self.ranker.graph.facts, vocabulary.encode(facts)])
        graph = Graph(rows, len(vocabulary.entities), len(vocabulary.relations))
        unlinked = np.flatnonzero(np.diff(graph.edge_starts) == 0)
        absent = unlinked if alone else unlinked[unlinked >= self.seen]  # Named only by facts that are ignored.
        return replace(self, vocabulary=vocabulary, ranker=replace(self.ranker, graph=graph, absent=absent))

    def check(self, query: Query, *, open_parts: int) -> None:
        """Raise BadInput unless the model can be asked this. A claim has no open part, and a query has one."""
        if query.count(None) != open_parts:
            raise BadInput(f"{'exactly one' if open_parts else 'none'} of head, relation and tail must be left open")
        if query.relation is not None:
            self.vocabulary.relation(query.relation)
        for name in query.candidates:
            self.vocabulary.relation(name) if query.relation is None else self.vocabulary.entity(name)
        for name in (end for end in (query.head, query.tail) if end is not None):
            if self.vocabulary.entity(name) >= self.seen and isinstance(self.ranker.scorer, EmbeddingScorer):
                raise BadInput(f"{self.card.method} cannot answer for {name!r}, which training never saw; auto can")

    def rank(self, queries: Sequence[Query], top: int = DEFAULT_TOP) -> list[list[Candidate]]:
        """Each query's best answers, without those that are known already or that break a type rule."""
        for query in queries:
            self.check(query, open_parts=1)
        entities = self._rank_entities([query for query in queries if query.relation is not None], top)
        relations = self._rank_relations([query for query in queries if query.relation is None], top)
        return [next(relations if query.relation is None else entities) for query in queries]

    def judge(self, facts: Sequence[Fact]) -> list[Judgment]:
        """Whether each is true. A known fact is, and one that breaks a type rule is not."""
        for fact in facts:
            self.check(Query(*fact), open_parts=0)
        rows = self.vocabulary.encode(facts)
        probabilities = self.probabilities_of(rows).tolist()
        reasons = zip(facts, self.ranker.graph.holds(rows), self._reasons(rows), strict=True)
        return [
            Judgment(probability, probability >= 0.5, [fact] if known else because)
            for probability, (fact, known, because) in zip(probabilities, reasons, strict=True)
        ]

    def probabilities_of(self, facts: Ints) -> Floats:
        """A known fact is never a possible answer, so it gets its 1 and no more."""
        probabilities = self.ranker.graph.holds(facts).astype(np.float32)
        unseen = facts[:, ::2].max(axis=1) >= self.seen
        for rows, are_unseen in ((~unseen, False), (unseen, True)):
            ranker, calibration = self._advisers(unseen=are_unseen)
            signs, possible = ranker.signs_of_truth(facts[rows])
            probabilities[rows] += calibration.judgments.probabilities(signs, facts[rows, 1]) * possible
        return probabilities

    def answer(self, request: inference_pb2.RankRequest) -> inference_pb2.RankResponse:
        if request.top > MAX_TOP:
            raise BadInput(f"top is {request.top}; the limit is {MAX_TOP}")
        queries = [
            Query(each.triple.head or None, each.triple.relation or None, each.triple.tail or None, each.candidates)
            for each in request.queries
        ]
        response = inference_pb2.RankResponse(model_version=self.card.version, threshold=self.card.threshold)
        for candidates in self._for_call(request.facts, queries, 1).rank(queries, request.top or DEFAULT_TOP):
            ranking = response.rankings.add()
            for name, probability, because in candidates:
                ranking.candidates.add(name=name, probability=probability, because=_triples(because))
        return response

    def verdict(self, request: inference_pb2.JudgeRequest) -> inference_pb2.JudgeResponse:
        claims = [(triple.head, triple.relation, triple.tail) for triple in request.claims]
        response = inference_pb2.JudgeResponse(model_version=self.card.version)
        for probability, holds, because in self._for_call(request.facts, [Query(*c) for c in claims], 0).judge(claims):
            response.judgments.add(probability=probability, holds=holds, because=_triples(because))
        return response

    def _for_call(self, triples: Iterable[Triple], queries: Sequence[Query], open_parts: int) -> "Predictor":
        if len(queries) > MAX_QUERIES:
            raise BadInput(f"{len(queries)} queries in one call; the limit is {MAX_QUERIES}")
        facts = [(triple.head, triple.relation, triple.tail) for triple in triples]
        for number, fact in enumerate(facts, 1):
            if not all(fact):
                raise BadInput(f"fact {number}: head, relation and tail are all needed")
        predictor = self.given(facts)
        for number, query in enumerate(queries, 1):
            try:
                predictor.check(query, open_parts=open_parts)
            except BadInput as error:
                raise BadInput(f"query {number}: {error}") from error
        return predictor

    def _advisers(self, *, unseen: bool) -> tuple[Ranker, Calibration]:
        """Of an entity that training never saw, a blend asks its paths alone, whose scores mean something else."""
        if unseen and self.card.unseen_calibration and isinstance(self.ranker.scorer, BlendedScorer):
            return replace(self.ranker, scorer=self.ranker.scorer.paths), self.card.unseen_calibration
        return self.ranker, self.card.calibration

    def _rank_entities(self, queries: list[Query], top: int) -> Iterator[list[Candidate]]:
        names, graph = self.vocabulary, self.ranker.graph
        for start in range(0, len(queries), graph.batch_size):
            batch = queries[start : start + graph.batch_size]
            heads = np.array([names.entity(query.head or query.tail or "") for query in batch])
            relations = np.array([names.relation(query.relation or "") for query in batch])
            relations[[query.head is None for query in batch]] += graph.relation_count
            scores = self.ranker.tails(heads, relations)
            for row, query in enumerate(batch):
                among = [names.entity(name) for name in query.candidates]
                _, calibration = self._advisers(unseen=heads[row] >= self.seen)
                best, probabilities = _best(scores.values[row], among, calibration.entities, top)
                chains = scores.explain(row, best)
                yield [
                    Candidate(names.entities[entity], probability, self._facts(chain))
                    for entity, probability, chain in zip(best, probabilities, chains, strict=True)
                ]

    def _rank_relations(self, queries: list[Query], top: int) -> Iterator[list[Candidate]]:
        names = self.vocabulary
        for query in queries:
            head, tail = names.entity(query.head or ""), names.entity(query.tail or "")
            values = self.ranker.relations(np.array([head]), np.array([tail]))[0]
            among = [names.relation(name) for name in query.candidates]
            _, calibration = self._advisers(unseen=max(head, tail) >= self.seen)
            best, probabilities = _best(values, among, calibration.relations, top)
            reasons = self._reasons(np.column_stack(np.broadcast_arrays(head, best, tail)))
            yield [
                Candidate(names.relations[relation], probability, because)
                for relation, probability, because in zip(best, probabilities, reasons, strict=True)
            ]

    def _reasons(self, facts: Ints) -> Iterator[list[Fact]]:
        for batch in self.ranker.batches(facts):
            scores = self.ranker.tails(batch[:, 0], batch[:, 1])
            yield from (self._facts(scores.explain(row, batch[row, 2:])[0]) for row in range(len(batch)))

    def _facts(self, chain: Chain) -> list[Fact]:
        return list(dict.fromkeys(self.vocabulary.decode(*edge) for edge in chain))


def _best(scores: Floats, among: list[int], scale: AnswerScale, top: int) -> tuple[Ints, list[float]]:
    """The best answers and their probabilities. Where one of `among` is right, their shares are just that."""
    columns = np.unique(among) if among else np.arange(len(scores))
    scores = scores[None, columns] if among else scores[None]
    best = best_columns(scores, top)[0]
    best = best[np.isfinite(scores[0, best])]
    shares = scale.shares(scores)[0, best]
    return columns[best], (shares if among else scale.probabilities(shares)).tolist()


def _triples(facts: Iterable[Fact]) -> list[Triple]:
    return [Triple(head=head, relation=relation, tail=tail) for head, relation, tail in facts]
