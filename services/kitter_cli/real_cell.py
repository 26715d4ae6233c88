"""Run a cell on its real devices, with its robot or without."""

import asyncio
from collections.abc import Callable
from functools import partial
from pathlib import Path

from kitter.access.identity import SERVICES
from kitter.cell.file import Cell, read_cell, require_commissioned
from kitter.cell.robot import NO_ROBOT
from kitter.cell.setup.present import UNDECIDED
from kitter.errors import BadInput, needing_extra
from kitter.home import Kind
from kitter.launch.launcher import launch
from kitter.runtime.service import Runtime
from kitter.settings import Settings
from kitter.v1.console_pb2 import GetLinkRequest
from kitter.v1.events_pb2 import Event
from kitter_cli.cells import stop_request, write_cell
from kitter_cli.output import tell


def checked_cell(path: Path, *, with_robot: bool) -> Cell:
    cell = read_cell(path)
    if not with_robot:
        return cell.model_copy(update={"robot": NO_ROBOT})
    check_robot(cell, path)
    return cell


def check_robot(cell: Cell, path: Path, *, simulated: bool = False) -> None:
    if not (simulated or cell.simulated):
        require_commissioned(cell, path)
    with needing_extra("motion"):
        from kitter.robot.rehearsal import surveyed_planner
    surveyed_planner(cell, path)


async def run_cell(
    settings: Settings, cell: Cell, ready: Callable[[str], None], heard: Callable[[Event], None]
) -> None:
    """Until a signal. `ready` gets the console's address, and `heard` each new event."""
    if settings.clock_rate != 1 and not cell.simulated:
        raise BadInput("real devices keep real time; unset KITTER_CLOCK_RATE")
    kind: Kind = "simulated" if cell.simulated else "real"
    async with launch(settings, SERVICES, kind, partial(write_cell, cell=cell)) as runtime:
        url, stopped = (await runtime.client.console.GetLink(GetLinkRequest())).url, stop_request()
        ready(url)
        if runtime.setup.undecided:
            tell(UNDECIDED)
        listening = asyncio.create_task(_listen(runtime, heard))
        try:
            await stopped.wait()
        finally:
            listening.cancel()


async def _listen(runtime: Runtime, heard: Callable[[Event], None]) -> None:
    async for event in runtime.log.follow(runtime.log.end_at_start):
        heard(event)
