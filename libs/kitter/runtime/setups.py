"""Keep a service in step with the cell's set-up, so that a new version needs no restart of its process."""

import asyncio
from collections.abc import Awaitable, Callable

import structlog

from kitter.cell.setup.versions import Versions
from kitter.runtime.service import Runtime

Main = Callable[[Runtime], Awaitable[object]]

FOLLOWERS = ("motion", "perception", "transfer")
"""The services that run `anew_for_each_setup`."""
_LOOK_EVERY_S = 0.25

logger = structlog.get_logger()


def health_name(version: int) -> str:
    """The health check that passes while a service runs with this version."""
    return f"setup/{version}"


def anew_for_each_setup(main: Main) -> Main:
    """A new version ends `main` as a signal would, and it begins again with nothing kept."""

    async def follow(runtime: Runtime) -> None:
        while True:
            name = health_name(runtime.setup.version)
            await runtime.health.set(name, serving=True)
            try:
                if not await _until_outdated(runtime, main):
                    return
            finally:
                await runtime.close()
            logger.info("the set-up has changed")
            await runtime.health.set(name, serving=False)
            await runtime.health.report()
            runtime = await Runtime.connect(runtime.name, runtime.settings, runtime.health)

    return follow


async def _until_outdated(runtime: Runtime, main: Main) -> bool:
    """False if `main` has ended by itself."""

    async def watch(deadline: asyncio.Timeout) -> None:
        while not Versions(runtime.home.versions).has(runtime.setup.version + 1):  # noqa: ASYNC110
            await asyncio.sleep(_LOOK_EVERY_S)
        deadline.reschedule(0)

    try:
        async with asyncio.timeout(None) as deadline:
            watcher = asyncio.create_task(watch(deadline))
            try:
                await main(runtime)
            finally:
                watcher.cancel()
    except TimeoutError:
        if not deadline.expired():
            raise
    return deadline.expired()
