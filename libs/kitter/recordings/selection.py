"""Choose the stretch of the log that a recording holds."""

from collections.abc import AsyncIterable, AsyncIterator
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from kitter.v1.events_pb2 import Event

LONGEST_CLOCK_STEP = timedelta(hours=2)
"""A wall clock that has jumped past `until` may be set back again, so the log is read this much further."""


@dataclass(frozen=True)
class Selection:
    serial: str | None = None
    since: datetime | None = None
    until: datetime | None = None


async def position_before(unit_starts: AsyncIterable[Event], selection: Selection) -> int:
    """Up to where `select` would pass over the log. Its units' starts are a two-hundredth of it."""
    position = 0
    if selection.serial or selection.since:
        async for start in unit_starts:
            if selection.since and start.wall_time.ToDatetime(UTC) >= selection.since:
                break
            position = start.position - 1
            if start.unit_started.serial == selection.serial and not selection.since:
                break
    return position


async def select(events: AsyncIterable[Event], selection: Selection) -> AsyncIterator[Event]:
    """Yield one unbroken stretch. It reaches back to the start of a unit under way at `since`, so that it replays."""
    unit_so_far: list[Event] = []
    serial = None
    begun = False
    async for event in _until(events, selection.until) if selection.until else events:
        if event.HasField("unit_started"):
            serial, unit_so_far = event.unit_started.serial, []
        is_due = not begun and (not selection.since or event.wall_time.ToDatetime(UTC) >= selection.since)
        if is_due and selection.serial in (None, serial):
            begun = True
            for earlier in unit_so_far:
                yield earlier
        if begun:
            yield event
        elif serial:
            unit_so_far.append(event)
        if event.HasField("unit_finished"):
            if begun and selection.serial:
                return
            serial, unit_so_far = None, []


async def _until(events: AsyncIterable[Event], until: datetime) -> AsyncIterator[Event]:
    later: list[Event] = []
    async for event in events:
        later.append(event)
        if not event.HasField("wall_time") and len(later) > 1:  # An entry that is no event has no time of its own.
            continue
        if (past := event.wall_time.ToDatetime(UTC) - until) > LONGEST_CLOCK_STEP:
            return
        if past <= timedelta():
            for each in later:
                yield each
            later = []
