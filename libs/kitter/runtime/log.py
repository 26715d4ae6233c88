"""The cell's event log: one JetStream stream, whose sequence numbers are the events' positions."""

import uuid
from collections.abc import AsyncGenerator, Iterator
from contextlib import aclosing, contextmanager, suppress
from functools import partial
from itertools import count
from math import inf, isfinite
from typing import NamedTuple, TypeGuard

import structlog
from google.protobuf.message import DecodeError
from nats import errors
from nats.js import JetStreamContext, api
from nats.js.errors import APIError, NotFoundError, ServiceUnavailableError

from kitter.errors import Unavailable
from kitter.runtime import metrics, trace
from kitter.runtime.bus import OUTAGE, Bus, heeding_cancellation, patiently
from kitter.runtime.clock import Clock
from kitter.v1.events_pb2 import Event

MAX_LOG_BYTES = 4 * 2**30
_WRONG_LAST_SEQUENCE = 10071
_LOOK_UP_EVERY_S = 0.5
_LAST_WALL_TIME_S = 253_402_300_799
"""The end of the year 9999, and of Python's dates."""

logger = structlog.get_logger()


class Overtaken(Exception):
    """The log has grown past the position that a conditional publish expected."""


class Extent(NamedTuple):
    first: int
    last: int
    fill: float
    """The share of its limit that the log takes."""


