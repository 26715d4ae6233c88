"""The connection to NATS."""

import nats
import structlog
from nats.aio.client import Client as Bus

__all__ = ["Bus", "connect"]

logger = structlog.get_logger()


async def connect(address: str, secret: str, name: str) -> Bus:
    """Wait for the server, and return a connection that never stops reconnecting."""
    last_error = ""

    async def report(error: Exception) -> None:
        nonlocal last_error
        if repr(error) != last_error:  # An outage repeats one error ten times a second.
            last_error = repr(error)
            logger.warning("NATS reported an error", error=last_error)

    return await nats.connect(
        f"nats://{address}",
        token=secret,
        name=name,
        error_cb=report,
        max_reconnect_attempts=-1,
        reconnect_time_wait=0.1,  # type: ignore[arg-type, unused-ignore]
        ping_interval=5,
    )
