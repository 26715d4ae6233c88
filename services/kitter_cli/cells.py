"""What the commands that start or reach a cell share."""

import asyncio
import signal
import tempfile
from collections.abc import AsyncIterator, Coroutine, Iterator
from contextlib import aclosing, asynccontextmanager, contextmanager
from pathlib import Path
from typing import TypeVar

import typer

from kitter.cell.file import Cell
from kitter.errors import BadInput
from kitter.files.documents import to_yaml
from kitter.files.text import replacing
from kitter.home import Home
from kitter.launch.launcher import launch
from kitter.launch.running import find_running
from kitter.recordings.file import recording_to
from kitter.recordings.selection import Selection, select
from kitter.runtime.service import Runtime
from kitter.settings import Settings, read_settings

Result = TypeVar("Result")


def run_to_end(work: Coroutine[object, object, Result]) -> Result:
    """Ctrl-C and SIGTERM alike unwind `work`, so that it stops what it started."""

    async def main() -> Result:
        task = asyncio.current_task()
        assert task is not None
        for ending in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            asyncio.get_running_loop().add_signal_handler(ending, lambda: task.cancelling() or task.cancel())
        return await work

    try:
        return asyncio.run(main())
    except asyncio.CancelledError:
        raise typer.Exit(130) from None


@contextmanager
def scratch_settings() -> Iterator[Settings]:
    """The user's settings with a data folder of its own, which is then removed. It reaches no real cell's records."""
    with tempfile.TemporaryDirectory(prefix="kitter-") as folder:
        yield read_settings().model_copy(update={"home": Path(folder), "clock_rate": 1.0, "reactive": False})


def write_cell(settings: Settings, cell: Cell) -> Settings:
    home = Home(settings.home.absolute())
    with replacing(home.run / "cell.yaml") as file:
        file.write(to_yaml(cell).encode())
    return settings.model_copy(update={"cell_file": home.run / "cell.yaml"})


@asynccontextmanager
async def reach_log(settings: Settings) -> AsyncIterator[Runtime]:
    """The running cell's log, or with no cell running, the stored one through a server of its own."""
    home = Home(settings.home)
    if running := find_running(home):
        joined = settings.model_copy(update={"addresses": running.addresses, "cell_id": running.cell_id})
        runtime = await Runtime.connect("command", joined)
        try:
            yield runtime
        finally:
            await runtime.close()
    elif kind := home.kind():
        async with launch(settings, (), kind) as runtime:
            yield runtime
    else:
        raise BadInput(f"no cell has run from {home.path}; set KITTER_HOME to a cell's data folder")


async def export_log(runtime: Runtime, path: Path, selection: Selection, after: int = 0) -> int:
    """Returns the number of events. Writes nothing if there are none."""
    count = 0
    with recording_to(path) as append:
        async with aclosing(runtime.log.history(after)) as history:
            async for event in select(history, selection):
                append(event)
                count += 1
        if not count:
            raise BadInput(
                f"the log has no event {'of unit ' + repr(selection.serial) if selection.serial else 'there'}"
            )
    return count
