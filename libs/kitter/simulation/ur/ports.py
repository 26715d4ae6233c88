"""The controller's four ports on one host: RTDE, the dashboard, scripts and the gripper."""

import asyncio
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import ExitStack, asynccontextmanager, suppress
from functools import partial

from kitter.errors import Unavailable
from kitter.robot.control import dashboard, gripper
from kitter.simulation.ur.controller import Controller, Mode, Program, Safety
from kitter.simulation.ur.rtde import Cable, Connection

Handler = Callable[[asyncio.StreamReader, asyncio.StreamWriter], Awaitable[None]]

_WATCHDOG_TICK_S = 0.05


@asynccontextmanager
async def serving(controller: Controller, host: str) -> AsyncIterator[Cable]:
    """Listen on `host`. Leaving ends the controller's program and drops every connection."""
    cable = Cable()
    handlers: dict[int, Handler] = {
        dashboard.PORT: partial(_dashboard, controller, cable),
        30003: partial(_scripts, controller, cable),
        30004: lambda reader, writer: Connection(controller, cable, writer).serve(reader),
        gripper.PORT: partial(_gripper, controller, cable),
    }

    async def serve(handler: Handler, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        cable.clients.add(writer)
        try:
            with suppress(ConnectionError, asyncio.IncompleteReadError, asyncio.CancelledError):
                await handler(reader, writer)
        finally:
            cable.clients.remove(writer)
            writer.close()

    with ExitStack() as stack:
        stack.callback(controller.stop_program)
        stack.callback(cable.drop_connections)
        stack.callback(asyncio.create_task(_keep_time(controller)).cancel)
        for port, handler in handlers.items():
            try:
                stack.callback((await asyncio.start_server(partial(serve, handler), host, port)).close)
            except OSError as error:
                raise Unavailable(f"the simulated robot cannot listen on {host}:{port}: {error.strerror}") from error
        yield cable


async def _keep_time(controller: Controller) -> None:
    while True:
        before_s = time.monotonic()
        await asyncio.sleep(_WATCHDOG_TICK_S)
        # While this process stalls, the client's kicks wait unread. That is not the client's silence.
        controller.pass_real_time(min(time.monotonic() - before_s, 2 * _WATCHDOG_TICK_S))


async def _lines(cable: Cable, reader: asyncio.StreamReader) -> AsyncIterator[str]:
    async for line in reader:
        if not cable.cut:
            yield line.decode(errors="replace").rstrip()


async def _scripts(controller: Controller, cable: Cable, reader: asyncio.StreamReader, _: asyncio.StreamWriter) -> None:
    """Any script is taken for ur_rtde's, and plays once its outermost function has ended."""
    async for line in _lines(cable, reader):
        if line == "end":
            controller.play_script()


async def _gripper(
    controller: Controller, cable: Cable, reader: asyncio.StreamReader, writer: asyncio.StreamWriter
) -> None:
    async for line in _lines(cable, reader):
        writer.write(controller.gripper.answer(line, controller.time_s).encode())


async def _dashboard(
    controller: Controller, cable: Cable, reader: asyncio.StreamReader, writer: asyncio.StreamWriter
) -> None:
    writer.write(b"Connected: Universal Robots Dashboard Server\n")
    async for line in _lines(cable, reader):
        writer.write(f"{_dashboard_answer(controller, line)}\n".encode())


def _dashboard_answer(controller: Controller, request: str) -> str:
    facts = {
        "running": f"Program running: {str(controller.program == Program.PLAYING).lower()}",
        "robotmode": f"Robotmode: {Mode(controller.mode).name}",
        "safetymode": f"Safetymode: {Safety(controller.safety).name}",
        "PolyscopeVersion": f"URSoftware {'.'.join(map(str, controller.version))} ({dashboard.EMULATED})",
        "get robot model": "UR5",
        "get serial number": controller.serial,
    }
    if controller.e_series:
        facts["is in remote control"] = str(controller.remote).lower()
    commands = {
        "stop": (controller.stop_program, "Stopped"),
        "pause": (controller.pause_program, "Pausing program"),
        "play": (controller.continue_program, "Starting program"),
        "unlock protective stop": (controller.unlock, "Protective stop releasing"),
        "brake release": (controller.power_on, "Brake releasing"),
    }
    if request not in commands:
        return facts.get(request, f"could not understand: '{request}'")
    if not controller.remote:
        return "Command is not allowed in local mode"
    command, answer = commands[request]
    command()
    return answer
