"""A month's log: start-up, retention, backup, restore and replay. Run it as `python -m benchmarks.log`."""

import asyncio
import json
import os
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import typer

from benchmarks.long_log import repeated
from kitter.example import gearbox
from kitter.knowledge.briefings import HABIT_BUILDS
from kitter.launch.launcher import launch
from kitter.recordings.file import RecordingWriter, read_frames, read_recording
from kitter.runtime.service import Runtime
from kitter.settings import Settings
from kitter.simulation.layout import simulated_cell
from kitter.v1.events_pb2 import Event
from kitter.v1.graph_pb2 import GetLogPositionRequest, GetUnitRequest
from kitter.v1.state_pb2 import GetProgressRequest
from kitter_archive.retention import Retention
from kitter_cli.cells import write_cell

app = typer.Typer()


def note(name: str, figure: object) -> None:
    print(json.dumps({name: figure}), flush=True)


@contextmanager
def timed(name: str) -> Iterator[None]:
    started_s = time.monotonic()
    yield
    note(name, round(time.monotonic() - started_s, 2))


def kitter(home: Path, *arguments: object) -> dict:
    command = [str(Path(sys.executable).with_name("kitter")), *map(str, arguments), "--json"]
    return json.loads(
        subprocess.run(command, env=os.environ | {"KITTER_HOME": str(home)}, stdout=subprocess.PIPE).stdout
    )


@app.command()
def replay(recording: Path, events: int = 100_000) -> None:
    """Through the command, with its start: for a new cell, and for one with all the habits that it will ever have."""
    with TemporaryDirectory() as name:
        for earlier_builds in (0, HABIT_BUILDS):
            with (path := Path(name) / "run.mcap").open("wb") as file:
                writer = RecordingWriter(file)
                for event in repeated(read_recording(recording), events, earlier_builds):
                    writer.add_event(event)
                writer.finish()
            started_s = time.monotonic()
            result = kitter(Path(name), "replay", path)
            rate = round(result["events"] / (time.monotonic() - started_s))
            note(f"with_{earlier_builds}_earlier_builds", {"a_second": rate, "differences": len(result["differences"])})


@app.command()
def fill(recording: Path, home: Path, events: int = 1_000_000) -> None:
    """Make a new data folder with a month's log and graph. Its pictures are only counted."""
    log = read_recording(recording)
    scale = events / len(log)
    note("hours_of_building", round(scale * (log[-1].time_s - log[0].time_s) / 3600))
    cited = {frame for event in log for frame in event.step_completed.frame_sha256}
    sizes = {frame: len(jpeg) * scale / 1e9 for frame, jpeg in read_frames(recording)}
    note("frames_gb", {"all": round(sum(sizes.values()), 1), "cited": round(sum(map(sizes.get, cited)), 1)})
    asyncio.run(_fill(Settings(home=home), repeated(log, events, HABIT_BUILDS)))


@app.command()
def keep(home: Path) -> None:
    """Trim, start, export, back up and restore the folder that `fill` made."""
    with TemporaryDirectory() as name:
        asyncio.run(_keep(Settings(home=home), Path(name)))


async def _keep(first: Settings, folder: Path) -> None:
    second = Settings(home=folder / "restored")
    async with launch(first, ["graph"]) as runtime:
        note(
            "units", units := int((await runtime.log.last("unit_finished")).unit_finished.serial.removeprefix("U")) + 1
        )
        with timed("first_trim_s"):
            await Retention(runtime).trim()
        note("log_after_it", (extent := await runtime.log.extent())._asdict())
        built = await _records(runtime, units)
    with_cell = partial(write_cell, cell=simulated_cell([gearbox()], "127.0.0.2", 1))
    started_s = time.monotonic()
    async with launch(first, ["state"], prepare=with_cell) as runtime:
        await runtime.client.state.GetProgress(GetProgressRequest(after_position=extent.last))
        note("nats_and_state_ready_s", round(time.monotonic() - started_s, 2))
    with timed("record_last_unit_s"):
        note(
            "its_events",
            kitter(first.home, "record", "--unit", f"U{units - 1}", "--out", folder / "unit.mcap")["events"],
        )
    with timed("backup_s"):
        note("backup_mb", kitter(first.home, "backup", folder / "cell.tar")["bytes"] // 10**6)
    with timed("restore_s"):
        note("events_restored", kitter(second.home, "restore", folder / "cell.tar")["events"])
    async with launch(second, ["graph"]) as runtime:
        note("records_equal", await _records(runtime, units) == built)


async def _fill(settings: Settings, events: Iterator[Event]) -> None:
    async with launch(settings, ["graph"]) as runtime:
        for event in events:
            subject = f"kitter.cell.log.{event.WhichOneof('kind')}"
            if event.HasField("unit_started"):
                event.wall_time.GetCurrentTime()
            if event.HasField("unit_finished"):
                last = event.position
                await runtime.bus.request(subject, event.SerializeToString(), timeout=60)
            else:
                await runtime.bus.publish(subject, event.SerializeToString())
        question = GetLogPositionRequest(cell="cell")
        while (await runtime.client.graph.GetLogPosition(question)).position < last:  # noqa: ASYNC110
            await asyncio.sleep(0.5)


async def _records(runtime: Runtime, units: int) -> list[object]:
    return [await runtime.client.graph.GetUnit(GetUnitRequest(serial=f"U{number}")) for number in range(units)]


app()
