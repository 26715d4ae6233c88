"""Make facts, and tell them apart."""

import hashlib
from collections.abc import Iterable
from functools import cache
from typing import Any

from kitter.v1.fact_pb2 import Triple
from kitter.v1.graph_pb2 import (
    BASIS_ALIGNED,
    BASIS_EXTRACTED,
    BASIS_PREDICTED,
    FACT_STATUS_ACCEPTED,
    FACT_STATUS_PROPOSED,
    FACT_STATUS_REJECTED,
    Basis,
    Fact,
    FactStatus,
)

ACCEPTED, PROPOSED, REJECTED = FACT_STATUS_ACCEPTED, FACT_STATUS_PROPOSED, FACT_STATUS_REJECTED
SAME_AS = "same_as"
RECIPE_SOURCE = "recipe:"

Link = tuple[str, str, str]
"""Head, relation and tail."""
Key = tuple[str, str, str, str, str]
"""What a store holds one fact for: a link, its source and its sentence."""


def triple_of(link: Link) -> Triple:
    return Triple(head=link[0], relation=link[1], tail=link[2])


def link_of(triple: Triple) -> Link:
    return triple.head, triple.relation, triple.tail


def key_of(fact: Fact) -> Key:
    triple = fact.triple
    return triple.head, triple.relation, triple.tail, fact.source, fact.sentence


def id_of(link: Link) -> str:
    return hashlib.sha256("\t".join(link).encode()).hexdigest()[:10]


def statement(link: Link, *, source: str, **details: Any) -> Fact:
    """An accepted fact. `details` are further fields of `Fact`."""
    return Fact(triple=triple_of(link), status=ACCEPTED, source=source, confidence=1, **details)


def proposal(link: Link, *, source: str, confidence: float, because: Iterable[Link] = (), **details: Any) -> Fact:
    """A fact for review. Unless told, its basis is aligned for a merge, extracted with a sentence, else predicted."""
    basis = BASIS_ALIGNED if link[1] == SAME_AS else BASIS_EXTRACTED if details.get("sentence") else BASIS_PREDICTED
    details = {"basis": basis, "because": map(triple_of, because), **details}
    return Fact(triple=triple_of(link), status=PROPOSED, source=source, confidence=confidence, **details)


def altered(fact: Fact, **fields: Any) -> Fact:
    return Fact(**{field.name: value for field, value in fact.ListFields()} | fields)


@cache
def status_word(status: FactStatus.ValueType) -> str:
    return FactStatus.Name(status).removeprefix("FACT_STATUS_").lower()


def basis_word(basis: Basis.ValueType) -> str:
    return Basis.Name(basis).removeprefix("BASIS_").lower() if basis else "stated"


@cache
def status_named(word: str) -> FactStatus.ValueType:
    return FactStatus.Value(f"FACT_STATUS_{word.upper()}")


def basis_named(word: str) -> Basis.ValueType:
    return Basis.Value(f"BASIS_{'UNSPECIFIED' if word == 'stated' else word.upper()}")
