"""Motion's side of the log: its own events in order, and an outcome for whatever an earlier process left open."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import aclosing
from typing import NoReturn

from kitter.runtime.lease import Lease
from kitter.runtime.log import EventLog
from kitter.v1 import moves_pb2 as moves
from kitter.v1.events_pb2 import Event


class Journal:
    def __init__(self, log: EventLog, lease: Lease) -> None:
        self._log = log
        self._lease = lease
        self._outbox: asyncio.Queue[tuple[Event, asyncio.Future[None]]] = asyncio.Queue()
        self._position = 0

    def post(self, event: Event) -> asyncio.Future[None]:
        """Never waits, so that an outage of the log cannot delay a stop."""
        written = asyncio.get_running_loop().create_future()
        self._outbox.put_nowait((event, written))
        return asyncio.shield(written)

    async def write(self) -> NoReturn:
        while True:
            event, written = await self._outbox.get()
            await self._lease.until_held()  # A process that has been replaced must not give a second outcome.
            await self._log.publish(event)
            written.set_result(None)

    async def close_open_requests(self) -> list[moves.MoveEnded]:
        """End every request that has no outcome, and start none of them. Returns the outcomes since the unit began."""
        unit, started = await self._log.last("unit_started"), await self._log.last("move_started")
        ended: dict[str, moves.MoveEnded] = {}
        asked: dict[str, Event | None] = {}
        if unit and (carried_over := unit.unit_started.bench.request_id):
            asked[carried_over] = None
        first = min(unit.position, (started or unit).position) if unit else 1
        async with aclosing(self._log.history(first - 1)) as events:
            async for event in events:
                self._position = event.position
                if event.HasField("part_requested"):
                    asked.setdefault(event.id, None)
                elif event.HasField("move_started"):
                    asked[event.move_started.request_id] = event
                elif event.HasField("move_ended"):
                    ended[event.move_ended.request_id] = event.move_ended
        for request_id, start in asked.items():
            if request_id not in ended:
                ended[request_id] = _left_behind(request_id, start)
                await self.post(Event(move_ended=ended[request_id]))
        return list(ended.values())

    def news(self) -> AsyncIterator[Event]:
        """The events that `close_open_requests` has not seen."""
        return self._log.follow(self._position)


def _left_behind(request_id: str, start: Event | None) -> moves.MoveEnded:
    if start is None:
        return moves.MoveEnded(
            request_id=request_id, outcome=moves.OUTCOME_REFUSED, fault=moves.FAULT_HELD, detail="The robot is held."
        )
    return moves.MoveEnded(
        request_id=request_id,
        outcome=moves.OUTCOME_UNKNOWN,
        fault=moves.FAULT_STARTED,
        detail="Motion ended during the move. Check where the part is.",
        task=start.move_started.task if start.move_started.HasField("task") else None,
        started_at_s=start.time_s,
    )
