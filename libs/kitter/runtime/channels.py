"""The client's side of every call: add the cell's headers and a deadline, and turn statuses into kitter's errors."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import grpc

from kitter.access.identity import server_name
from kitter.access.profile import Profile
from kitter.errors import KitterError, Unavailable
from kitter.runtime import trace
from kitter.runtime.calls import LONGEST_CALL_S, MAX_MESSAGE_BYTES, STATUS_OF_ERROR, TRACE_HEADER

DEADLINE_S = 10.0
"""For a call that gives no `timeout`. A stream gets `LONGEST_CALL_S`, and a watch none."""

_OPTIONS: list[tuple[str, Any]] = [
    ("grpc.enable_http_proxy", 0),
    ("grpc.enable_retries", 0),
    ("grpc.max_send_message_length", MAX_MESSAGE_BYTES),
    ("grpc.initial_reconnect_backoff_ms", 100),
    ("grpc.max_reconnect_backoff_ms", 300),
    # A link that falls silent is replaced within 7 s. TCP alone would take a quarter of an hour.
    ("grpc.keepalive_time_ms", 2000),
    ("grpc.keepalive_timeout_ms", 5000),
    ("grpc.http2.ping_timeout_ms", 5000),
    ("grpc.http2.max_pings_without_data", 0),
]
_ERROR_OF_STATUS = {code: kind for kind, code in STATUS_OF_ERROR.items()}


@dataclass(frozen=True)
class Caller:
    service: str
    headers: Sequence[tuple[str, str]]
    profile: Profile | None = None

    def stamp(self, details: Any, deadline_s: float | None) -> Any:
        headers = [(TRACE_HEADER, trace.current()), *(details.metadata or ()), *self.headers]
        if "/Watch" in str(details.method):
            deadline_s = None
        return details._replace(metadata=headers, timeout=deadline_s if details.timeout is None else details.timeout)

    def error_of(self, failure: Any) -> KitterError:
        if failure.code() in (grpc.StatusCode.UNAVAILABLE, grpc.StatusCode.DEADLINE_EXCEEDED):
            return Unavailable(f"the {self.service} service is not available: {failure.details()}")
        return _ERROR_OF_STATUS.get(failure.code(), KitterError)(failure.details())


@contextmanager
def stream_errors(service: str) -> Iterator[None]:
    """A stream raises gRPC's own errors. Within this, it raises kitter's."""
    try:
        yield
    except grpc.RpcError as failure:
        raise Caller(service, ()).error_of(failure) from None


def open_channel(address: str, caller: Caller) -> grpc.Channel:
    channel = (
        grpc.secure_channel(address, *_tls(caller)) if caller.profile else grpc.insecure_channel(address, _OPTIONS)
    )
    return grpc.intercept_channel(channel, _Calls(caller))


def open_async_channel(address: str, caller: Caller) -> grpc.aio.Channel:
    interceptors = [_AsyncCalls(caller), _AsyncUploads(caller), _AsyncStreams(caller)]
    if caller.profile:
        return grpc.aio.secure_channel(address, *_tls(caller), interceptors=interceptors)
    return grpc.aio.insecure_channel(address, _OPTIONS, interceptors=interceptors)


def _tls(caller: Caller) -> tuple[grpc.ChannelCredentials, list[tuple[str, Any]]]:
    assert caller.profile is not None
    credentials = grpc.ssl_channel_credentials(caller.profile.authority, caller.profile.key, caller.profile.certificate)
    return credentials, [*_OPTIONS, ("grpc.ssl_target_name_override", server_name(caller.service))]


@dataclass
class _Calls(grpc.UnaryUnaryClientInterceptor, grpc.UnaryStreamClientInterceptor, grpc.StreamUnaryClientInterceptor):
    caller: Caller

    def intercept_unary_unary(self, continuation: Any, details: Any, request: Any) -> Any:
        return self._ended(continuation(self.caller.stamp(details, DEADLINE_S), request))

    def intercept_stream_unary(self, continuation: Any, details: Any, requests: Any) -> Any:
        return self._ended(continuation(self.caller.stamp(details, LONGEST_CALL_S), requests))

    def intercept_unary_stream(self, continuation: Any, details: Any, request: Any) -> Any:
        return continuation(self.caller.stamp(details, LONGEST_CALL_S), request)

    def _ended(self, call: Any) -> Any:
        if isinstance(failure := call.exception(), grpc.RpcError):
            raise self.caller.error_of(failure) from None
        return call


@dataclass
class _AsyncCalls(grpc.aio.UnaryUnaryClientInterceptor):
    caller: Caller

    async def intercept_unary_unary(self, continuation: Any, details: Any, request: Any) -> Any:
        return await _ended(await continuation(self.caller.stamp(details, DEADLINE_S), request), self.caller)


@dataclass
class _AsyncUploads(grpc.aio.StreamUnaryClientInterceptor):
    caller: Caller

    async def intercept_stream_unary(self, continuation: Any, details: Any, requests: Any) -> Any:
        return await _ended(await continuation(self.caller.stamp(details, LONGEST_CALL_S), requests), self.caller)


async def _ended(call: Any, caller: Caller) -> Any:
    try:
        await call
    except grpc.aio.AioRpcError as failure:
        raise caller.error_of(failure) from None
    return call


@dataclass
class _AsyncStreams(grpc.aio.UnaryStreamClientInterceptor):
    caller: Caller

    async def intercept_unary_stream(self, continuation: Any, details: Any, request: Any) -> Any:
        return await continuation(self.caller.stamp(details, LONGEST_CALL_S), request)
