"""Keep the state in step with the log, and write its decisions back."""

import asyncio
from collections.abc import Callable
from contextlib import suppress

from kitter.progress import State, apply, decide
from kitter.progress.decide import waits_for_time
from kitter.progress.view import progress_of
from kitter.runtime.clock import Clock
from kitter.runtime.log import EventLog, Overtaken
from kitter.v1.events_pb2 import AlarmRaised, Event, Ticked
from kitter.v1.state_pb2 import Progress

TICK_S = 0.5


class Replica:
    """Every event that it writes directly follows the position that it saw, so a replay finds each in its place."""

    def __init__(self, log: EventLog, clock: Clock) -> None:
        self.state = State()
        self._log = log
        self._clock = clock
        self._decision: Event | None = None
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
            if event.WhichOneof("kind") is None:
                alarm = AlarmRaised(position=event.position, detail=f"entry {event.position} of the log is no event")
                await self._log.publish(Event(id=f"unreadable-{event.position}", alarm_raised=alarm))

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
        if event.position > self.state.position:  # Its own events come twice: as the answer, and from the log.
            apply(self.state, event)
            self._decision = decide(self.state) if self.caught_up else None
            self._announce()

    def _announce(self) -> None:
        self._changed.set()
        self._changed = asyncio.Event()
