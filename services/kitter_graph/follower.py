"""Follow one cell's log, to keep each finished unit, approval and execution."""

import asyncio
from collections.abc import Awaitable, Callable

import structlog

from kitter.errors import KitterError, Unavailable
from kitter.knowledge.experience import keep_approval, keep_instance
from kitter.knowledge.store import Store
from kitter.knowledge.units import keep_unit
from kitter.runtime.log import EventLog
from kitter.v1.events_pb2 import AlarmRaised, Event

Keeper = Callable[[Store, str, Event], None]

RETRY_S = 1.0
_KEEPERS: dict[str | None, Keeper] = {
    "unit_finished": keep_unit,
    "task_approved": keep_approval,
    "move_ended": keep_instance,
}

logger = structlog.get_logger()


class Follower:
    def __init__(self, cell: str, store: Store, in_turn: Callable[..., Awaitable[object]]) -> None:
        """`in_turn` runs a function, with its arguments, on the store's one thread."""
        self.position = store.log_positions().get(cell, 0)
        self.is_stalled = False
        self._cell = cell
        self._store = store
        self._in_turn = in_turn
        self._advanced = asyncio.Condition()

    async def follow(self, log: EventLog) -> None:
        if self.position > log.end_at_start:
            raise Unavailable(
                f"the store has read the log to {self.position}, past its end; restore the two together, "
                "or restore the graph with --new-log"
            )
        async for event in log.follow(self.position):
            if event.position != self.position + 1:
                raise Unavailable(f"the log has a gap between positions {self.position} and {event.position}")
            if keep := _KEEPERS.get(event.WhichOneof("kind")):
                await self._keep(keep, event, log)
            async with self._advanced:
                self.position = event.position
                self._advanced.notify_all()

    async def reached(self, position: int) -> None:
        async with self._advanced:
            await self._advanced.wait_for(lambda: self.position >= position)

    async def _keep(self, keep: Keeper, event: Event, log: EventLog) -> None:
        """Waits for a store that is away: the event is safe in the log, and the cell need not stop."""
        while True:
            try:
                await self._in_turn(keep, self._store, self._cell, event)
                break
            except Unavailable as error:
                logger.warning("an event waits for the store", cause=str(error))
                self.is_stalled = True
                await asyncio.sleep(RETRY_S)
            except Exception as error:  # A restart would only meet the same event again, for ever.
                detail = str(error) if isinstance(error, KitterError) else f"the graph cannot keep it: {error!r}"
                logger.exception("an event cannot be kept", position=event.position)
                await log.publish(Event(alarm_raised=AlarmRaised(position=event.position, detail=detail)))
                break
        self.is_stalled = False
