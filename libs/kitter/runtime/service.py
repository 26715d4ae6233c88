"""Run one service: connect it, serve its gRPC API with health and reflection, and stop it on a signal."""

import asyncio
import logging
import signal
import sys
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import cached_property
from typing import NoReturn, TypeVar

import grpc
import structlog
from grpc_health.v1.health import SERVICE_NAME as HEALTH_API
from grpc_reflection.v1alpha import reflection

from kitter.access.profile import Profile, read_profile
from kitter.cell.file import Cell
from kitter.cell.setup.present import Setup, read_setup
from kitter.client import AsyncClient
from kitter.errors import BadInput, KitterError, Unavailable
from kitter.home import Home
from kitter.runtime import metrics
from kitter.runtime.bus import Bus, connect
from kitter.runtime.clock import Clock
from kitter.runtime.guard import Guard, by_certificate, by_secret
from kitter.runtime.health import Health
from kitter.runtime.listeners import grpc_server, listen_address, monitoring
from kitter.runtime.live import LiveSubjects
from kitter.runtime.log import EventLog
from kitter.settings import Settings, read_settings

Servicer = TypeVar("Servicer")

_REPORT_EVERY_S = 0.25

logger = structlog.get_logger()


class Runtime:
    """All that a service may touch beside its own logic."""

    def __init__(self, name: str, settings: Settings, bus: Bus, health: Health) -> None:
        self.name = name
        self.settings = settings
        self.home = Home(settings.home)
        self.health = health
        self.profile = _profile_of(settings)
        self.clock = Clock(settings.clock_rate)
        self.log = EventLog(bus, settings.cell_id, name, self.clock)
        self.live = LiveSubjects(bus, settings.cell_id)
        self.client = AsyncClient(settings.addresses, self.profile or self.home.secret(), settings.cell_id)
        self.bus = bus

    @classmethod
    async def connect(cls, name: str, settings: Settings, health: Health | None = None) -> "Runtime":
        credentials = _profile_of(settings) or Home(settings.home).secret()
        bus = await connect(settings.address_of("nats"), credentials, name)
        runtime = cls(name, settings, bus, health or Health(_api_of(name)))
        await runtime.log.create()
        return runtime

    async def close(self) -> None:
        await self.client.close()
        with suppress(OSError):  # The server may be gone already.
            await self.bus.close()

    @cached_property
    def setup(self) -> Setup:
        if self.settings.cell_file is None:
            raise BadInput(f"{self.name} needs the cell file; set KITTER_CELL_FILE")
        return read_setup(self.home, self.settings.cell_file)

    @property
    def cell(self) -> Cell:
        return self.setup.cell

    async def log_of(self, cell_id: str) -> EventLog:
        """The log of a cell that shares this one's NATS."""
        log = EventLog(self.bus, cell_id, self.name, self.clock)
        await log.create()
        return log

    async def serve(
        self,
        add_to_server: Callable[[Servicer, grpc.aio.Server], None],
        servicer: Servicer,
        *,
        ready: Callable[[], bool] = lambda: True,
    ) -> NoReturn:
        """Answer calls until cancelled. The service is healthy while it can log events and `ready()` holds."""
        cell_id, address = self.settings.cell_id, listen_address(self.settings, self.name)
        if self.profile:
            admit = by_certificate(self.home, cell_id, self.settings.guest_cells if self.name == "graph" else ())
        else:
            admit = by_secret(self.home.secret(), cell_id)
        server = grpc_server(address, self.profile, [Guard(admit)])
        add_to_server(servicer, server)
        self.health.add_to(server)
        reflection.enable_server_reflection([*_apis_of(self.name), HEALTH_API, reflection.SERVICE_NAME], server)
        self.health.ready = lambda: self.bus.is_connected and not self.log.is_refusing and ready()
        await self.health.report()
        await server.start()
        logger.info("listening", address=address)
        try:
            while not self.bus.is_closed:  # After some errors of the server, the client never reconnects.
                await self.health.report()
                await asyncio.sleep(_REPORT_EVERY_S)
            raise Unavailable(f"NATS has ended the connection: {self.bus.last_error}")
        finally:
            self.health.ready = lambda: False
            await server.stop(grace=0.2)


class _Output(structlog.PrintLogger):
    def msg(self, message: str) -> None:
        with suppress(OSError):  # A full disk may cost a line, and must not end the service.
            super().msg(message)

    debug = info = warning = error = critical = exception = msg


class _LibraryLines(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        logger.log(record.levelno, record.getMessage(), library=record.name, exc_info=record.exc_info)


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
        logger_factory=lambda *_: _Output(sys.stderr),
    )
    structlog.contextvars.bind_contextvars(service=name)
    logging.basicConfig(handlers=[_LibraryLines()])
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
    settings, health = read_settings(), Health(_api_of(name))
    if settings.cell_kind:
        Home(settings.home).claim(settings.cell_kind)
    if profile := _profile_of(settings):
        metrics.CERTIFICATE_EXPIRY.labels(profile.heading.name).set(profile.heading.expires.timestamp())
    await health.report()
    with suppress(asyncio.CancelledError):
        async with monitoring(name, settings, profile, health):
            runtime = await Runtime.connect(name, settings, health)
            try:
                await main(runtime)
            finally:
                await runtime.close()


def _profile_of(settings: Settings) -> Profile | None:
    return read_profile(settings.profile) if settings.profile else None


def _api_of(name: str) -> str:
    return f"kitter.v1.{name.capitalize()}Service"


def _apis_of(name: str) -> list[str]:
    return [_api_of(name), _api_of("setup")] if name == "state" else [_api_of(name)]
