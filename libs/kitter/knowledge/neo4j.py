"""The store in a Neo4j database."""

import re
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import neo4j
from neo4j.exceptions import AuthError, DriverError, Neo4jError

from kitter.errors import BadInput, Unavailable
from kitter.knowledge.facts import ACCEPTED, status_word
from kitter.knowledge.neo4j_layout import TYPES, by_entity, fact_from, relationship_type
from kitter.knowledge.neo4j_writer import Writer
from kitter.knowledge.store import ALL, Batch, Pattern
from kitter.v1.graph_pb2 import Fact, Record

PATIENCE_S = 4
"""For a connection, and again for retries: together within the deadline of a call to the graph service."""

_URL = re.compile(r"(bolt|neo4j)(\+s|\+ssc)?://([\w.-]+|\[[\da-f:]+\])(:\d{1,5})?/?")


class Neo4jStore:
    def __init__(self, driver: neo4j.Driver, database: str) -> None:
        self.watchers: list[Callable[[Batch], None]] = []
        self._driver = driver
        self._database = database
        with self._session() as session:
            self._writer = Writer(session)

    def write(self, batch: Batch) -> None:
        for watch in self.watchers:
            watch(batch)
        with self._session() as session:
            self._writer.write(session, batch)

    def record(self, kind: str, key: str) -> Record | None:
        return next(iter(self._records("MATCH (record:_Record {kind: $kind, key: $key})", kind=kind, key=key)), None)

    def newest_records(self, kind: str, group: str | None, count: int = ALL, before: str = "") -> list[Record]:
        keys = "kind: $kind" if group is None else "kind: $kind, group: $group"
        query = f"MATCH (record:_Record {{{keys}}}) WHERE record.number IS NOT NULL"
        if before:
            query = f"MATCH (last:_Record {{kind: $kind, key: $before}}) {query} AND record.number < last.number"
        return self._records(query, "DESC LIMIT $count", kind=kind, group=group, count=count, before=before)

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
        kind = f":`{relationship_type(pattern.relation, pattern.status)}`" if settles_type else ""
        query = f"MATCH (head:Entity)-[fact{kind}]->(tail:Entity) WHERE {where} WITH head, fact, tail LIMIT $most"
        rows = self._read(
            f"{query} WITH head, collect([tail.name, properties(fact)]) AS facts RETURN head.name, facts",
            most=pattern.most,
            **{name: value for name, (_, value) in given.items()},
        )
        return [fact_from(head, tail, properties) for head, facts in rows for tail, properties in facts]

    def entities(self, words: Sequence[str], offset: int, count: int) -> tuple[list[str], int]:
        query = """
            MATCH (entity:Entity) WHERE all(word IN $words WHERE toLower(entity.name) CONTAINS word)
            AND EXISTS { (entity)--(:Entity) } WITH entity.name AS name ORDER BY size(name), name
            WITH collect(name) AS names RETURN names[$start..$end], size(names)"""
        ((names, total),) = self._read(query, words=list(words), start=offset, end=offset + count)
        return names, total

    def types(self, entities: Collection[str], ignored_sources: Collection[str] = ()) -> dict[str, set[str]]:
        return by_entity(self._read(TYPES, names=list(entities), ignored=list(ignored_sources)))

    def log_positions(self) -> dict[str, int]:
        return dict(self._read("MATCH (log:_Log) RETURN log.cell, log.position"))

    def _records(self, query: str, order: str = "", **values: Any) -> list[Record]:
        rows = self._read(f"{query} RETURN record.body ORDER BY record.number {order}", **values)
        return [Record.FromString(body) for (body,) in rows]

    def _read(self, query: str, **values: Any) -> list[Any]:
        with self._session() as session:
            self._writer.settle(session)
            return session.execute_read(lambda transaction: transaction.run(query, values).values())

    @contextmanager
    def _session(self) -> Iterator[neo4j.Session]:
        bookmarks = self._driver.execute_query_bookmark_manager  # In a cluster, a read must see the write before it.
        with _reporting(), self._driver.session(database=self._database, bookmark_manager=bookmarks) as session:
            yield session


@contextmanager
def open_neo4j(url: str, user: str, password: str, database: str = "neo4j") -> Iterator[Neo4jStore]:
    if not _URL.fullmatch(url):
        raise BadInput("KITTER_NEO4J_URL must look like bolt://HOST:7687, with no user or password in it")
    driver = neo4j.GraphDatabase.driver(
        url,
        auth=(user, password),
        connection_timeout=PATIENCE_S,
        max_transaction_retry_time=PATIENCE_S,
        initial_retry_delay=0.5,
        retry_delay_multiplier=1,
        notifications_min_severity="OFF",
        telemetry_disabled=True,
    )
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
