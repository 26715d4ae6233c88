"""The cell's event log: one JetStream stream, whose sequence numbers are the events' positions."""

import asyncio
import uuid
from collections.abc import AsyncGenerator, Iterator
from contextlib import aclosing, contextmanager, suppress
from typing import NamedTuple

import structlog
from google.protobuf.message import DecodeError
from nats import errors
from nats.js import api
from nats.js.errors import APIError, NoStreamResponseError, NotFoundError, ServiceUnavailableError

from kitter.errors import Unavailable
from kitter.runtime import metrics, trace
from kitter.runtime.bus import Bus
from kitter.runtime.clock import Clock
from kitter.v1.events_pb2 import Event

MAX_LOG_BYTES = 4 * 2**30
_WRONG_LAST_SEQUENCE = 10071
_OUTAGE = (TimeoutError, NoStreamResponseError, errors.NoRespondersError, errors.OutboundBufferLimitError)

logger = structlog.get_logger()


class Overtaken(Exception):
    """The log has grown past the position that a conditional publish expected."""


class Extent(NamedTuple):
    first: int
    last: int
    fill: float
    """The share of its limit that the log takes."""


class EventLog:
    """Reading and publishing wait out an outage of the server; a caller that cannot wait sets a timeout."""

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

    async def create(self) -> None:
        """Make the stream if it is not there. When full, it refuses new events and keeps the old."""
        stream = await self._jetstream.add_stream(
            name=self.stream,
            subjects=[f"{self._prefix}.>"],
            max_bytes=MAX_LOG_BYTES,
            discard=api.DiscardPolicy.NEW,
        )
        self.end_at_start = stream.state.last_seq

    async def publish(self, event: Event, *, after: int | None = None) -> Event:
        """Stamp `event` and return it once it is on disk. With `after`, it directly follows that position or fails."""
        event.id = event.id or uuid.uuid4().hex
        event.cell, event.source, event.time_s = self._cell_id, self._source, self._clock.now_s()
        event.wall_time.GetCurrentTime()
        cause = self._newest.trace if self._newest.position == after else ""  # A decision follows from the last event.
        event.trace = event.trace or trace.current() or cause or trace.new()
        subject, payload = f"{self._prefix}.{event.WhichOneof('kind')}", event.SerializeToString()
        # A conditional write cannot land twice. For any other, the server drops a repeat of the id.
        headers = {"Nats-Msg-Id": event.id} if after is None else {"Nats-Expected-Last-Sequence": str(after)}
        while True:
            try:
                event.position = (await self._jetstream.publish(subject, payload, headers=headers)).seq
                return self._published(event)
            except _OUTAGE:
                await asyncio.sleep(0.1)
            except errors.MaxPayloadError as error:
                raise Unavailable(f"an event of {len(payload)} bytes is more than the log takes") from error
            except APIError as error:
                if after is None or error.err_code != _WRONG_LAST_SEQUENCE:
                    raise Unavailable(f"the log refuses events: {error.description}") from error
                landed = await self._read(seq=after + 1)
                if landed is None or (landed.id, landed.time_s) != (event.id, event.time_s):
                    raise Overtaken from error
                return self._published(landed)  # An earlier try did land, and its answer was lost.

    async def last(self, kind: str = "*") -> Event | None:
        """The newest event of a kind, such as `unit_started`, or of any."""
        return await self._read(subject=f"{self._prefix}.{kind}")

    async def follow(self, after: int = 0, kind: str = "*") -> AsyncGenerator[Event]:
        """Yield every event past position `after`, once and in order. An entry that is no event has no kind."""
        while True:
            reconnects = self._bus.stats["reconnects"]
            start = api.ConsumerConfig(deliver_policy=api.DeliverPolicy.BY_START_SEQUENCE, opt_start_seq=after + 1)
            try:
                subscription = await self._jetstream.subscribe(
                    f"{self._prefix}.{kind}", stream=self.stream, config=start, ordered_consumer=True
                )
            except (*_OUTAGE, ServiceUnavailableError):
                await asyncio.sleep(0.1)
                continue
            try:
                # A restarted server has forgotten the consumer, so start a new one without waiting to be told.
                while self._bus.stats["reconnects"] == reconnects:
                    try:
                        message = await subscription.next_msg(timeout=1)
                    except TimeoutError:
                        continue
                    if (position := message.metadata.sequence.stream) > after:
                        after = position
                        yield self._seen(_decode(message.data, position))
            finally:
                with suppress(errors.Error):
                    await subscription.unsubscribe()

    async def history(self, after: int = 0, kind: str = "*") -> AsyncGenerator[Event]:
        """Yield the events past position `after` that the log holds now."""
        newest = await self.last(kind)
        if newest and newest.position > after:
            async with aclosing(self.follow(after, kind)) as events:
                async for event in events:
                    yield event
                    if event.position >= newest.position:
                        return

    async def extent(self) -> Extent:
        with _unless_away():
            state = (await self._jetstream.stream_info(self.stream)).state
        return Extent(state.first_seq, state.last_seq, state.bytes / MAX_LOG_BYTES)

    async def trim(self, *, before: int) -> None:
        with _unless_away():
            await self._jetstream.purge_stream(self.stream, seq=before)

    def _published(self, event: Event) -> Event:
        kind = event.WhichOneof("kind")
        metrics.EVENTS.labels(kind).inc()
        if structlog.is_configured():  # A command's output is its result.
            logger.info("event", kind=kind, position=event.position, trace=event.trace)
        return self._seen(event)

    def _seen(self, event: Event) -> Event:
        if event.position > self._newest.position:
            self._newest = event
        return event

    async def _read(self, *, seq: int | None = None, subject: str | None = None) -> Event | None:
        while True:
            try:
                entry = await self._jetstream.get_msg(self.stream, seq=seq, subject=subject)
            except NotFoundError:
                return None
            except (*_OUTAGE, ServiceUnavailableError):
                await asyncio.sleep(0.1)
            else:
                return _decode(entry.data or b"", entry.seq or 0)


@contextmanager
def _unless_away() -> Iterator[None]:
    try:
        yield
    except (*_OUTAGE, ServiceUnavailableError) as error:
        raise Unavailable("NATS does not answer") from error


def _decode(payload: bytes, position: int) -> Event:
    try:
        event = Event.FromString(payload)
    except DecodeError:
        event = Event()
    event.position = position
    return event
