"""Motion's side of the log: its own events in order, and each request once."""

import asyncio
from collections.abc import AsyncIterator, Awaitable
from contextlib import aclosing
from typing import NoReturn

from kitter.runtime.log import EventLog
from kitter.v1 import moves_pb2
from kitter.v1.events_pb2 import Event


class Journal:
    def __init__(self, log: EventLog) -> None:
        self._log = log
        self._outbox: asyncio.Queue[tuple[Event, asyncio.Future[None]]] = asyncio.Queue()
        self._known: set[str] = set()
        self._position = 0

    def post(self, event: Event) -> Awaitable[None]:
        """Never waits, so that an outage of the log cannot delay a stop."""
        written = asyncio.get_running_loop().create_future()
        self._outbox.put_nowait((event, written))
        return asyncio.shield(written)

    async def write(self) -> NoReturn:
        while True:
            event, written = await self._outbox.get()
            await self._log.publish(event)
            written.set_result(None)

    async def close_open_requests(self) -> None:
        """End every request that an earlier process left without an outcome. None of them is started."""
        unit, started, last = [await self._log.last(kind) for kind in ("unit_started", "move_started", "*")]
        if last is None:
            return
        unanswered: dict[str, None] = {}
        if unit and (carried_over := unit.unit_started.bench.request_id):
            self._known.add(carried_over)
            unanswered[carried_over] = None
        async with aclosing(self._log.follow(unit.position - 1 if unit else 0)) as entries:
            async for event in entries:
                if self._is_new_request(event):
                    unanswered[event.id] = None
                elif event.HasField("move_ended"):
                    self._known.add(event.move_ended.request_id)
                    unanswered.pop(event.move_ended.request_id, None)
                if event.position >= last.position:
                    break
        self._position = last.position
        for request_id in unanswered:
            was_started = started is not None and started.move_started.request_id == request_id
            await self.post(Event(move_ended=_left_behind(request_id, was_started)))

    async def requests(self) -> AsyncIterator[Event]:
        async for event in self._log.follow(self._position):
            if self._is_new_request(event):
                yield event

    def _is_new_request(self, event: Event) -> bool:
        if not event.HasField("part_requested") or event.id in self._known:
            return False
        self._known.add(event.id)
        return True


def _left_behind(request_id: str, was_started: bool) -> moves_pb2.MoveEnded:
    if was_started:
        detail = "Motion ended during the move. Check where the part is."
        return moves_pb2.MoveEnded(
            request_id=request_id, outcome=moves_pb2.OUTCOME_UNKNOWN, fault=moves_pb2.FAULT_STARTED, detail=detail
        )
    return moves_pb2.MoveEnded(
        request_id=request_id,
        outcome=moves_pb2.OUTCOME_REFUSED,
        fault=moves_pb2.FAULT_HELD,
        detail="The robot is held.",
    )
