"""Free addresses on loopback."""

import secrets
import socket
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def reserved_address() -> Iterator[str]:
    """A free `host:port` that the system gives to nobody else, not even while its listener restarts."""
    with socket.socket() as reservation:
        reservation.bind(("127.0.0.1", 0))
        # Bound but not listening, it lets in only a listener that asks for this very port.
        reservation.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        yield f"127.0.0.1:{reservation.getsockname()[1]}"


def own_loopback_host() -> str:
    """One of 16 million, for a simulated device whose ports are fixed. Never 127.0.0.1, which ur_rtde treats apart."""
    return "127." + ".".join(str(1 + secrets.randbelow(254)) for _ in range(3))
