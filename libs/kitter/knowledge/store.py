"""The narrow interface that a store implements, so that no query logic is written twice."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Protocol

from kitter.v1.fact_pb2 import Triple
from kitter.v1.graph_pb2 import Fact


@dataclass(frozen=True)
class Record:
    """A document that is kept whole: a recipe's release, or a finished unit."""

    kind: str
    key: str
    group: str
    """What it is listed under: its product."""
    body: bytes


@dataclass
class Batch:
    """Written all or not at all."""

    records: list[Record] = field(default_factory=list)
    retracted_sources: list[str] = field(default_factory=list)
    """Sources whose facts are removed, before `facts` are added."""
    facts: list[Fact] = field(default_factory=list)
    log_positions: dict[str, int] = field(default_factory=dict)
    """By cell, how far its log is reflected once this batch is written."""


class Store(Protocol):
    def write(self, batch: Batch) -> None:
        """Return only once the batch is on disk."""

    def record(self, kind: str, key: str) -> Record | None: ...

    def newest_records(self, kind: str, group: str, count: int) -> Sequence[Record]:
        """Newest first."""

    def groups(self, kind: str) -> Sequence[str]: ...

    def facts(self, pattern: Triple, limit: int) -> Sequence[Fact]: ...

    def log_position(self, cell: str) -> int: ...
