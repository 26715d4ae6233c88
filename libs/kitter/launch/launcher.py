"""Start a cell's processes, keep them running, and stop them all."""

import asyncio
import json
import os
import sys
from collections.abc import AsyncIterator, Callable, Collection, Sequence
from contextlib import AsyncExitStack, asynccontextmanager

from filelock import Timeout

from kitter.client import AsyncClient
from kitter.errors import Refused, Unavailable
from kitter.files.text import replacing
from kitter.home import Home, Kind
from kitter.launch.nats_binary import ensure_nats_server
from kitter.launch.nats_config import local_config
from kitter.launch.ports import reserved_address
from kitter.launch.process import Supervised
from kitter.launch.running import Running, launcher_lock, record_file, record_running
from kitter.runtime.service import Runtime
from kitter.settings import Settings

READY_WITHIN_S = 90.0

_LOCAL = {"profile": None, "listen_host": None, "public_host": None, "guest_cells": (), "cell_kind": None}
"""A launched cell is on loopback, and apart from any deployed one."""
_ENVIRONMENT = {
    "ORT_DISABLE_TELEMETRY": "1",
    # Small matrices in many processes: a pool of spinning threads in each would starve the others.
    "OPENBLAS_NUM_THREADS": "1",
    "OMP_NUM_THREADS": "1",
}


@asynccontextmanager
async def launch(
    settings: Settings,
    services: Sequence[str],
    kind: Kind = "simulated",
    prepare: Callable[[Settings], Settings] = lambda settings: settings,
) -> AsyncIterator[Runtime]:
    """Run nats-server and `services` on free ports. Yields the launcher's own runtime once all are healthy.

    `prepare` is called once the data folder is this launcher's alone, and before any process starts.
    """
    home = Home(settings.home.absolute())
    async with AsyncExitStack() as stack:
        home.create()
        try:
            stack.enter_context(launcher_lock(home).acquire(timeout=0.5))
        except Timeout:
            raise Refused(f"a cell is already running from {home.path}; stop it, or set another KITTER_HOME") from None
        home.claim(kind)
        record_file(home).unlink(missing_ok=True)  # A killed launcher's.
        settings = prepare(settings)
        listeners = ("nats", "page", *services, *(f"{name}-metrics" for name in services))
        addresses = {name: stack.enter_context(reserved_address()) for name in listeners}
        settings = settings.model_copy(update={"home": home.path, "addresses": addresses, **_LOCAL})
        _list_metrics(home, settings, services)
        nats = _nats_process(home, settings)
        others = [_service_process(home, settings, name) for name in services]

        def record() -> None:
            pids = {process.name: process.pid for process in (nats, *others)}
            record_running(home, Running(cell_id=settings.cell_id, addresses=addresses, pids=pids))

        stack.callback(record_file(home).unlink, missing_ok=True)
        await stack.enter_async_context(_supervising([nats], record))
        await _until_nats_answers(addresses["nats"])
        runtime = await Runtime.connect("launcher", settings)
        stack.push_async_callback(runtime.close)
        await stack.enter_async_context(_supervising(others, record))
        await _until_healthy(runtime, others)
        yield runtime


@asynccontextmanager
async def _supervising(processes: Sequence[Supervised], started: Callable[[], None]) -> AsyncIterator[None]:
    try:
        async with asyncio.TaskGroup() as group:
            tasks = [group.create_task(process.keep_running(started)) for process in processes]
            yield
            for task in tasks:
                task.cancel()
    except ExceptionGroup as errors:
        raise errors.exceptions[0] from errors.exceptions[0].__cause__


def _list_metrics(home: Home, settings: Settings, services: Sequence[str]) -> None:
    """In the form of Prometheus's `file_sd_configs`."""
    targets = [
        {"targets": [settings.addresses[f"{name}-metrics"]], "labels": {"cell": settings.cell_id, "service": name}}
        for name in services
    ]
    with replacing(home.run / "prometheus.json") as file:
        file.write(json.dumps(targets).encode())


def _nats_process(home: Home, settings: Settings) -> Supervised:
    config = local_config(settings.address_of("nats"), home.log, home.secret())
    config_file = home.run / "nats.conf"
    with replacing(config_file, private=True) as file:
        file.write(json.dumps(config, indent=2, ensure_ascii=False).encode())
    command = [str(ensure_nats_server(settings.nats_server)), "--config", str(config_file)]
    return _supervised(home, "nats", command, {})


def _service_process(home: Home, settings: Settings, name: str) -> Supervised:
    variables = {
        f"KITTER_{key.upper()}": value if isinstance(value, str) else json.dumps(value)
        for key, value in settings.model_dump(mode="json", exclude_none=True).items()
    }
    return _supervised(home, name, [sys.executable, "-P", "-m", f"kitter_{name}"], _ENVIRONMENT | variables)


def _supervised(home: Home, name: str, command: Sequence[str], variables: dict[str, str]) -> Supervised:
    output = home.run / f"{name}.log"
    output.write_bytes(b"")
    inherited = {key: value for key, value in os.environ.items() if not key.upper().startswith("KITTER_")}
    return Supervised(name, command, inherited | variables, output)


async def health_of(cell: AsyncClient, names: Collection[str]) -> dict[str, bool]:
    checks = (nats_answers(cell.addresses[name]) if name == "nats" else cell.healthy(name) for name in names)
    return dict(zip(names, await asyncio.gather(*checks), strict=True))


async def nats_answers(address: str) -> bool:
    host, _, port = address.rpartition(":")
    try:
        reader, writer = await asyncio.open_connection(host, int(port))
        try:
            return (await asyncio.wait_for(reader.readline(), 2)).startswith(b"INFO")
        finally:
            writer.close()
    except OSError:
        return False


async def _until_nats_answers(address: str) -> None:
    while not await nats_answers(address):  # noqa: ASYNC110  A server that cannot start ends its supervisor.
        await asyncio.sleep(0.02)


async def _until_healthy(runtime: Runtime, processes: Sequence[Supervised]) -> None:
    deadline_s = asyncio.get_running_loop().time() + READY_WITHIN_S
    for process in processes:
        while not await runtime.client.healthy(process.name):
            if asyncio.get_running_loop().time() > deadline_s:
                raise Unavailable(f"{process.name} is not ready after {READY_WITHIN_S:.0f} s: {process.last_words()}")
            await asyncio.sleep(0.1)
