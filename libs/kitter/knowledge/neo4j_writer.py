"""Write a batch to Neo4j, all or not at all.

Neo4j holds a transaction in its heap, at some kilobytes a fact. So a large batch goes in several: its facts are marked
as added or removed by it, and a last transaction decides it. `settle` then carries a decided batch out, or takes an
undecided one back. It runs before every read, so also after a crash.
"""

from collections.abc import Callable, Collection, Iterator, Sequence
from functools import partial
from typing import TypeVar

from neo4j import ManagedTransaction, Session

from kitter.errors import BadInput, Unavailable
from kitter.knowledge.facts import Key
from kitter.knowledge.neo4j_layout import SCHEMA, TYPES, by_entity, fact_row, label, record_row
from kitter.knowledge.store import FORMAT, Batch
from kitter.v1.graph_pb2 import Fact, Record

FACTS_A_TRANSACTION = 10_000
RECORDS_A_TRANSACTION = 500

Row = TypeVar("Row")

_MARKS = "RETURN store.format, store.writes, store.pending"
_CREATE = "MERGE (store:_Store {name: 'kitter'}) ON CREATE SET store += {format: $format, writes: 0, records: 0}"
_ADVANCE = "MATCH (store:_Store) SET store.writes = store.writes + 1 RETURN store.writes, store.pending, store.decided"
_COUNT_RECORDS = "MATCH (store:_Store) SET store.records = store.records + $count RETURN store.records - $count"
_SET_PENDING = "MATCH (store:_Store) SET store.pending = $batch, store.decided = $decided"
_FIND_FACTS = """
MATCH (head:Entity {name: row[0]}), (tail:Entity {name: row[2]}) WITH row, head, tail
MATCH (head)-[fact {relation: row[1], source: row[3]}]->(tail) WHERE coalesce(fact.sentence, '') = row[4]"""
_ADD_ENTITIES = "MERGE (:Entity {name: row})"
_ADD_FACTS = """
MATCH (head:Entity {name: row[0]}), (tail:Entity {name: row[2]}) CREATE (head)-[fact:$(row[1])]->(tail)
SET fact = row[3], fact._added_by = $batch"""
_REMOVE_RECORDS = "MATCH (record:_Record {kind: row[0], key: row[1]}) DETACH DELETE record"
_ADD_RECORDS = """
CREATE (record:$(row[0]):$(CASE WHEN $batch IS NULL THEN '_Record' ELSE '_Staged' END))
SET record = row[1] WITH record, row UNWIND row[2] AS name
MATCH (entity:Entity {name: name}) CREATE (record)-[:HOLDS]->(entity)"""
_SET_POSITIONS = "MERGE (log:_Log {cell: row[0]}) SET log.position = row[1]"
_RELABEL = """
MATCH (entity:Entity {name: row[0]}) WITH entity, row, [old IN labels(entity) WHERE old <> 'Entity'] AS stale
REMOVE entity:$(stale) SET entity:$(row[1])"""
_REMOVE_LONERS = "MATCH (entity:Entity {name: row}) WHERE NOT (entity)--() DELETE entity"
_CARRY_OUT = (
    "MATCH (:Entity)-[fact {_removed_by: $batch}]->() CALL (fact) { DELETE fact }",
    "MATCH (record:_Staged) CALL (record) { REMOVE record:_Staged SET record:_Record }",
)
_TAKE_BACK = (
    "MATCH (:Entity)-[fact {_added_by: $batch}]->() CALL (fact) { DELETE fact }",
    "MATCH (:Entity)-[fact {_removed_by: $batch}]->() CALL (fact) { REMOVE fact._removed_by }",
    "MATCH (record:_Staged) CALL (record) { DETACH DELETE record }",
)
_UNTIDY = """
MATCH (entity:Entity) WHERE size(labels(entity)) > 1 OR NOT (entity)--() RETURN entity.name AS name
UNION MATCH (entity:Entity)-[fact]->() WHERE fact.head_type IS NOT NULL RETURN entity.name AS name
UNION MATCH ()-[fact]->(entity:Entity) WHERE fact.tail_type IS NOT NULL RETURN entity.name AS name"""


