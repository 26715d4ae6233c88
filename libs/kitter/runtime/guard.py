"""The server's side of every call: check the caller's secret and cell, and turn kitter's errors into statuses."""

import hmac
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from typing import Any

import grpc

from kitter.errors import KitterError
from kitter.runtime.calls import CELL_HEADER, SECRET_HEADER, STATUS_OF_ERROR, bearer

_OPEN_TO_ALL = "/grpc.health.v1.Health/"


class Guard(grpc.aio.ServerInterceptor):
    def __init__(self, secret: str, cell_id: str) -> None:
        self._bearer = bearer(secret).encode()
        self._cell_id = cell_id

    async def intercept_service(
        self, continuation: Callable[[grpc.HandlerCallDetails], Awaitable[Any]], details: grpc.HandlerCallDetails
    ) -> Any:
        handler = await continuation(details)
        if details.method.startswith(_OPEN_TO_ALL):
            return handler
        headers = dict(details.invocation_metadata or ())
        if not hmac.compare_digest(str(headers.get(SECRET_HEADER, "")).encode(), self._bearer):
            message = (
                f"send the cell's secret, from the file 'secret' in its data folder, as '{SECRET_HEADER}: Bearer …'"
            )
            return _refusal(grpc.StatusCode.UNAUTHENTICATED, message)
        if headers.get(CELL_HEADER, self._cell_id) != self._cell_id:
            return _refusal(grpc.StatusCode.PERMISSION_DENIED, f"this service belongs to the cell {self._cell_id!r}")
        return _with_statuses(handler) if handler else None


def _refusal(code: grpc.StatusCode, message: str) -> Any:
    async def refuse(_: object, context: grpc.aio.ServicerContext[Any, Any]) -> None:
        await context.abort(code, message)

    return grpc.stream_stream_rpc_method_handler(refuse)


@asynccontextmanager
async def _statuses(context: grpc.aio.ServicerContext[Any, Any]) -> AsyncIterator[None]:
    try:
        yield
    except KitterError as error:
        code = next(code for kind, code in STATUS_OF_ERROR.items() if isinstance(error, kind))
        await context.abort(code, str(error)[:2000])  # A longer status overruns the client's limit on headers.


def _with_statuses(handler: Any) -> Any:
    async def answer(request: object, context: grpc.aio.ServicerContext[Any, Any]) -> object:
        async with _statuses(context):
            return await handler.unary_unary(request, context)

    async def stream(request: object, context: grpc.aio.ServicerContext[Any, Any]) -> AsyncIterator[object]:
        async with _statuses(context):
            async for response in handler.unary_stream(request, context):
                yield response

    if handler.unary_unary:
        return handler._replace(unary_unary=answer)
    return handler._replace(unary_stream=stream) if handler.unary_stream else handler
