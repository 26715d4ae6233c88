"""The store in one SQLite file."""

import json
import sqlite3
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from kitter.errors import BadInput, Unavailable
from kitter.knowledge.facts import ACCEPTED, SAME_AS, key_of
from kitter.knowledge.store import ALL, FORMAT, Batch, Pattern
from kitter.v1.graph_pb2 import Fact, Record

_SCHEMA = f"""
BEGIN;
CREATE TABLE records (
    number INTEGER PRIMARY KEY, kind TEXT NOT NULL, key TEXT NOT NULL, grouping TEXT NOT NULL, body BLOB NOT NULL,
    UNIQUE (kind, key)
);
CREATE INDEX records_by_group ON records (kind, grouping, number);
CREATE TABLE holdings (
    entity TEXT, record INTEGER REFERENCES records ON DELETE CASCADE, PRIMARY KEY (entity, record)
) WITHOUT ROWID;
CREATE TABLE facts (
    head TEXT NOT NULL, relation TEXT NOT NULL, tail TEXT NOT NULL, source TEXT NOT NULL, sentence TEXT NOT NULL,
    status INTEGER NOT NULL, head_type TEXT NOT NULL, tail_type TEXT NOT NULL, body BLOB NOT NULL,
    UNIQUE (head, relation, tail, source, sentence)
);
CREATE INDEX facts_by_tail ON facts (tail);
CREATE INDEX facts_by_source ON facts (source);
CREATE INDEX unaccepted ON facts (status) WHERE status != {ACCEPTED};
CREATE INDEX merges ON facts (relation, status) WHERE relation = '{SAME_AS}';
CREATE TABLE log_positions (cell TEXT PRIMARY KEY, position INTEGER NOT NULL);
PRAGMA user_version = {FORMAT};
COMMIT;
"""
_BY_KIND = "CREATE INDEX IF NOT EXISTS records_by_kind ON records (kind, number)"
"""No part of the format: a store that lacks it gets it when it is opened."""
_SETTINGS = (
    "page_size = 16384",
    "journal_mode = WAL",
    "synchronous = FULL",
    "foreign_keys = ON",
    "cache_size = -200000",
)
_AMONG = "IN (SELECT value FROM json_each(?))"
_BEFORE = "number < (SELECT number FROM records WHERE kind = ?1 AND key = ?3)"
_NAMES = "SELECT DISTINCT head AS name FROM facts UNION SELECT DISTINCT tail FROM facts"