class Writer:
    """Every transaction advances a counter, by which a writer notices that another has come between."""

    def __init__(self, session: Session) -> None:
        def ask(query: str) -> list[list[int]]:
            return session.execute_write(lambda transaction: transaction.run(query, format=FORMAT).values())

        if not (marks := ask(f"MATCH (store:_Store) {_MARKS}")):
            for statement in (*SCHEMA, "CALL db.awaitIndexes()"):
                ask(statement)
            marks = ask(f"{_CREATE} {_MARKS}")
        stored_format, self._writes, pending = marks[0]
        if stored_format > FORMAT:
            raise BadInput(f"the Neo4j database was written by a newer kitter (format {stored_format})")
        self._is_settled = pending is None

    def write(self, session: Session, batch: Batch) -> None:
        self.settle(session)
        changed = len(batch.facts) + len(batch.removed_facts)
        if changed <= FACTS_A_TRANSACTION and len(batch.records) <= RECORDS_A_TRANSACTION:
            self._transact(session, partial(_write_whole, batch))
            return
        self._is_settled, number = False, self._writes + 1
        self._transact(session, partial(_set_pending, number, False))
        for keys in _slices(batch.removed_facts):
            self._transact(session, partial(_mark_removed, number, keys))
        for facts in _slices(batch.facts):
            self._transact(session, partial(_add_facts, number, facts))
        for records in _slices(batch.records, RECORDS_A_TRANSACTION):
            self._transact(session, partial(_add_records, number, records))
        self._transact(session, partial(_finish, batch), partial(_set_pending, number, True))
        self.settle(session)

    def settle(self, session: Session) -> None:
        if self._is_settled:
            return
        self._writes, number, decided = session.execute_write(lambda each: each.run(_ADVANCE).values()[0])
        for statement in _CARRY_OUT if decided else _TAKE_BACK:
            session.run(f"{statement} IN TRANSACTIONS", batch=number).consume()
        for names in _slices(session.execute_read(lambda transaction: transaction.run(_UNTIDY).value())):
            self._transact(session, partial(_tidy, names))
        self._transact(session, partial(_set_pending, None, None))
        self._is_settled = True

    def _transact(self, session: Session, *steps: Callable[[ManagedTransaction], None]) -> None:
        def work(transaction: ManagedTransaction) -> None:
            writes, pending, _ = transaction.run(_ADVANCE).values()[0]
            if writes != self._writes + 1:  # What is to be written was worked out from facts that may have changed.
                self._writes, self._is_settled = writes - 1, pending is None
                raise Unavailable("another kitter process has just written to the Neo4j database; try again")
            for step in steps:
                step(transaction)

        session.execute_write(work)
        self._writes += 1


def _slices(rows: Sequence[Row], size: int = FACTS_A_TRANSACTION) -> Iterator[Sequence[Row]]:
    return (rows[start : start + size] for start in range(0, len(rows), size))


def _for_each(
    transaction: ManagedTransaction, rows: Collection[object], statement: str, batch: int | None = None
) -> None:
    if rows:
        transaction.run(f"UNWIND $rows AS row {statement}", rows=list(rows), batch=batch).consume()


def _write_whole(batch: Batch, transaction: ManagedTransaction) -> None:
    _for_each(transaction, batch.removed_facts, f"{_FIND_FACTS} DELETE fact")
    _add_facts(None, batch.facts, transaction)
    _finish(batch, transaction)
    _add_records(None, batch.records, transaction)
    names = {name for head, _, tail, *_ in batch.removed_facts for name in (head, tail)}
    names.update(name for record in batch.removed_records for name in record.holds)
    names.update(fact.triple.head for fact in batch.facts if fact.head_type)
    names.update(fact.triple.tail for fact in batch.facts if fact.tail_type)
    if names:
        _tidy(list(names), transaction)


def _set_pending(number: int | None, decided: bool | None, transaction: ManagedTransaction) -> None:
    transaction.run(_SET_PENDING, batch=number, decided=decided).consume()


def _mark_removed(number: int, keys: Sequence[Key], transaction: ManagedTransaction) -> None:
    _for_each(transaction, keys, f"{_FIND_FACTS} SET fact._removed_by = $batch", number)


def _add_facts(number: int | None, facts: Sequence[Fact], transaction: ManagedTransaction) -> None:
    rows = [fact_row(fact) for fact in facts]
    _for_each(transaction, {name for head, _, tail, _ in rows for name in (head, tail)}, _ADD_ENTITIES)
    _for_each(transaction, rows, _ADD_FACTS, number)


def _add_records(number: int | None, records: Sequence[Record], transaction: ManagedTransaction) -> None:
    if records:
        (first,) = transaction.run(_COUNT_RECORDS, count=len(records)).value()
        _for_each(transaction, {name for record in records for name in record.holds}, _ADD_ENTITIES)
        _for_each(transaction, [record_row(record, n) for n, record in enumerate(records, first)], _ADD_RECORDS, number)


def _finish(batch: Batch, transaction: ManagedTransaction) -> None:
    _for_each(transaction, [(record.kind, record.key) for record in batch.removed_records], _REMOVE_RECORDS)
    _for_each(transaction, batch.log_positions.items(), _SET_POSITIONS)


def _tidy(names: Sequence[str], transaction: ManagedTransaction) -> None:
    """Give these entities the labels of their types, and remove those that nothing names any longer."""
    types = by_entity(transaction.run(TYPES, names=names, ignored=[]).values())
    _for_each(transaction, [(name, sorted(map(label, types.get(name, ())))) for name in names], _RELABEL)
    _for_each(transaction, names, _REMOVE_LONERS)
