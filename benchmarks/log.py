"""A long log: start-up, backup, restore and replay. `python -m benchmarks.log RECORDING.mcap`

The log is the recording's last whole unit, over and over under new serial numbers.
"""

import asyncio
import json
import os
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from copy import deepcopy
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import typer

from kitter.example import gearbox
from kitter.launch.launcher import launch
from kitter.recordings.file import RecordingWriter, read_recording
from kitter.runtime.service import Runtime
from kitter.settings import Settings
from kitter.simulation.layout import simulated_cell
from kitter.v1.events_pb2 import Event
from kitter.v1.graph_pb2 import GetBriefingRequest, GetUnitRequest
from kitter_cli.cells import write_cell

REPLAYED = 100_000


def repeated(unit: list[Event], count: int) -> Iterator[Event]:
    for number in range(-(-count // len(unit))):
        shift = number * len(unit) + 1 - unit[0].position
        ids = {event.id: f"decision-{event.position + shift}" for event in unit}
        for event in map(deepcopy, unit):
            event.id, event.position = ids[event.id], event.position + shift
            body = getattr(event, event.WhichOneof("kind") or "id")
            for part in (body, *event.unit_finished.steps):
                if getattr(part, "serial", ""):
                    part.serial = f"U{number}"
            if getattr(body, "request_id", "") in ids:
                body.request_id = ids[body.request_id]
            yield event


async def fill(runtime: Runtime, events: Iterator[Event]) -> int:
    """Returns the number of units, once the graph has them all."""
    units = 0
    for event in events:
        subject = f"kitter.cell.log.{event.WhichOneof('kind')}"
        if event.HasField("unit_finished"):
            units += 1
            await runtime.bus.request(subject, event.SerializeToString(), timeout=60)
        else:
            await runtime.bus.publish(subject, event.SerializeToString())
    briefing = GetBriefingRequest(cell="cell", after_position=event.position, product="gearbox", serial="next")
    await runtime.client.graph.GetBriefing(briefing, timeout=600)
    return units


async def records(runtime: Runtime, units: int) -> list[object]:
    return [await runtime.client.graph.GetUnit(GetUnitRequest(serial=f"U{number}")) for number in range(units)]


async def measure(unit: list[Event], count: int, folder: Path) -> dict[str, object]:
    figures: dict[str, object] = {}

    @contextmanager
    def timed(name: str) -> Iterator[None]:
        started_s = time.monotonic()
        yield
        figures[name] = round(time.monotonic() - started_s, 2)

    def kitter(home: str, *arguments: object) -> None:
        command = [str(Path(sys.executable).with_name("kitter")), *map(str, arguments)]
        subprocess.run(command, env=os.environ | {"KITTER_HOME": str(folder / home)}, stdout=sys.stderr, check=True)

    with (folder / "run.mcap").open("wb") as file:
        writer = RecordingWriter(file)
        for event in repeated(unit, REPLAYED):
            writer.add_event(event)
        writer.finish()
    with timed(f"replay_{REPLAYED}_events_s"):
        kitter("first", "replay", folder / "run.mcap")

    with_cell = partial(write_cell, cell=simulated_cell([gearbox()], "127.0.0.2", 1))
    async with launch(Settings(home=folder / "first"), ["graph"]) as runtime:
        figures["units"] = units = await fill(runtime, repeated(unit, count))
        figures["log_fill"], built = (await runtime.log.extent()).fill, await records(runtime, units)
    with timed("nats_and_state_ready_s"):
        async with launch(Settings(home=folder / "first"), ["state"], prepare=with_cell):
            pass
    with timed("backup_s"):
        kitter("first", "backup", folder / "cell.tar")
    with timed("restore_s"):
        kitter("second", "restore", folder / "cell.tar")
    async with launch(Settings(home=folder / "second"), ["graph"]) as runtime:
        return figures | {"records_equal": await records(runtime, units) == built}


def main(recording: Path, events: int = 1_000_000) -> None:
    log = read_recording(recording)
    end = max(index for index, event in enumerate(log) if event.HasField("unit_finished"))
    start = max(index for index, event in enumerate(log[:end]) if event.HasField("unit_started"))
    with TemporaryDirectory() as folder:
        print(json.dumps(asyncio.run(measure(log[start : end + 1], events, Path(folder)))))


typer.run(main)
