"""Micro F1 of entities and relations, both strict: every boundary and every type must be right."""

from collections.abc import Callable, Hashable, Sequence

from kitter.extraction.sentences import Sentence


def f1_scores(found: Sequence[Sentence], true: Sequence[Sentence]) -> dict[str, float]:
    return {"entity_f1": _f1(found, true, _entities), "relation_f1": _f1(found, true, _relations)}


def _f1(found: Sequence[Sentence], true: Sequence[Sentence], items: Callable[[Sentence], Sequence[Hashable]]) -> float:
    pairs = [(set(items(one)), set(items(other))) for one, other in zip(found, true, strict=True)]
    total = sum(len(one) + len(other) for one, other in pairs)
    return 2 * sum(len(one & other) for one, other in pairs) / total if total else 0.0


def _entities(sentence: Sentence) -> Sequence[Hashable]:
    return [(entity.start, entity.end, entity.type) for entity in sentence.entities]


def _relations(sentence: Sentence) -> Sequence[Hashable]:
    entities = _entities(sentence)
    return [(entities[relation.head], relation.type, entities[relation.tail]) for relation in sentence.relations]
