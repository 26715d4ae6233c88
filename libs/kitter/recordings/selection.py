"""Choose the stretch of the log that a recording holds."""

from collections.abc import AsyncIterable, AsyncIterator
from dataclasses import dataclass
from datetime import UTC, datetime

from kitter.v1.events_pb2 import Event


@dataclass(frozen=True)
class Selection:
    serial: str | None = None
    since: datetime | None = None
    until: datetime | None = None


async def select(events: AsyncIterable[Event], selection: Selection) -> AsyncIterator[Event]:
    """Yield one unbroken stretch. It reaches back to the start of a unit under way at `since`, so that it replays."""
    unit_so_far: list[Event] = []
    serial = None
    begun = False
    async for event in events:
        wall_time = event.wall_time.ToDatetime(UTC)
        if selection.until and wall_time > selection.until:
            return
        if event.HasField("unit_started"):
            serial, unit_so_far = event.unit_started.serial, []
        if not begun and selection.serial in (None, serial) and (not selection.since or wall_time >= selection.since):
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
