"""The connection to NATS."""

import logging
import ssl
from typing import Any

import nats
import structlog
from nats.aio.client import Client as Bus

from kitter.access.identity import server_name
from kitter.access.profile import Profile
from kitter.access.subjects import inbox_of

__all__ = ["Bus", "connect"]

logger = structlog.get_logger()
# Python 3.11 says this of every connection that turned to TLS after it opened, as those to NATS do.
logging.getLogger("asyncio").addFilter(lambda record: "eof_received()" not in record.getMessage())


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
    return await nats.connect(
        f"nats://{address}",
        name=name,
        error_cb=report,
        max_reconnect_attempts=-1,
        reconnect_time_wait=0.1,  # type: ignore[arg-type, unused-ignore]
        ping_interval=5,
        **login,
    )
