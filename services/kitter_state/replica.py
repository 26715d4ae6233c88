"""Keep the state in step with the log, and write its decisions back."""

import asyncio
from collections.abc import Callable
from contextlib import suppress

import structlog

from kitter.progress import State, apply, decide
from kitter.progress.decide import waits_for_time
from kitter.progress.view import progress_of
from kitter.runtime.clock import Clock
from kitter.runtime.log import EventLog, Overtaken
from kitter.v1.events_pb2 import AlarmRaised, Event, Ticked
from kitter.v1.state_pb2 import Progress

TICK_S = 0.5

logger = structlog.get_logger()


class Replica:
    """Every event that it writes directly follows the position that it saw, so a replay finds each in its place."""

    def __init__(self, log: EventLog, clock: Clock) -> None:
        self.state = State()
        self._log = log
        self._clock = clock
        self._decision: Event | None = None
        self._unhandled: dict[int, str] = {}
        """By position, the entries that still need an alarm."""
        self._progress = Progress()
        self._changed = asyncio.Event()

    @property
    def caught_up(self) -> bool:
        return self.state.position >= self._log.end_at_start

    @property
    def settled(self) -> bool:
        return self.caught_up and self._decision is None

    def progress(self) -> Progress:
        if (self._progress.position, self._progress.settled) != (self.state.position, self.settled):
            self._progress = progress_of(self.state, settled=self.settled)
        return self._progress

    async def until(self, condition: Callable[[], object]) -> None:
        while not condition():
            await self._changed.wait()

    async def append(self, make: Callable[[State], Event]) -> Event:
        """Log what `make` returns for a settled state. If the log moves first, `make` is asked again."""
        while True:
            await self.until(lambda: self.settled)
            if logged := await self._write(make(self.state)):
                return logged

    async def follow_log(self) -> None:
        started = await self._log.last("unit_started")
        async for event in self._log.follow(started.position - 1 if started else 0):  # It holds all that came before.
            self._apply(event)

    async def raise_alarms(self) -> None:
        """Once for each entry, also if it is met again after a restart."""
        while True:
            await self.until(lambda: self.caught_up and self._unhandled)
            position, detail = next(iter(self._unhandled.items()))
            alarm = AlarmRaised(position=position, detail=f"entry {position} of the log {detail}")
            await self._log.publish(Event(id=f"unreadable-{position}", alarm_raised=alarm))
            self._unhandled.pop(position, None)

    async def publish_decisions(self) -> None:
        while True:
            await self.until(lambda: self._decision)
            assert self._decision is not None
            await self._write(self._decision)

    async def tick(self) -> None:
        """Only while a decision waits for time to pass. An idle cell logs nothing."""
        while True:
            await self.until(lambda: self.settled and waits_for_time(self.state))
            await self._clock.sleep(TICK_S)
            if self.settled and waits_for_time(self.state):
                await self._write(Event(ticked=Ticked()))

    async def _write(self, event: Event) -> Event | None:
        seen = self.state.position
        with suppress(Overtaken):
            self._apply(await self._log.publish(event, after=seen))
            return event
        await self.until(lambda: self.state.position > seen)
        return None

    def _apply(self, event: Event) -> None:
        if event.position <= self.state.position:  # Its own events come twice: as the answer, and from the log.
            return
        if (kind := event.WhichOneof("kind")) is None:
            self._unhandled[event.position] = "is no event"
        elif kind == "alarm_raised":
            self._unhandled.pop(event.alarm_raised.position, None)
        self._decision = None
        try:
            apply(self.state, event)
            self._decision = decide(self.state) if self.caught_up else None
        except Exception as error:  # A restart would only meet the same entry again, for ever.
            logger.exception("an entry of the log cannot be handled", position=event.position)
            if kind != "alarm_raised":
                self._unhandled[event.position] = f"cannot be handled: {error!r}"
        self._announce()

    def _announce(self) -> None:
        self._changed.set()
        self._changed = asyncio.Event()
