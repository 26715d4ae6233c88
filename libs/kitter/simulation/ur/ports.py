"""The controller's four ports on one host: RTDE, the dashboard, scripts and the gripper."""

import asyncio
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from functools import partial

from kitter.errors import Unavailable
from kitter.robot.gripper import PORT as GRIPPER_PORT
from kitter.simulation.ur.controller import Controller, Program
from kitter.simulation.ur.rtde import VERSION, Connection

Handler = Callable[[asyncio.StreamReader, asyncio.StreamWriter], Awaitable[None]]

_WATCHDOG_TICK_S = 0.05


@asynccontextmanager
async def serving(controller: Controller, host: str) -> AsyncIterator[None]:
    """Listen on `host`. Leaving switches the controller off: its program ends and every connection drops."""
    owners: dict[str, Connection] = {}
    handlers: dict[int, Handler] = {
        29999: partial(_dashboard, controller),
        30003: partial(_scripts, controller),
        30004: lambda reader, writer: Connection(controller, owners, writer).serve(reader),
        GRIPPER_PORT: partial(_gripper, controller),
    }
    async with AsyncExitStack() as stack:
        stack.callback(controller.stop_program)
        stack.callback(asyncio.create_task(_keep_time(controller)).cancel)
        for port, handler in handlers.items():
            await stack.enter_async_context(_listening(host, port, handler))
        yield


@asynccontextmanager
async def _listening(host: str, port: int, handler: Handler) -> AsyncIterator[None]:
    clients: set[asyncio.StreamWriter] = set()

    async def serve(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        clients.add(writer)
        try:
            with suppress(ConnectionError, asyncio.IncompleteReadError, asyncio.CancelledError):
                await handler(reader, writer)
        finally:
            clients.remove(writer)
            writer.close()

    try:
        server = await asyncio.start_server(serve, host, port)
    except OSError as error:
        raise Unavailable(f"the simulated robot cannot listen on {host}:{port}: {error.strerror}") from error
    try:
        yield
    finally:
        server.close()
        for writer in clients:
            writer.transport.abort()


async def _keep_time(controller: Controller) -> None:
    while True:
        before_s = time.monotonic()
        await asyncio.sleep(_WATCHDOG_TICK_S)
        # While this process stalls, the client's kicks wait unread. That is not the client's silence.
        controller.pass_real_time(min(time.monotonic() - before_s, 2 * _WATCHDOG_TICK_S))


async def _scripts(controller: Controller, reader: asyncio.StreamReader, _: asyncio.StreamWriter) -> None:
    """Any script is taken for ur_rtde's, and plays once its outermost function has ended."""
    async for line in reader:
        if line.rstrip() == b"end":
            controller.play_script()


async def _gripper(controller: Controller, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
    async for line in reader:
        writer.write(controller.gripper.answer(line.decode(errors="replace"), controller.time_s).encode())


async def _dashboard(controller: Controller, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
    writer.write(b"Connected: Universal Robots Dashboard Server\n")
    async for line in reader:
        writer.write(f"{_dashboard_answer(controller, line.decode(errors='replace').strip())}\n".encode())


def _dashboard_answer(controller: Controller, request: str) -> str:
    match request:
        case "stop":
            controller.stop_program()
            return "Stopped"
        case "pause":
            controller.pause_program()
            return "Pausing program"
        case "unlock protective stop":
            controller.unlock()
            return "Protective stop releasing"
        case "running":
            return f"Program running: {str(controller.program == Program.PLAYING).lower()}"
        case "robotmode":
            return "Robotmode: RUNNING"
        case "PolyscopeVersion":
            return f"URSoftware {'.'.join(map(str, VERSION))}"
    return f"could not understand: '{request}'"
