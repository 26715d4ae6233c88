"""Measure one feature. Each interface gets a fresh copy of the input, and processes of its own."""

import asyncio
import json
import os
import re
import shutil
import subprocess
import sys
import time
from collections.abc import Awaitable, Callable, Iterator
from contextlib import nullcontext
from dataclasses import dataclass
from fnmatch import fnmatch
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from kitter.home import Home
from kitter.launch.running import find_running
from support.commands import KITTER
from support.console import console
from support.services import running

_PROBE = Path(__file__).with_name("probe.py")

Use = Callable[[Any, Path], Awaitable[object]]
"""Takes the cell's client or a browser's tab, and the input's folder."""


@dataclass(frozen=True)
class Feature:
    name: str
    unit: str
    sizes: tuple[int, int]
    """Small, and ten times the usual."""
    prepare: Callable[[Path, int], object]
    """Writes the input to a folder, and what is to be stored already to `home` within it."""
    command: str = ""
    """Run in that folder by a shell, after `kitter`."""
    call: Use | None = None
    page: Use | None = None
    service: str = "graph"
    """The one that answers `call` and `page`."""


class Row(NamedTuple):
    feature: str
    size: int
    unit: str
    interface: str
    seconds: float = 0
    peak_mb: float = 0
    """Of the process that does the work."""
    failure: str = ""


def measure(feature: Feature, only: str) -> Iterator[Row]:
    has = {"library": feature.command, "command": feature.command, "grpc": feature.call, "console": feature.page}
    for label, size in zip(("small", "large"), dict.fromkeys(feature.sizes), strict=False):
        wanted = [name for name, use in has.items() if use and fnmatch(f"{feature.name}/{name}/{label}", only)]
        with TemporaryDirectory() as name:
            for interface in wanted:
                row = Row(feature.name, size, feature.unit, interface)
                try:
                    seconds, peak_mb = _through(interface, feature, size, Path(name))
                    yield row._replace(seconds=seconds, peak_mb=peak_mb)
                except Exception as error:  # One failure must not cost the rest of a long run.
                    yield row._replace(failure=" ".join(f"{type(error).__name__}: {error}".split())[:300])


def _through(interface: str, feature: Feature, size: int, scratch: Path) -> tuple[float, float]:
    def fresh(count: int, name: str) -> Path:
        if not (prepared := scratch / str(count)).exists():
            prepared.mkdir()
            feature.prepare(prepared, count)
        return shutil.copytree(prepared, scratch / f"{interface}-{name}")

    folder = fresh(size, "run")
    if interface == "command":
        return _probe(folder, "command", f"{KITTER} {feature.command}")
    if interface == "library":
        return _probe(folder, "library", feature.command, str(fresh(feature.sizes[0], "warm-up")))
    return asyncio.run(_served(feature, folder, is_page=interface == "console"))


def _probe(folder: Path, *arguments: str) -> tuple[float, float]:
    environment = {name: value for name, value in os.environ.items() if not name.startswith("KITTER_")}
    command = [sys.executable, _PROBE, *arguments]
    ended = subprocess.run(
        command, cwd=folder, env=environment | {"KITTER_HOME": "home"}, capture_output=True, text=True
    )
    if ended.returncode:
        raise RuntimeError(ended.stderr[-250:])
    seconds, peak_mb = json.loads(ended.stdout)
    return seconds, peak_mb


async def _served(feature: Feature, folder: Path, *, is_page: bool) -> tuple[float, float]:
    async with (
        running(folder / "home", feature.service, *["console"] * is_page) as cell,
        console(cell, "/orders") if is_page else nullcontext(cell.client) as way,
    ):
        started_s = time.monotonic()
        await (feature.page if is_page else feature.call)(way, folder)
        return time.monotonic() - started_s, _peak_mb(find_running(Home(folder / "home")).pids[feature.service])


def _peak_mb(pid: int) -> float:
    return int(re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[1]) * 1024 / 1e6
