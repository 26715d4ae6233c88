"""The store in a Neo4j database, laid out so that it reads naturally in Neo4j's own browser.

An entity is an `Entity` node, labelled with its types too. An accepted fact is a relationship named after its relation;
others are `PROPOSED` or `REJECTED`, so that no query meets them by accident. Labels that open with `_` are internal.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import lru_cache
from typing import Any

import neo4j
from neo4j.exceptions import AuthError, ConfigurationError, DriverError, Neo4jError

from kitter.errors import BadInput, Unavailable
from kitter.knowledge.facts import (
    ACCEPTED,
    Link,
    basis_named,
    basis_word,
    link_of,
    status_named,
    status_word,
    triple_of,
)
from kitter.knowledge.ontology import term
from kitter.knowledge.store import FORMAT, Batch, Pattern
from kitter.v1.graph_pb2 import Fact, Record

ROWS_A_STATEMENT = 10_000
PATIENCE_S = 4
"""For a connection, and again for retries: together within the deadline of a call to the graph service."""

_SCHEMA = (
    "CREATE CONSTRAINT kitter_entity IF NOT EXISTS FOR (n:Entity) REQUIRE n.name IS UNIQUE",
    "CREATE CONSTRAINT kitter_record IF NOT EXISTS FOR (n:_Record) REQUIRE (n.kind, n.key) IS UNIQUE",
    "CREATE CONSTRAINT kitter_log IF NOT EXISTS FOR (n:_Log) REQUIRE n.cell IS UNIQUE",
    "CREATE CONSTRAINT kitter_store IF NOT EXISTS FOR (n:_Store) REQUIRE n.name IS UNIQUE",
    "CREATE INDEX kitter_group IF NOT EXISTS FOR (n:_Record) ON (n.kind, n.group, n.number)",
)
_ADVANCE = """
MATCH (store:_Store) SET store.writes = store.writes + 1, store.records = store.records + $records
RETURN store.writes, store.records - $records"""
_REMOVE_RECORDS = "MATCH (record:_Record {kind: row[0], key: row[1]}) DETACH DELETE record"
_REMOVE_FACTS = """
MATCH (head:Entity {name: row[0]}), (tail:Entity {name: row[2]}) WITH row, head, tail
MATCH (head)-[fact {relation: row[1], source: row[3]}]->(tail) WHERE coalesce(fact.sentence, '') = row[4] DELETE fact"""
_ADD_ENTITIES = "MERGE (:Entity {name: row})"
_ADD_RECORDS = """
CREATE (record:_Record:$(row[0])) SET record = row[1] WITH record, row UNWIND row[2] AS name
MATCH (entity:Entity {name: name}) CREATE (record)-[:HOLDS]->(entity)"""
_ADD_FACTS = """
MATCH (head:Entity {name: row[0]}), (tail:Entity {name: row[2]}) CREATE (head)-[fact:$(row[1])]->(tail)
SET fact = row[3]"""
_RELABEL = """
MATCH (entity:Entity {name: row[0]}) WITH entity, row, [old IN labels(entity) WHERE old <> 'Entity'] AS stale
REMOVE entity:$(stale) SET entity:$(row[1])"""
_REMOVE_LONERS = "MATCH (entity:Entity {name: row}) WHERE NOT (entity)--() DELETE entity"
_SET_POSITIONS = "MERGE (log:_Log {cell: row[0]}) SET log.position = row[1]"
_TYPES = """
UNWIND $names AS name MATCH (entity:Entity {name: name})-[fact {status: 'accepted'}]-()
WHERE NOT fact.source IN $ignored
UNWIND [[startNode(fact), fact.head_type], [endNode(fact), fact.tail_type]] AS end
WITH name, entity, end WHERE end[0] = entity AND end[1] IS NOT NULL RETURN DISTINCT name, end[1]"""


class Neo4jStore:
    def __init__(self, driver: neo4j.Driver, database: str) -> None:
        self._driver = driver
        self._database = database
        if not (marks := self._read("MATCH (store:_Store) RETURN store.format, store.writes")):
            for statement in (*_SCHEMA, "CALL db.awaitIndexes()"):
                self._run(statement)
            marks = self._run(
                "MERGE (store:_Store {name: 'kitter'}) ON CREATE SET store += {format: $format, writes: 0, records: 0} "
                "RETURN store.format, store.writes",
                format=FORMAT,
            )
        stored_format, self._writes = marks[0]
        if stored_format > FORMAT:
            raise BadInput(f"the Neo4j database was written by a newer kitter (format {stored_format})")

    def write(self, batch: Batch) -> None:
        with _reporting(), self._driver.session(database=self._database) as session:
            session.execute_write(self._write, batch)
        self._writes += 1

    def record(self, kind: str, key: str) -> Record | None:
        return next(iter(self._records("MATCH (record:_Record {kind: $kind, key: $key})", kind=kind, key=key)), None)

    def newest_records(self, kind: str, group: str, count: int) -> list[Record]:
        query = "MATCH (record:_Record {kind: $kind, group: $group}) WHERE record.number IS NOT NULL"
        return self._records(query, "DESC LIMIT $count", kind=kind, group=group, count=count)

    def records(self, holding: Collection[str] | None = None) -> list[Record]:
        if holding is None:
            return self._records("MATCH (record:_Record)")
        query = "MATCH (record:_Record)-[:HOLDS]->(entity:Entity) WHERE entity.name IN $names WITH DISTINCT record"
        return self._records(query, names=list(holding))

    def groups(self, kind: str) -> list[str]:
        query = "MATCH (n:_Record {kind: $kind}) WHERE n.group IS NOT NULL AND n.number IS NOT NULL"
        return sorted(group for (group,) in self._read(f"{query} RETURN DISTINCT n.group", kind=kind))

    def facts(self, pattern: Pattern) -> list[Fact]:
        conditions = {
            "heads": ("head.name IN $heads", None if pattern.heads is None else list(pattern.heads)),
            "tails": ("tail.name IN $tails", None if pattern.tails is None else list(pattern.tails)),
            "relation": ("fact.relation = $relation", pattern.relation or None),
            "source": ("fact.source = $source", pattern.source or None),
            "status": ("fact.status = $status", status_word(pattern.status) if pattern.status else None),
        }
        given = {name: condition for name, condition in conditions.items() if condition[1] is not None}
        where = " AND ".join(["fact.status IS NOT NULL", *(clause for clause, _ in given.values())])
        # Only a literal type uses the index of types. It holds nothing but letters, digits and underscores.
        settles_type = pattern.status and (pattern.relation or pattern.status != ACCEPTED)
        kind = f":`{_relationship_type(pattern.relation, pattern.status)}`" if settles_type else ""
        query = f"MATCH (head:Entity)-[fact{kind}]->(tail:Entity) WHERE {where}"
        rows = self._read(
            f"{query} WITH head, collect([tail.name, properties(fact)]) AS facts RETURN head.name, facts",
            **{name: value for name, (_, value) in given.items()},
        )
        return [_fact(head, tail, properties) for head, facts in rows for tail, properties in facts]

    def types(self, entities: Collection[str], ignored_sources: Collection[str] = ()) -> dict[str, set[str]]:
        return _by_entity(self._read(_TYPES, names=list(entities), ignored=list(ignored_sources)))

    def log_positions(self) -> dict[str, int]:
        return dict(self._read("MATCH (log:_Log) RETURN log.cell, log.position"))

    def _write(self, transaction: neo4j.ManagedTransaction, batch: Batch) -> None:
        def for_each(rows: Sequence[object], statement: str) -> None:
            for start in range(0, len(rows), ROWS_A_STATEMENT):
                some = rows[start : start + ROWS_A_STATEMENT]
                transaction.run(f"UNWIND $rows AS row {statement}", rows=some).consume()

        writes, records_before = transaction.run(_ADVANCE, records=len(batch.records)).single(strict=True)
        if writes != self._writes + 1:  # The batch was worked out from facts that may have changed since.
            self._writes = writes - 1
            raise Unavailable("another kitter process has just written to the Neo4j database; try again")
        links = [link_of(fact.triple) for fact in batch.facts]
        named = {name for head, _, tail in links for name in (head, tail)}
        bereft = {name for head, _, tail, *_ in batch.removed_facts for name in (head, tail)}
        bereft.update(name for record in batch.removed_records for name in record.holds)
        for_each([(record.kind, record.key) for record in batch.removed_records], _REMOVE_RECORDS)
        for_each(batch.removed_facts, _REMOVE_FACTS)
        for_each(sorted(named.union(*(record.holds for record in batch.records))), _ADD_ENTITIES)
        for_each([_record_row(record, n) for n, record in enumerate(batch.records, records_before)], _ADD_RECORDS)
        for_each([_fact_row(link, fact) for link, fact in zip(links, batch.facts, strict=True)], _ADD_FACTS)
        typed = {f.triple.head for f in batch.facts if f.head_type} | {
            f.triple.tail for f in batch.facts if f.tail_type
        }
        if retyped := sorted(typed | bereft):
            types = _by_entity(transaction.run(_TYPES, names=retyped, ignored=[]).values())
            for_each([(name, sorted(map(_label, types.get(name, ())))) for name in retyped], _RELABEL)
        for_each(sorted(bereft), _REMOVE_LONERS)
        for_each(list(batch.log_positions.items()), _SET_POSITIONS)

    def _records(self, query: str, order: str = "", **values: Any) -> list[Record]:
        rows = self._read(f"{query} RETURN record.body ORDER BY record.number {order}", **values)
        return [Record.FromString(body) for (body,) in rows]

    def _read(self, query: str, **values: Any) -> list[Any]:
        return self._run(query, routing_=neo4j.RoutingControl.READ, **values)

    def _run(self, query: str, **values: Any) -> list[Any]:
        with _reporting():
            return list(self._driver.execute_query(query, database_=self._database, **values).records)


@contextmanager
def open_neo4j(url: str, user: str, password: str, database: str = "neo4j") -> Iterator[Neo4jStore]:
    try:
        driver = neo4j.GraphDatabase.driver(
            url,
            auth=(user, password),
            connection_timeout=PATIENCE_S,
            max_transaction_retry_time=PATIENCE_S,
            notifications_min_severity="OFF",
            telemetry_disabled=True,
        )
    except (ConfigurationError, ValueError) as error:
        raise BadInput("KITTER_NEO4J_URL must look like bolt://HOST:7687, with no user or password in it") from error
    with driver:
        with _reporting():
            driver.verify_connectivity()
        yield Neo4jStore(driver, database)


@contextmanager
def _reporting() -> Iterator[None]:
    try:
        yield
    except AuthError as error:
        raise BadInput("Neo4j refuses KITTER_NEO4J_USER with the password in KITTER_NEO4J_PASSWORD_FILE") from error
    except Neo4jError as error:
        raise Unavailable(f"Neo4j failed: {error.message}") from error
    except DriverError as error:
        raise Unavailable(f"Neo4j cannot be reached: {str(error).splitlines()[0]}") from error


def _words(name: str) -> list[str]:
    return re.findall(r"[^\W_]+", term(name)) or ["unnamed"]


def _label(kind: str) -> str:
    return "".join(word.capitalize() for word in _words(kind))


@lru_cache(maxsize=10_000)
def _relationship_type(relation: str, status: Any) -> str:
    return ("_".join(_words(relation)) if status == ACCEPTED else status_word(status)).upper()


def _record_row(record: Record, number: int) -> tuple[object, ...]:
    listed = {"kind": record.kind, "key": record.key, "group": record.group, "number": number}
    return _label(record.kind), listed | {"body": record.SerializeToString()}, list(record.holds)


def _fact_row(link: Link, fact: Fact) -> tuple[object, ...]:
    properties = {field.name: value for field, value in fact.ListFields() if field.name != "triple"}
    properties.update(relation=link[1], status=status_word(fact.status))
    if fact.basis:
        properties["basis"] = basis_word(fact.basis)
    if fact.because:
        properties["because"] = [name for triple in fact.because for name in link_of(triple)]
    return link[0], _relationship_type(link[1], fact.status), link[2], properties


def _fact(head: str, tail: str, properties: Mapping[str, Any]) -> Fact:
    fields = {name: value for name, value in properties.items() if name in Fact.DESCRIPTOR.fields_by_name}
    fields.update(triple=triple_of((head, properties["relation"], tail)), status=status_named(fields["status"]))
    if "basis" in fields:
        fields["basis"] = basis_named(fields["basis"])
    if names := fields.get("because"):
        fields["because"] = map(triple_of, zip(names[::3], names[1::3], names[2::3], strict=True))
    return Fact(**fields)


def _by_entity(rows: Sequence[Sequence[str]]) -> dict[str, set[str]]:
    types = defaultdict(set)
    for entity, kind in rows:
        types[entity].add(kind)
    return dict(types)
