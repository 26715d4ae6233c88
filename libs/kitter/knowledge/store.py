"""The narrow interface that a store implements, so that no query logic is written twice."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Protocol

from kitter.knowledge.facts import Key
from kitter.v1.graph_pb2 import FACT_STATUS_UNSPECIFIED, Fact, FactStatus, Record

FORMAT = 1
ALL = 2**31
UNIT, REWORK = "unit", "rework"
"""The kinds of record that say what was built."""


@dataclass
class Batch:
    """Written all or not at all, removals first. What is added must not be there already."""

    removed_records: list[Record] = field(default_factory=list)
    removed_facts: list[Key] = field(default_factory=list)
    records: list[Record] = field(default_factory=list)
    facts: list[Fact] = field(default_factory=list)
    log_positions: dict[str, int] = field(default_factory=dict)
    """By cell, how far its log is reflected once this batch is written."""


@dataclass(frozen=True)
class Pattern:
    """Which facts to read. What is left at its default matches any."""

    heads: Collection[str] | None = None
    relation: str = ""
    tails: Collection[str] | None = None
    source: str = ""
    status: FactStatus.ValueType = FACT_STATUS_UNSPECIFIED
    most: int = ALL
    """Of more than so many, any are left out."""


class Store(Protocol):
    watchers: list[Callable[[Batch], None]]
    """Each is shown a batch before it is written, since a write that seems to fail may have succeeded."""

    def write(self, batch: Batch) -> None:
        """Return only once the batch is on disk."""

    def record(self, kind: str, key: str) -> Record | None: ...

    def newest_records(self, kind: str, group: str | None, count: int = ALL, before: str = "") -> Sequence[Record]:
        """Newest first, of one group or of any. With `before`, only those older than the record of that key."""

    def records(self, holding: Collection[str] | None = None) -> Sequence[Record]:
        """All records, or those that hold any of these entities. Oldest first."""

    def groups(self, kind: str) -> Sequence[str]: ...

    def facts(self, pattern: Pattern) -> Sequence[Fact]:
        """In no particular order."""

    def entities(self, words: Sequence[str], offset: int, count: int) -> tuple[Sequence[str], int]:
        """Some of the facts' names that hold all these words once in lower case, shortest first; and how many do."""

    def types(self, entities: Collection[str], ignored_sources: Collection[str] = ()) -> Mapping[str, set[str]]:
        """The types that accepted facts give these entities. One that has none is left out."""

    def log_positions(self) -> Mapping[str, int]: ...
