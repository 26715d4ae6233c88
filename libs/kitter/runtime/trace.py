"""The id that follows one request through calls, events and log lines."""

import re
import secrets

from structlog.contextvars import bind_contextvars, get_contextvars

_PLAIN = re.compile(r"[A-Za-z0-9_.-]{1,64}")


def adopt(offered: str) -> None:
    """For the rest of this task, work under the caller's id, or under a new one if theirs is no plain word."""
    bind_contextvars(trace=offered if _PLAIN.fullmatch(offered) else new())


def current() -> str:
    return str(get_contextvars().get("trace", ""))


def new() -> str:
    return secrets.token_hex(8)
