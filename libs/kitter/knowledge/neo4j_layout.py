"""How facts and records lie in Neo4j, so that they read naturally in Neo4j's own browser.

An entity is an `Entity` node, labelled with its types too. An accepted fact is a relationship named after its relation;
others are `PROPOSED` or `REJECTED`, so that no query meets them by accident. Labels that open with `_` are internal.
"""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any

from kitter.knowledge.facts import ACCEPTED, basis_named, basis_word, link_of, status_named, status_word, triple_of
from kitter.knowledge.ontology import term
from kitter.v1.graph_pb2 import Fact, FactStatus, Record

SCHEMA = (
    "CREATE CONSTRAINT kitter_entity IF NOT EXISTS FOR (n:Entity) REQUIRE n.name IS UNIQUE",
    "CREATE CONSTRAINT kitter_record IF NOT EXISTS FOR (n:_Record) REQUIRE (n.kind, n.key) IS UNIQUE",
    "CREATE CONSTRAINT kitter_log IF NOT EXISTS FOR (n:_Log) REQUIRE n.cell IS UNIQUE",
    "CREATE CONSTRAINT kitter_store IF NOT EXISTS FOR (n:_Store) REQUIRE n.name IS UNIQUE",
    "CREATE INDEX kitter_group IF NOT EXISTS FOR (n:_Record) ON (n.kind, n.group, n.number)",
    "CREATE INDEX kitter_kind IF NOT EXISTS FOR (n:_Record) ON (n.kind, n.number)",
)
TYPES = """
UNWIND $names AS name MATCH (entity:Entity {name: name})-[fact {status: 'accepted'}]-()
WHERE NOT fact.source IN $ignored
UNWIND [[startNode(fact), fact.head_type], [endNode(fact), fact.tail_type]] AS end
WITH name, entity, end WHERE end[0] = entity AND end[1] IS NOT NULL RETURN DISTINCT name, end[1]"""


def _words(name: str) -> list[str]:
    return re.findall(r"[^\W_]+", term(name)) or ["unnamed"]


def label(kind: str) -> str:
    return "".join(word.capitalize() for word in _words(kind))


@lru_cache(maxsize=10_000)
def relationship_type(relation: str, status: FactStatus.ValueType) -> str:
    return ("_".join(_words(relation)) if status == ACCEPTED else status_word(status)).upper()


def record_row(record: Record, number: int) -> tuple[object, ...]:
    listed = {"kind": record.kind, "key": record.key, "group": record.group, "number": number}
    return label(record.kind), listed | {"body": record.SerializeToString()}, list(record.holds)


def fact_row(fact: Fact) -> tuple[str, str, str, dict[str, Any]]:
    properties = {field.name: value for field, value in fact.ListFields()}
    head, relation, tail = link_of(properties.pop("triple"))
    properties.update(relation=relation, status=status_word(fact.status))
    if "basis" in properties:
        properties["basis"] = basis_word(fact.basis)
    if "because" in properties:
        properties["because"] = [name for triple in fact.because for name in link_of(triple)]
    return head, relationship_type(relation, fact.status), tail, properties


def fact_from(head: str, tail: str, properties: Mapping[str, Any]) -> Fact:
    fields = {name: value for name, value in properties.items() if name in Fact.DESCRIPTOR.fields_by_name}
    fields.update(triple=triple_of((head, properties["relation"], tail)), status=status_named(fields["status"]))
    if "basis" in fields:
        fields["basis"] = basis_named(fields["basis"])
    if names := fields.get("because"):
        fields["because"] = map(triple_of, zip(names[::3], names[1::3], names[2::3], strict=True))
    return Fact(**fields)


def by_entity(rows: Sequence[Sequence[str]]) -> dict[str, set[str]]:
    types = defaultdict(set)
    for entity, kind in rows:
        types[entity].add(kind)
    return dict(types)
