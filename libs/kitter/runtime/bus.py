"""The connection to NATS."""

import asyncio
import logging
import ssl
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

import structlog
from nats import errors
from nats.aio.client import Client
from nats.js.errors import NoStreamResponseError, ServiceUnavailableError

from kitter.access.identity import server_name
from kitter.access.profile import Profile
from kitter.access.subjects import inbox_of

OUTAGE = (
    *(TimeoutError, errors.NoRespondersError, errors.OutboundBufferLimitError),
    *(NoStreamResponseError, ServiceUnavailableError),
)
"""What a request raises while the server is away, cannot be reached, or cannot store."""
_PING_EVERY_S = 2
"""Two may go unanswered, so a link that has fallen silent is replaced within 6 s."""
_AGAIN_AFTER_S = 0.1

Answer = TypeVar("Answer")

logger = structlog.get_logger()
# Python 3.11 says this of every connection that turned to TLS after it opened, as those to NATS do.
logging.getLogger("asyncio").addFilter(lambda record: "eof_received()" not in record.getMessage())


class Bus(Client):
    async def _attempt_reconnect(self) -> None:
        # nats-py first waits for the old link to close in good order, which a silent one takes minutes to do.
        self._transport._bare_io_writer.transport.abort()  # type: ignore[union-attr]
        await super()._attempt_reconnect()


async def connect(address: str, credentials: Profile | str, name: str) -> Bus:
    """Wait for the server, and return a connection that never stops reconnecting. A string is the cell's secret."""
    last_error = ""

    async def report(error: Exception) -> None:
        nonlocal last_error
        if repr(error) != last_error:  # An outage repeats one error ten times a second.
            last_error = repr(error)
            logger.warning("NATS reported an error", error=last_error)

    login: dict[str, Any] = {"token": credentials}
    if isinstance(credentials, Profile):
        login = {
            "tls": credentials.tls_context(ssl.Purpose.SERVER_AUTH),
            "tls_hostname": server_name("nats"),
            "inbox_prefix": inbox_of(credentials.identity),
        }
    bus = Bus()
    await bus.connect(
        f"nats://{address}",
        name=name,
        error_cb=report,
        max_reconnect_attempts=-1,
        reconnect_time_wait=0.1,  # type: ignore[arg-type, unused-ignore]
        ping_interval=_PING_EVERY_S,
        **login,
    )
    return bus


@contextmanager
def heeding_cancellation() -> Iterator[None]:
    """On Python 3.11, nats-py loses a cancellation that comes together with a message, and its task would live on."""
    task = asyncio.current_task()
    assert task is not None
    before = task.cancelling()
    try:
        yield
    finally:
        if task.cancelling() > before:
            raise asyncio.CancelledError


async def patiently(bus: Bus, ask: Callable[[], Awaitable[Answer]]) -> Answer:
    """Ask until the server answers. Nothing is asked while it is away, which the client would store and send late."""
    said = ""
    while True:
        try:
            if not bus.is_reconnecting:
                with heeding_cancellation():
                    return await ask()
        except OUTAGE as error:
            if said != (said := str(error)) and structlog.is_configured():  # A command's output is its result.
                logger.warning("waiting for NATS", cause=said)
        await asyncio.sleep(_AGAIN_AFTER_S)
