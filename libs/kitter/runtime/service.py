"""Run one service: connect it, serve its gRPC API with health and reflection, and stop it on a signal."""

import asyncio
import signal
import sys
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import cached_property
from typing import NoReturn, TypeVar

import grpc
import structlog
from grpc_health.v1 import health, health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha import reflection

from kitter.cell.file import Cell, read_cell
from kitter.client import AsyncClient
from kitter.errors import BadInput, KitterError, Unavailable
from kitter.home import Home
from kitter.runtime.bus import Bus, connect
from kitter.runtime.clock import Clock
from kitter.runtime.guard import Guard
from kitter.runtime.live import LiveSubjects
from kitter.runtime.log import EventLog
from kitter.settings import Settings, read_settings

Servicer = TypeVar("Servicer")

logger = structlog.get_logger()


class Runtime:
    """All that a service may touch beside its own logic."""

    def __init__(self, name: str, settings: Settings, bus: Bus) -> None:
        self.name = name
        self.settings = settings
        self.home = Home(settings.home)
        self.clock = Clock(settings.clock_rate)
        self.log = EventLog(bus, settings.cell_id, name, self.clock)
        self.live = LiveSubjects(bus, settings.cell_id)
        self.client = AsyncClient(settings.addresses, self.home.secret(), settings.cell_id)
        self._bus = bus

    @classmethod
    async def connect(cls, name: str, settings: Settings) -> "Runtime":
        address = settings.address_of("nats")
        runtime = cls(name, settings, await connect(address, Home(settings.home).secret(), name))
        await runtime.log.create()
        return runtime

    async def close(self) -> None:
        await self.client.close()
        with suppress(OSError):  # The server may be gone already.
            await self._bus.close()

    @cached_property
    def cell(self) -> Cell:
        if self.settings.cell_file is None:
            raise BadInput(f"{self.name} needs the cell file; set KITTER_CELL_FILE")
        return read_cell(self.settings.cell_file)

    async def serve(
        self,
        add_to_server: Callable[[Servicer, grpc.aio.Server], None],
        servicer: Servicer,
        *,
        ready: Callable[[], bool] = lambda: True,
    ) -> NoReturn:
        """Answer calls until cancelled. The service is healthy while NATS is connected and `ready()` holds."""
        guard = Guard(self.home.secret(), self.settings.cell_id)
        server = grpc.aio.server(interceptors=[guard], options=[("grpc.so_reuseport", 0)])
        add_to_server(servicer, server)
        checks = health.aio.HealthServicer()  # type: ignore[attr-defined, unused-ignore]
        health_pb2_grpc.add_HealthServicer_to_server(checks, server)  # type: ignore[no-untyped-call, unused-ignore]
        api = f"kitter.v1.{self.name.capitalize()}Service"
        reflection.enable_server_reflection([api, health.SERVICE_NAME, reflection.SERVICE_NAME], server)
        address = self.settings.address_of(self.name)
        try:
            server.add_insecure_port(address)
        except RuntimeError as error:
            raise Unavailable(f"{self.name} cannot listen on {address}") from error

        async def report_health() -> None:
            statuses = health_pb2.HealthCheckResponse
            status = statuses.SERVING if self._bus.is_connected and ready() else statuses.NOT_SERVING
            for name in ("", api):
                await checks.set(name, status)

        await report_health()
        await server.start()
        logger.info("listening", address=address)
        try:
            while True:
                await asyncio.sleep(0.25)
                await report_health()
        finally:
            await server.stop(grace=0.2)


def run(name: str, main: Callable[[Runtime], Awaitable[object]]) -> None:
    """Be the process of the service `name`. An error that `main` does not handle ends it, for a clean restart."""
    structlog.configure(
        processors=[
            structlog.contextvars.merge_contextvars,
            structlog.processors.add_log_level,
            structlog.processors.TimeStamper(fmt="iso"),
            structlog.processors.format_exc_info,
            structlog.processors.JSONRenderer(),
        ],
        logger_factory=structlog.PrintLoggerFactory(sys.stderr),
    )
    structlog.contextvars.bind_contextvars(service=name)
    try:
        asyncio.run(_until_signalled(name, main))
    except* KitterError as errors:
        cause = errors.exceptions[0]
        logger.error(str(cause))
        sys.exit(2 if isinstance(cause, BadInput) else 1)


async def _until_signalled(name: str, main: Callable[[Runtime], Awaitable[object]]) -> None:
    task = asyncio.current_task()
    assert task is not None
    for ending in (signal.SIGINT, signal.SIGTERM):
        asyncio.get_running_loop().add_signal_handler(ending, task.cancel)
    with suppress(asyncio.CancelledError):
        runtime = await Runtime.connect(name, read_settings())
        try:
            await main(runtime)
        finally:
            await runtime.close()
