"""Serve the store."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from typing import cast

from kitter.knowledge.opening import open_store
from kitter.runtime.service import Runtime, run
from kitter.v1.graph_pb2_grpc import GraphServiceServicer, add_GraphServiceServicer_to_server
from kitter_graph.servicer import Servicer


async def main(runtime: Runtime) -> None:
    with open_store(runtime.settings) as store, ThreadPoolExecutor(max_workers=1) as worker:
        servicer = Servicer(runtime.settings, store, worker)
        async with asyncio.TaskGroup() as tasks:
            for cell, follower in servicer.followers.items():
                tasks.create_task(follower.follow(await runtime.log_of(cell)))
            await runtime.serve(
                add_GraphServiceServicer_to_server,
                cast(GraphServiceServicer, servicer),
                ready=lambda: not any(follower.is_stalled for follower in servicer.followers.values()),
            )


if __name__ == "__main__":
    run("graph", main)
