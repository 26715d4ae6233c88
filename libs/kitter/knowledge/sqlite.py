"""The store in one SQLite file, with one owner."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from kitter.errors import BadInput, Unavailable
from kitter.knowledge.store import Batch, Record
from kitter.v1.fact_pb2 import Triple
from kitter.v1.graph_pb2 import Fact

FORMAT = 1

_SCHEMA = f"""
BEGIN;
CREATE TABLE records (
    number INTEGER PRIMARY KEY, kind TEXT NOT NULL, key TEXT NOT NULL, grouping TEXT NOT NULL, body BLOB NOT NULL,
    UNIQUE (kind, key)
);
CREATE INDEX records_by_group ON records (kind, grouping, number);
CREATE TABLE facts (
    head TEXT, relation TEXT, tail TEXT, source TEXT, body BLOB NOT NULL, PRIMARY KEY (head, relation, tail, source)
) WITHOUT ROWID;
CREATE INDEX facts_by_tail ON facts (tail, relation);
CREATE INDEX facts_by_source ON facts (source);
CREATE TABLE log_positions (cell TEXT PRIMARY KEY, position INTEGER NOT NULL);
PRAGMA user_version = {FORMAT};
COMMIT;
"""


class SqliteStore:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._db = connection

    def write(self, batch: Batch) -> None:
        records = [(record.kind, record.key, record.group, record.body) for record in batch.records]
        facts = [
            (fact.triple.head, fact.triple.relation, fact.triple.tail, fact.source, fact.SerializeToString())
            for fact in batch.facts
        ]
        try:
            with self._db:
                self._db.executemany("INSERT INTO records (kind, key, grouping, body) VALUES (?, ?, ?, ?)", records)
                self._db.executemany("DELETE FROM facts WHERE source = ?", zip(batch.retracted_sources, strict=True))
                self._db.executemany("INSERT OR REPLACE INTO facts VALUES (?, ?, ?, ?, ?)", facts)
                self._db.executemany("INSERT OR REPLACE INTO log_positions VALUES (?, ?)", batch.log_positions.items())
        except sqlite3.OperationalError as error:
            raise Unavailable(f"the store cannot be written: {error}") from error

    def record(self, kind: str, key: str) -> Record | None:
        query = "SELECT kind, key, grouping, body FROM records WHERE kind = ? AND key = ?"
        row = self._db.execute(query, (kind, key)).fetchone()
        return Record(*row) if row else None

    def newest_records(self, kind: str, group: str, count: int) -> list[Record]:
        query = (
            "SELECT kind, key, grouping, body FROM records WHERE kind = ? AND grouping = ? ORDER BY number DESC LIMIT ?"
        )
        return [Record(*row) for row in self._db.execute(query, (kind, group, count))]

    def groups(self, kind: str) -> list[str]:
        query = "SELECT DISTINCT grouping FROM records WHERE kind = ? ORDER BY grouping"
        return [group for (group,) in self._db.execute(query, (kind,))]

    def facts(self, pattern: Triple, limit: int) -> list[Fact]:
        given = {column.name: value for column, value in pattern.ListFields()}
        condition = " AND ".join(f"{column} = ?" for column in given) or "TRUE"
        query = f"SELECT body FROM facts WHERE {condition} ORDER BY head, relation, tail, source LIMIT ?"
        return [Fact.FromString(body) for (body,) in self._db.execute(query, (*given.values(), limit))]

    def log_position(self, cell: str) -> int:
        row = self._db.execute("SELECT position FROM log_positions WHERE cell = ?", (cell,)).fetchone()
        return int(row[0]) if row else 0


@contextmanager
def open_sqlite(path: Path, *, wait_s: float = 10) -> Iterator[SqliteStore]:
    """Open the store, or make it. A second owner waits for the first."""
    try:
        lock = FileLock(f"{path}.lock").acquire(timeout=wait_s)
    except Timeout:
        raise Unavailable(f"{path} is in use by another kitter process") from None
    with lock, closing(sqlite3.connect(path)) as connection:
        try:
            connection.execute("PRAGMA journal_mode = WAL")
            connection.execute("PRAGMA synchronous = FULL")
            (stored_format,) = connection.execute("PRAGMA user_version").fetchone()
        except sqlite3.DatabaseError as error:
            raise BadInput(f"{path}: cannot be opened as a store: {error}") from error
        if stored_format > FORMAT:
            raise BadInput(f"{path}: written by a newer kitter (format {stored_format})")
        if not stored_format:
            connection.executescript(_SCHEMA)
        yield SqliteStore(connection)
