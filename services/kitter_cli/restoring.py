"""Put a backup into an empty data folder, its log into NATS, and its graph into the store."""

import shutil
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import BinaryIO

from kitter import backups
from kitter.errors import BadInput, Refused
from kitter.home import Home, Kind
from kitter.knowledge.backup import read_backup, restore
from kitter.knowledge.opening import open_store
from kitter.launch.launcher import launch
from kitter.runtime.service import Runtime
from kitter.runtime.snapshots import restore_stream
from kitter.settings import Settings

_MADE_BY_ANY_START = {
    "run",
    "log",
    "home.json",
    "secret",
    "metrics-token",
    "people.json",
    "lost+found",
    "graph.sqlite.lock",
}


async def restore_cell(settings: Settings, file: BinaryIO) -> int:
    """Returns the number of events. Nothing that a cell has recorded is ever overwritten."""
    home = Home(settings.home)
    home.create()
    if used := sorted({path.name for path in home.path.iterdir()} - _MADE_BY_ANY_START):
        raise Refused(f"{home.path} is not empty, since it holds {used[0]}; set KITTER_HOME to a new folder")
    with TemporaryDirectory(dir=home.run) as name:
        staged = Path(name)
        manifest = backups.unpack(file, staged)
        if manifest.cell_id != settings.cell_id:
            raise BadInput(f"the backup is of the cell {manifest.cell_id!r}; set KITTER_CELL_ID to that")
        graph = read_backup(staged / backups.GRAPH)
        async with _reach_nats(settings, manifest.cell_kind) as runtime:
            if await runtime.log.last():
                raise Refused(f"the log of the cell {settings.cell_id!r} is not empty, and a restore never overwrites")
            with open_store(settings) as store:
                restore(store, graph)
            with (staged / backups.LOG).open("rb") as log:
                await restore_stream(runtime.bus, manifest.log, log)
            for path in (staged / backups.HOME).iterdir():
                shutil.move(path, home.path / path.name)
    return int(manifest.log["state"]["messages"])


@asynccontextmanager
async def _reach_nats(settings: Settings, kind: Kind) -> AsyncIterator[Runtime]:
    """A deployment's own server, or else one started for the purpose."""
    if settings.profile is None:
        async with launch(settings, (), kind) as runtime:
            yield runtime
        return
    Home(settings.home).claim(kind)
    runtime = await Runtime.connect("command", settings)
    try:
        yield runtime
    finally:
        await runtime.close()
