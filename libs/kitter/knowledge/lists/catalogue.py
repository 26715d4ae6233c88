"""Hold a line for each finished unit in memory, so that any search of them, and any sum, is quick in either store."""

import math
import struct
import sys
import time
from collections.abc import Sequence
from typing import NamedTuple

from kitter.knowledge.lists.paging import TURN_S, holds_words, page_of, words_of
from kitter.knowledge.store import REWORK, UNIT, Batch, Store
from kitter.knowledge.units import history
from kitter.v1 import units_pb2 as pb
from kitter.v1.events_pb2 import UnitFinished
from kitter.v1.timeline_pb2 import FailureStage

STAGES = FailureStage.values()[1:]
NUMBERS = struct.Struct(f"={3 + 2 * len(STAGES)}f")
"""Cycle, waiting and robot time [s]; then each stage's trials and failures. Packed, they take a third of the room."""
_READ_AT_ONCE = 1_000
_MOST_NOTED = 5_000
"""After more new records than this, all are read again."""
_NO_TIMELINE = bytes(NUMBERS.size)


class Line(NamedTuple):
    """A unit's first build."""

    serial: str
    product: str
    order: str
    recipe_version: int
    scrapped: bool
    half_built: bool
    started_s: float
    """Since 1970. NaN without a timeline, and likewise `ended_s`."""
    ended_s: float
    failures: int
    numbers: bytes
    words: str

    @property
    def is_timed(self) -> bool:
        return not (self.scrapped or self.half_built or math.isnan(self.started_s))


class Catalogue:
    """Nothing is read until the first search. That gives the newest units at once, and each call reads further back."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._forget()
        store.watchers.append(self._note)

    def search(self, wanted: pb.UnitFilter, turn_s: float = TURN_S) -> Sequence[Line]:
        """Newest first, of the units that have been read by the end of this turn."""
        self._catch_up()
        self._read_older(time.monotonic() + turn_s)
        found = self._lines
        if wanted.product:
            found = [line for line in found if line.product == wanted.product]
        if wanted.order:
            found = [line for line in found if line.order == wanted.order]
        if wanted.HasField("since"):
            since_s = wanted.since.ToMilliseconds() / 1000
            found = [line for line in found if line.ended_s >= since_s]
        if words := words_of(wanted.text):
            found = [line for line in found if holds_words(line.words, words)]
        return [line for line in found if self._has_fate(line, wanted.fate)] if wanted.fate else found

    def page(self, request: pb.GetUnitPageRequest) -> pb.GetUnitPageResponse:
        found = self.search(request.filter)
        units = [self.summary(line) for line in page_of(found, request)]
        return pb.GetUnitPageResponse(units=units, total=len(found), partial=self.is_partial)

    def summary(self, line: Line) -> pb.UnitSummary:
        reworks, scrapped = self.reworked.get(line.serial, (0, line.scrapped))
        summary = pb.UnitSummary(serial=line.serial, product=line.product, order=line.order, failures=line.failures)
        summary.recipe_version, summary.reworks, summary.scrapped = line.recipe_version, reworks, scrapped
        if not math.isnan(line.started_s):
            summary.started_at.FromSeconds(int(line.started_s))
            summary.cycle_s, summary.waiting_s, *_ = NUMBERS.unpack(line.numbers)
        return summary

    def _has_fate(self, line: Line, fate: int) -> bool:
        if fate == pb.UNIT_FATE_TROUBLED:
            return line.failures > 0
        reworks, scrapped = self.reworked.get(line.serial, (0, line.scrapped))
        return reworks > 0 if fate == pb.UNIT_FATE_REWORKED else scrapped == (fate == pb.UNIT_FATE_SCRAPPED)

    def _forget(self) -> None:
        self.is_partial = True
        self.reworked: dict[str, tuple[int, bool]] = {}
        """By serial, how often a unit came back and whether it ended as scrap."""
        self._has_begun = False
        self._lines: list[Line] = []
        self._noted: dict[str, bool] = {}
        """The serials of records written since the last search, and whether the unit is new."""

    def _note(self, batch: Batch) -> None:
        for record in batch.records if self._has_begun else ():
            if record.kind == UNIT:
                self._noted[record.key] = True
            elif record.kind == REWORK:
                self._noted.setdefault(record.group, False)
        if len(self._noted) > _MOST_NOTED:
            self._forget()

    def _catch_up(self) -> None:
        if not self._has_begun:
            for record in reversed(self._store.newest_records(REWORK, None)):
                self._add_rework(UnitFinished.FromString(record.body))
            self._read_older(until_s=0)
            self._has_begun = True
        for serial, is_new in list(self._noted.items()):
            records = history(self._store, serial)
            if records and is_new:
                self._lines.insert(0, _line(records[0]))
            for rework in records[1:]:
                self._add_rework(rework)
            del self._noted[serial]

    def _add_rework(self, unit: UnitFinished) -> None:
        self.reworked[unit.serial] = unit.rework, bool(unit.scrap_reason)

    def _read_older(self, until_s: float) -> None:
        while self.is_partial:
            oldest = self._lines[-1].serial if self._lines else ""
            records = self._store.newest_records(UNIT, None, _READ_AT_ONCE, before=oldest)
            self._lines += [_line(UnitFinished.FromString(record.body)) for record in records]
            self.is_partial = len(records) == _READ_AT_ONCE
            if time.monotonic() >= until_s:
                return


def _line(unit: UnitFinished) -> Line:
    started_s, ended_s, failures, numbers = math.nan, math.nan, len(unit.mistakes), _NO_TIMELINE
    if unit.HasField("timeline"):
        timeline, counts = unit.timeline, [0] * (2 * len(STAGES))
        for each in timeline.stages:
            if each.stage in STAGES:
                counts[2 * each.stage - 2 : 2 * each.stage] = each.trials, each.failures
        started_s, failures = timeline.started_at.seconds, sum(counts[1::2])
        ended_s = started_s + timeline.cycle_s
        numbers = NUMBERS.pack(timeline.cycle_s, timeline.waiting_s, timeline.robot_busy_s, *counts)
    names = unit.serial, sys.intern(unit.product), sys.intern(unit.order)
    ending = bool(unit.scrap_reason), unit.half_built
    return Line(*names, unit.recipe_version, *ending, started_s, ended_s, failures, numbers, " ".join(names).lower())