class SqliteStore:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self.watchers: list[Callable[[Batch], None]] = []
        self._db = connection
        connection.create_function("lower_case", 1, str.lower)  # SQLite's own knows only ASCII.

    def write(self, batch: Batch) -> None:
        for watch in self.watchers:
            watch(batch)
        facts = ((*key_of(f), f.status, f.head_type, f.tail_type, f.SerializeToString()) for f in batch.facts)
        with _reporting(), self._db as db:
            db.executemany(
                "DELETE FROM records WHERE (kind, key) = (?, ?)", [(r.kind, r.key) for r in batch.removed_records]
            )
            db.executemany(
                "DELETE FROM facts WHERE (head, relation, tail, source, sentence) = (?, ?, ?, ?, ?)",
                batch.removed_facts,
            )
            for record in batch.records:
                row = (record.kind, record.key, record.group, record.SerializeToString())
                number = db.execute("INSERT INTO records VALUES (NULL, ?, ?, ?, ?)", row).lastrowid
                db.executemany("INSERT INTO holdings VALUES (?, ?)", [(entity, number) for entity in record.holds])
            db.executemany("INSERT INTO facts VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", facts)
            db.executemany("INSERT OR REPLACE INTO log_positions VALUES (?, ?)", batch.log_positions.items())

    def record(self, kind: str, key: str) -> Record | None:
        return next(iter(self._records("WHERE kind = ? AND key = ?", kind, key)), None)

    def newest_records(self, kind: str, group: str | None, count: int = ALL, before: str = "") -> list[Record]:
        conditions = {"kind = ?1": True, "grouping = ?2": group is not None, _BEFORE: before}
        where = " AND ".join(condition for condition, is_given in conditions.items() if is_given)
        return self._records(f"WHERE {where} ORDER BY number DESC LIMIT ?4", kind, group, before, count)

    def records(self, holding: Collection[str] | None = None) -> list[Record]:
        if holding is None:
            return self._records("ORDER BY number")
        holders = f"SELECT record FROM holdings WHERE entity {_AMONG}"
        return self._records(f"WHERE number IN ({holders}) ORDER BY number", _as_json(holding))

    def groups(self, kind: str) -> list[str]:
        rows = self._read("SELECT DISTINCT grouping FROM records WHERE kind = ? ORDER BY grouping", kind)
        return [group for (group,) in rows]

    def facts(self, pattern: Pattern) -> list[Fact]:
        by_name = pattern.heads is not None or pattern.tails is not None
        conditions = {
            f"head {_AMONG}": _as_json(pattern.heads),
            f"tail {_AMONG}": _as_json(pattern.tails),
            "relation = ?": pattern.relation,
            # A plus keeps the planner from an index that would narrow the search less than the names do.
            f"{'+' * by_name}source = ?": pattern.source,
            f"{'+' * by_name}status = ?": pattern.status,
            "status != ?": ACCEPTED if pattern.status not in (0, ACCEPTED) else 0,  # Opens the index `unaccepted`.
        }
        given = {condition: value for condition, value in conditions.items() if value}
        query = f"SELECT body FROM facts WHERE {' AND '.join(given) or 'TRUE'} LIMIT ?"
        rows = self._read(query, *given.values(), pattern.most)
        return [Fact.FromString(body) for (body,) in rows]

    def entities(self, words: Sequence[str], offset: int, count: int) -> tuple[list[str], int]:
        holds_words = " AND ".join(["instr(lower_case(name), ?)"] * len(words)) or "TRUE"
        query = f"SELECT name FROM ({_NAMES}) WHERE {holds_words} ORDER BY length(name), name"
        rows = self._read(query, *words)
        return [name for (name,) in rows[offset : offset + count]], len(rows)

    def types(self, entities: Collection[str], ignored_sources: Collection[str] = ()) -> dict[str, set[str]]:
        types = defaultdict(set)
        for end in ("head", "tail"):
            query = (
                f"SELECT DISTINCT {end}, {end}_type FROM facts "
                f"WHERE {end} {_AMONG} AND +status = ? AND {end}_type != '' AND source NOT {_AMONG}"
            )
            for entity, kind in self._read(query, _as_json(entities), ACCEPTED, _as_json(ignored_sources)):
                types[entity].add(kind)
        return dict(types)

    def log_positions(self) -> dict[str, int]:
        return dict(self._read("SELECT cell, position FROM log_positions"))

    def _records(self, clauses: str, *values: object) -> list[Record]:
        return [Record.FromString(body) for (body,) in self._read(f"SELECT body FROM records {clauses}", *values)]

    def _read(self, query: str, *values: object) -> list[Any]:
        with _reporting():
            return self._db.execute(query, values).fetchall()


def _as_json(names: Collection[str] | None) -> str:
    return "" if names is None else json.dumps(list(names), ensure_ascii=False)


@contextmanager
def _reporting() -> Iterator[None]:
    try:
        yield
    except sqlite3.DatabaseError as error:
        raise Unavailable(f"the store cannot be used: {error}") from error


@contextmanager
def open_sqlite(path: Path) -> Iterator[SqliteStore]:
    """Open the store, or make it. Any one thread at a time may use it."""
    with _reporting():
        connection = sqlite3.connect(path, check_same_thread=False)
    with closing(connection):
        try:
            for setting in _SETTINGS:
                connection.execute(f"PRAGMA {setting}")
            (stored_format,) = connection.execute("PRAGMA user_version").fetchone()
            if not stored_format:
                connection.executescript(_SCHEMA)
        except sqlite3.DatabaseError as error:
            raise BadInput(f"{path}: cannot be opened as a store: {error}") from error
        if stored_format > FORMAT:
            raise BadInput(f"{path}: written by a newer kitter (format {stored_format})")
        with _reporting():
            connection.execute(_BY_KIND)
        yield SqliteStore(connection)
