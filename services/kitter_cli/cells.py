"""What the commands that start or reach a cell share."""

import asyncio
import signal
import tempfile
from collections.abc import Callable, Coroutine, Iterator
from contextlib import aclosing, contextmanager
from pathlib import Path
from typing import TypeVar

import typer

from kitter.cell.file import Cell
from kitter.client import Client
from kitter.errors import BadInput, needing_extra
from kitter.files.documents import to_yaml
from kitter.files.text import replacing
from kitter.home import Home, Kind
from kitter.launch.launcher import launch
from kitter.launch.running import find_running
from kitter.recordings.selection import Selection
from kitter.runtime.channels import stream_errors
from kitter.runtime.service import Runtime
from kitter.settings import Settings, read_settings

Result = TypeVar("Result")

_ENDINGS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


def run_to_end(work: Coroutine[object, object, Result]) -> Result:
    """Ctrl-C and SIGTERM alike unwind `work`, so that it stops what it started."""

    async def main() -> Result:
        task = asyncio.current_task()
        assert task is not None
        for ending in _ENDINGS:
            asyncio.get_running_loop().add_signal_handler(ending, lambda: task.cancelling() or task.cancel())
        return await work

    try:
        return asyncio.run(main())
    except asyncio.CancelledError:
        raise typer.Exit(130) from None


def stop_request() -> asyncio.Event:
    """From here on, Ctrl-C is the ordinary way to end: it sets this event, and unwinds nothing."""
    stopped = asyncio.Event()
    for ending in _ENDINGS:
        asyncio.get_running_loop().add_signal_handler(ending, stopped.set)
    return stopped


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


def with_archive(work: Callable[[Client], Result], *also: str) -> Result:
    """Do `work` on the running cell. If none runs, start only the archive service and those in `also`."""
    settings = read_settings()
    home = Home(settings.home)

    def connected() -> Result:
        with Client.local() as cell, stream_errors("archive"):
            return work(cell)

    async def launched() -> Result:
        setups = sorted(home.setups.absolute().glob("*.yaml"))
        as_last_run = settings.model_copy(update={"cell_file": setups[-1] if setups else None})
        async with launch(as_last_run, ("archive", *also), _kind_of(home)):
            return await asyncio.to_thread(connected)

    return connected() if settings.profile or find_running(home) else run_to_end(launched())


def _kind_of(home: Home) -> Kind:
    if kind := home.kind():
        return kind
    raise BadInput(f"no cell has run from {home.path}; set KITTER_HOME to a cell's data folder")


async def export_log(runtime: Runtime, path: Path, selection: Selection, after: int = 0) -> int:
    """Returns the number of events. Writes nothing if there are none."""
    with needing_extra("recordings"):
        from kitter.recordings.export import write_recording

    with replacing(path) as file:
        async with aclosing(runtime.log.history(after)) as history:
            return await write_recording(file, history, selection, runtime.home)
