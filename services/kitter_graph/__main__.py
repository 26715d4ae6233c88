"""Serve the store."""

import asyncio
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import ExitStack
from typing import cast

import structlog

from kitter.errors import Unavailable
from kitter.knowledge.opening import open_store
from kitter.runtime.service import Runtime, run
from kitter.settings import Settings
from kitter.v1.graph_pb2_grpc import GraphServiceServicer, add_GraphServiceServicer_to_server
from kitter_graph.follower import RETRY_S
from kitter_graph.servicer import Servicer

logger = structlog.get_logger()


async def main(runtime: Runtime) -> None:
    with ExitStack() as stack:
        worker = ThreadPoolExecutor(max_workers=1)
        servicer = await _once_the_store_answers(runtime.settings, stack, worker)
        stack.enter_context(worker)  # Its work ends before the store is closed.
        async with asyncio.TaskGroup() as tasks:
            for cell, follower in servicer.followers.items():
                tasks.create_task(follower.follow(await runtime.log_of(cell)))
            await runtime.serve(
                add_GraphServiceServicer_to_server,
                cast(GraphServiceServicer, servicer),
                ready=lambda: not any(follower.is_stalled for follower in servicer.followers.values()),
            )


async def _once_the_store_answers(settings: Settings, stack: ExitStack, worker: Executor) -> Servicer:
    """Waits rather than ends, since Kubernetes waits longer before each restart, up to five minutes."""
    while True:
        try:
            with ExitStack() as attempt:
                servicer = Servicer(settings, attempt.enter_context(open_store(settings)), worker)
                stack.push(attempt.pop_all())
                return servicer
        except Unavailable as error:
            logger.warning("waiting for the store", cause=str(error))
            await asyncio.sleep(RETRY_S)


if __name__ == "__main__":
    run("graph", main)
