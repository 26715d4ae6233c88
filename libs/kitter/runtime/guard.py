"""The server's side of every call: admit the caller, count the call, and turn kitter's errors into statuses."""

import asyncio
import hmac
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Collection
from contextlib import asynccontextmanager
from dataclasses import dataclass
from typing import Any

import grpc
import structlog
from grpc import StatusCode

from kitter.access.identity import Identity, Visitor
from kitter.access.people import read_people
from kitter.access.profile import fingerprint
from kitter.access.rights import callers_of, may_call, who_may
from kitter.errors import KitterError
from kitter.home import Home
from kitter.runtime import metrics, trace
from kitter.runtime.calls import (
    CELL_HEADER,
    LONGEST_CALL_S,
    SECRET_HEADER,
    STATUS_OF_ERROR,
    TRACE_HEADER,
    VISITOR_HEADER,
    bearer,
)

Context = grpc.aio.ServicerContext[Any, Any]
Admission = Callable[[str, Context], str]
"""Takes the method and its call. Returns the caller's name, or raises Denied."""

_OPEN_TO_ALL = "/grpc.health.v1.Health/"

logger = structlog.get_logger()


@dataclass
class Denied(Exception):
    code: StatusCode
    message: str


def by_secret(secret: str, cell_id: str) -> Admission:
    """On loopback, whoever can read the data folder may do everything."""

    def admit(method: str, context: Context) -> str:
        headers = dict(context.invocation_metadata() or ())
        if not hmac.compare_digest(str(headers.get(SECRET_HEADER, "")).encode(), bearer(secret).encode()):
            advice = f"send the cell's secret, the file 'secret' in its data folder, as '{SECRET_HEADER}: Bearer …'"
            raise Denied(StatusCode.UNAUTHENTICATED, advice)
        if headers.get(CELL_HEADER, cell_id) != cell_id:
            raise Denied(StatusCode.PERMISSION_DENIED, f"this service belongs to the cell {cell_id!r}")
        return "local" + _visitor_behind(method, context)

    return admit


def by_certificate(home: Home, cell_id: str, guest_cells: Collection[str]) -> Admission:
    """TLS has checked the signature. The services of `guest_cells` are let in too; their people are not."""

    def admit(method: str, context: Context) -> str:
        peer: Any = context.auth_context()
        caller = Identity.named(peer.get("x509_subject_alternative_name", [b""])[0].decode())
        if caller.cell != cell_id and (caller.person or caller.cell not in guest_cells):
            raise Denied(StatusCode.PERMISSION_DENIED, f"this service belongs to the cell {cell_id!r}")
        if caller.person:
            listed = read_people(home).people.get(caller.person)
            if listed is None or listed.fingerprint != fingerprint(peer["x509_pem_cert"][0]):
                raise Denied(StatusCode.UNAUTHENTICATED, f"this profile of {caller.person!r} was revoked or replaced")
        if caller.role not in (allowed := callers_of(method)):
            name = method.rpartition("/")[2]
            raise Denied(StatusCode.PERMISSION_DENIED, f"{name} is for {', '.join(allowed)}; not for {caller.role}")
        return caller.name + _visitor_behind(method, context)

    return admit


def _visitor_behind(method: str, context: Context) -> str:
    """Any caller may name a visitor, since that can only take rights away."""
    header = dict(context.invocation_metadata() or ()).get(VISITOR_HEADER)
    if header is None:
        return ""
    visitor = Visitor.from_header(str(header))
    if not may_call(method, visitor.roles):
        raise Denied(StatusCode.PERMISSION_DENIED, who_may(method))
    return f" for {visitor.name or 'the station'}"


class Guard(grpc.aio.ServerInterceptor):
    def __init__(self, admit: Admission) -> None:
        self._admit = admit

    async def intercept_service(
        self, continuation: Callable[[grpc.HandlerCallDetails], Awaitable[Any]], details: grpc.HandlerCallDetails
    ) -> Any:
        handler, method = await continuation(details), details.method
        if handler is None or method.startswith(_OPEN_TO_ALL):
            return handler
        ends = (handler.request_streaming, handler.response_streaming)
        shape = "_".join("stream" if streams else "unary" for streams in ends)
        serve = getattr(handler, shape)

        async def answer(request: object, context: Context) -> object:
            async with self._guarded(method, context), asyncio.timeout(LONGEST_CALL_S):
                return await serve(request, context)

        async def stream(request: object, context: Context) -> AsyncIterator[object]:
            async with self._guarded(method, context):
                async for response in serve(request, context):
                    self._admit(method, context)  # So that revoking a person also ends their open streams.
                    yield response

        return handler._replace(**{shape: stream if handler.response_streaming else answer})

    @asynccontextmanager
    async def _guarded(self, method: str, context: Context) -> AsyncIterator[None]:
        name, started_s, caller = method.rpartition("/")[2], time.monotonic(), ""
        code, message = StatusCode.UNKNOWN, ""
        trace.adopt(str(dict(context.invocation_metadata() or ()).get(TRACE_HEADER, "")))
        try:
            caller = self._admit(method, context)
            yield
            code = StatusCode.OK
        except Denied as denial:
            code, message = denial.code, denial.message
        except KitterError as error:
            code = next(code for kind, code in STATUS_OF_ERROR.items() if isinstance(error, kind))
            message = str(error)[:2000]  # A longer status overruns the client's limit on headers.
        except (asyncio.CancelledError, GeneratorExit):
            code = StatusCode.CANCELLED
            raise
        finally:
            metrics.CALLS.labels(name, code.name).inc()
            metrics.CALL_SECONDS.labels(name).observe(time.monotonic() - started_s)
            if not (caller and name.startswith(("Get", "Watch"))):  # Screens ask those many times a second.
                logger.info("call", method=name, caller=caller, status=code.name)
        if code != StatusCode.OK:
            await context.abort(code, message)