class EventLog:
    """Reading and publishing wait out an outage and a full disk; a caller that cannot wait sets a timeout."""

    def __init__(self, bus: Bus, cell_id: str, source: str, clock: Clock) -> None:
        self._bus = bus
        self._jetstream = bus.jetstream(timeout=2)
        self._cell_id = cell_id
        self._source = source
        self._clock = clock
        self.stream = f"kitter-{cell_id}"
        self._prefix = f"kitter.{cell_id}.log"
        self._newest = Event()
        self.end_at_start = 0
        """The last position when this process joined."""
        self.is_refusing = False
        """True while an event waits because the server cannot store it, as on a full disk."""

    async def create(self) -> None:
        """Make the stream if it is not there. One that is there stays as its administrator has set it."""

        async def find_or_make() -> api.StreamInfo:
            with suppress(NotFoundError):
                return await self._jetstream.stream_info(self.stream)
            when_full = api.DiscardPolicy.NEW  # It refuses new events, and keeps the old.
            return await self._jetstream.add_stream(
                name=self.stream, subjects=[self._subject("")], max_bytes=MAX_LOG_BYTES, discard=when_full
            )

        self.end_at_start = (await patiently(self._bus, find_or_make)).state.last_seq

    async def publish(self, event: Event, *, after: int | None = None) -> Event:
        """Stamp `event` and return it once it is on disk. With `after`, it directly follows that position or fails."""
        event.id = event.id or uuid.uuid4().hex
        event.cell, event.source, event.time_s = self._cell_id, self._source, self._clock.now_s()
        event.wall_time.GetCurrentTime()
        cause = self._newest.trace if self._newest.position == after else ""  # A decision follows from the last event.
        event.trace = event.trace or trace.current() or cause or trace.new()
        kind, tries = str(event.WhichOneof("kind")), count()

        async def once() -> int:
            # An earlier try may have landed and lost its answer. The server remembers an id for two minutes only.
            if next(tries) and after is None and _is_same(landed := await self.last(kind), event):
                return landed.position
            return await self._store(event, kind, after)

        try:
            event.position = await patiently(self._bus, once)
        finally:
            self.is_refusing = False
        metrics.EVENTS.labels(kind).inc()
        if structlog.is_configured():  # A command's output is its result.
            logger.info("event", kind=kind, position=event.position, trace=event.trace)
        return self._seen(event)

    async def last(self, kind: str = "") -> Event | None:
        """The newest event of a kind, such as `unit_started`; or the newest entry."""
        newest = await self._read(subject=self._subject(kind))
        if kind and newest and not newest.WhichOneof("kind"):
            events = [event async for event in self.history(kind=kind)]
            return events[-1] if events else None
        return newest

    def follow(self, after: int = 0, kind: str = "") -> AsyncGenerator[Event]:
        """Yield every entry past position `after`, once and in order; or only the events of one kind.

        An entry that is no event comes as one without a kind.
        """
        return self._entries(after, kind, inf)

    async def history(self, after: int = 0, kind: str = "") -> AsyncGenerator[Event]:
        """The same, up to what the log holds now."""
        if newest := await self._read(subject=self._subject(kind)):
            async with aclosing(self._entries(after, kind, newest.position)) as events:
                async for event in events:
                    yield event

    async def extent(self) -> Extent:
        with _unless_away():
            stream = await self._jetstream.stream_info(self.stream)
        limit = max(stream.config.max_bytes or 0, 0) or MAX_LOG_BYTES
        return Extent(stream.state.first_seq, stream.state.last_seq, stream.state.bytes / limit)

    async def trim(self, *, before: int) -> None:
        with _unless_away():
            await self._jetstream.purge_stream(self.stream, seq=before)

    def _subject(self, kind: str) -> str:
        return f"{self._prefix}.{kind or '>'}"

    async def _store(self, event: Event, kind: str, after: int | None) -> int:
        # A conditional write cannot land twice. For any other, the server drops a repeat of the id.
        headers = {"Nats-Msg-Id": event.id} if after is None else {"Nats-Expected-Last-Sequence": str(after)}
        try:
            return (await self._jetstream.publish(self._subject(kind), event.SerializeToString(), headers=headers)).seq
        except errors.MaxPayloadError as error:
            raise Unavailable(f"an event of {event.ByteSize()} bytes is more than the log takes") from error
        except ServiceUnavailableError:
            self.is_refusing = True
            raise
        except APIError as error:
            if after is None or error.err_code != _WRONG_LAST_SEQUENCE:
                raise Unavailable(f"the log refuses events: {error.description}") from error
            if not _is_same(await self._read(seq=after + 1), event):
                raise Overtaken from error
            return after + 1  # An earlier try did land, and its answer was lost.

    async def _entries(self, after: int, kind: str, last: float) -> AsyncGenerator[Event]:
        while after < last:
            subscription = await patiently(self._bus, partial(self._subscribe, after, kind))
            reconnects = self._bus.stats["reconnects"]
            try:
                # A restarted server has forgotten the consumer, so start a new one without waiting to be told.
                while after < last and self._bus.stats["reconnects"] == reconnects:
                    try:
                        with heeding_cancellation():
                            message = await subscription.next_msg(timeout=_LOOK_UP_EVERY_S)
                    except TimeoutError:
                        continue
                    if (position := message.metadata.sequence.stream) > after:
                        after, event = position, self._decode(message.subject, message.data, position)
                        if not kind or event.WhichOneof("kind"):
                            yield self._seen(event)
            finally:
                with suppress(errors.Error):
                    await subscription.unsubscribe()

    async def _subscribe(self, after: int, kind: str) -> JetStreamContext.PushSubscription:
        start = api.ConsumerConfig(deliver_policy=api.DeliverPolicy.BY_START_SEQUENCE, opt_start_seq=after + 1)
        return await self._jetstream.subscribe(
            self._subject(kind), stream=self.stream, config=start, ordered_consumer=True
        )

    def _seen(self, event: Event) -> Event:
        if event.position > self._newest.position:
            self._newest = event
        return event

    async def _read(self, *, seq: int | None = None, subject: str | None = None) -> Event | None:
        try:
            entry = await patiently(self._bus, partial(self._jetstream.get_msg, self.stream, seq=seq, subject=subject))
        except NotFoundError:
            return None
        return self._decode(entry.subject or "", entry.data or b"", entry.seq or 0)

    def _decode(self, subject: str, payload: bytes, position: int) -> Event:
        """An event counts only under its own subject, since that is what NATS lets each service publish to."""
        with suppress(DecodeError):
            event = Event.FromString(payload)
            is_stamped = event.id and isfinite(event.time_s) and 0 <= event.wall_time.seconds < _LAST_WALL_TIME_S
            if is_stamped and subject == f"{self._prefix}.{event.WhichOneof('kind')}":
                event.position = position
                return event
        return Event(position=position)


@contextmanager
def _unless_away() -> Iterator[None]:
    try:
        yield
    except OUTAGE as error:
        raise Unavailable("NATS does not answer") from error


def _is_same(logged: Event | None, event: Event) -> TypeGuard[Event]:
    return logged is not None and (logged.id, logged.time_s) == (event.id, event.time_s)
