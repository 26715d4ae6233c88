"""Serve the store."""

import asyncio
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import ExitStack
from typing import NoReturn, cast

import structlog

from kitter.errors import Unavailable
from kitter.knowledge.opening import open_store
from kitter.knowledge.store import Store
from kitter.runtime.service import Runtime, run
from kitter.settings import Settings
from kitter.v1.graph_pb2_grpc import GraphServiceServicer, add_GraphServiceServicer_to_server
from kitter_graph.follower import RETRY_S
from kitter_graph.servicer import Servicer

logger = structlog.get_logger()


class Pulse:
    """Whether the store answers, also while nobody needs it. Asking also finds a link that has fallen silent."""

    def __init__(self, store: Store, worker: Executor) -> None:
        self.is_there = True
        self._store = store
        self._worker = worker

    async def keep_taking(self) -> NoReturn:
        while True:
            await asyncio.sleep(RETRY_S)
            try:
                await asyncio.wrap_future(self._worker.submit(self._store.log_positions))
                self.is_there = True
            except Unavailable:
                self.is_there = False


async def main(runtime: Runtime) -> None:
    with ExitStack() as stack:
        worker = ThreadPoolExecutor(max_workers=1)
        store, servicer = await _once_the_store_answers(runtime.settings, stack, worker)
        stack.enter_context(worker)  # Its work ends before the store is closed.
        pulse = Pulse(store, worker)
        async with asyncio.TaskGroup() as tasks:
            tasks.create_task(pulse.keep_taking())
            for cell, follower in servicer.followers.items():
                tasks.create_task(follower.follow(await runtime.log_of(cell)))
            await runtime.serve(
                add_GraphServiceServicer_to_server,
                cast(GraphServiceServicer, servicer),
                ready=lambda: pulse.is_there and not any(each.is_stalled for each in servicer.followers.values()),
            )


async def _once_the_store_answers(settings: Settings, stack: ExitStack, worker: Executor) -> tuple[Store, Servicer]:
    """Waits rather than ends, since Kubernetes waits longer before each restart, up to five minutes."""
    while True:
        try:
            with ExitStack() as attempt:
                store = attempt.enter_context(open_store(settings))
                servicer = Servicer(settings, store, worker)
                stack.push(attempt.pop_all())
                return store, servicer
        except Unavailable as error:
            logger.warning("waiting for the store", cause=str(error))
            await asyncio.sleep(RETRY_S)


if __name__ == "__main__":
    run("graph", main)
