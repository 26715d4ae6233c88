"""What can be wrong with this machine or its cell, each with its cure."""

import asyncio
import ctypes.util
import importlib.util
import os
import platform
import shutil
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from kitter.access.identity import MACHINE_ROLES
from kitter.cell.file import read_cell
from kitter.cell.robot import Robot
from kitter.cell.setup.present import UNDECIDED, read_setup
from kitter.client import AsyncClient
from kitter.errors import KitterError, Unavailable, needing_extra
from kitter.home import Home
from kitter.installation import install_line
from kitter.launch.launcher import health_of
from kitter.launch.nats_binary import cached_path, find_nats_server, version_of
from kitter.launch.running import find_running
from kitter.settings import Settings
from kitter.tasks.templates import read_templates
from kitter_cli.real_cell import check_robot

_DEMO_MODULES = ("cv2", "mcap_protobuf", "mujoco", "nicegui", "numba", "ompl", "onnxruntime", "rtde_control", "scipy")
_MESA = {
    "debian": "sudo apt-get install libegl1 libegl-mesa0 libgl1-mesa-dri libgl1",
    "fedora": "sudo dnf install mesa-libEGL mesa-libGL mesa-dri-drivers",
    "arch": "sudo pacman -S mesa libglvnd",
}
_LEAST_FREE_GB = 1


@dataclass(frozen=True)
class Finding:
    check: str
    ok: bool
    message: str


def require_simulator() -> None:
    for finding in (_packages(), _graphics()):
        if not finding.ok:
            raise Unavailable(finding.message)


def examine(settings: Settings) -> Iterator[Finding]:
    yield _packages()
    if settings.cell_file is None:  # Only the simulator draws.
        yield _graphics()
    for check in (_nats_server, _data_folder, _models, _templates):
        name = check.__name__.strip("_").replace("_", " ")
        try:
            yield Finding(name, True, check(settings))
        except KitterError as error:
            yield Finding(name, False, str(error))
    yield from _cell(settings)
    home = Home(settings.home)
    if settings.profile or find_running(home):
        for name, healthy in asyncio.run(_health()).items():
            output = "its pod's log" if settings.profile else home.run / f"{name}.log"
            yield Finding(name, healthy, "healthy" if healthy else f"not healthy; see {output}")


async def _health() -> dict[str, bool]:
    cell = AsyncClient.local()
    try:
        return await health_of(cell, [name for name in cell.addresses if name in MACHINE_ROLES])
    finally:
        await cell.close()


def _packages() -> Finding:
    if missing := [module for module in _DEMO_MODULES if importlib.util.find_spec(module) is None]:
        return Finding("packages", False, f"{', '.join(missing)} missing; run: {install_line('demo')}")
    return Finding("packages", True, f"all that the demo needs, on Python {platform.python_version()}")


def _graphics() -> Finding:
    if ctypes.util.find_library("EGL") and any(map(ctypes.util.find_library, ("EGL_mesa", "EGL_nvidia"))):
        return Finding("graphics", True, "EGL is there for the simulator's camera")
    system = platform.freedesktop_os_release()
    kinds = f"{system['ID']} {system.get('ID_LIKE', '')}".split()
    line = next((_MESA[kind] for kind in kinds if kind in _MESA), _MESA["debian"])
    return Finding("graphics", False, f"the simulator's camera needs Mesa's EGL; install it with: {line}")


def _nats_server(settings: Settings) -> str:
    binary = find_nats_server(settings.nats_server)
    if binary is None:
        return f"none yet; the first cell to start fetches one into {cached_path().parent}"
    return f"{'.'.join(map(str, version_of(binary)))} at {binary}"


def _data_folder(settings: Settings) -> str:
    path = settings.home.absolute()
    existing = next(folder for folder in (path, *path.parents) if folder.exists())
    if not existing.is_dir() or not os.access(existing, os.W_OK):
        raise Unavailable(f"{existing} is not a folder that can be written; set KITTER_HOME")
    free_gb = shutil.disk_usage(existing).free / 1e9
    if free_gb < _LEAST_FREE_GB:
        raise Unavailable(f"{path} has only {free_gb:.1f} GB free")
    return f"{path} ({Home(path).kind() or 'no cell has run here'}), {free_gb:.0f} GB free"


def _models(settings: Settings) -> str:
    for variable, folder in (("LINK_MODEL", settings.link_model), ("DETECTOR_MODEL", settings.detector_model)):
        if not (folder / "card.json").is_file():
            raise Unavailable(f"{folder} holds no model; check KITTER_{variable}")
    return f"{settings.link_model} and {settings.detector_model}"


def _templates(settings: Settings) -> str:
    return f"{len(read_templates(settings.templates))} in {settings.templates}"


def _cell(settings: Settings) -> Iterator[Finding]:
    home = Home(settings.home)
    as_started = home.run / "cell.yaml"
    if (path := settings.cell_file or (as_started if home.kind() == "real" and as_started.exists() else None)) is None:
        yield Finding("cell file", True, "none is set; the demo makes its own")
        return
    try:
        cell = read_cell(path)
    except KitterError as error:
        yield Finding("cell file", False, str(error))
        return
    try:
        if cell.has_robot:
            check_robot(cell, path, simulated=home.kind() == "simulated")
    except KitterError as error:  # The robot can still say what the file lacks, such as its serial number.
        yield Finding("cell file", False, str(error))
    else:
        yield Finding(
            "cell file", True, f"{path} has {len(cell.places)} places{'' if cell.has_robot else ', no robot'}"
        )
    yield _setup(home, path)
    if cell.has_robot:
        yield from asyncio.run(_robot(cell.robot))


def _setup(home: Home, cell_file: Path) -> Finding:
    try:
        setup = read_setup(home, cell_file)
    except KitterError as error:
        return Finding("set-up", False, str(error))
    source = f"saved by {setup.newest.author}" if setup.newest.author else "from the cell file"
    return Finding(
        "set-up", not setup.undecided, UNDECIDED if setup.undecided else f"version {setup.version}, {source}"
    )


async def _robot(robot: Robot) -> list[Finding]:
    with needing_extra("motion"):
        from kitter.robot.control.examination import examine_robot
    return [Finding(*found) async for found in examine_robot(robot)]
