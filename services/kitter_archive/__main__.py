"""Assemble the archive service."""

import asyncio

from kitter.recordings.setups import keep_setup
from kitter.runtime.service import Runtime, run
from kitter.v1.archive_pb2_grpc import add_ArchiveServiceServicer_to_server
from kitter_archive import figures
from kitter_archive.clips import ClipRecorder
from kitter_archive.retention import Retention
from kitter_archive.servicer import Servicer


async def main(runtime: Runtime) -> None:
    if runtime.settings.cell_file:
        keep_setup(runtime.home, runtime.log.end_at_start, runtime.cell)
    retention = Retention(runtime)
    await figures.start(runtime)
    async with asyncio.TaskGroup() as tasks:
        clips = await ClipRecorder.listening(runtime, tasks)
        if "state" in runtime.settings.addresses:  # Otherwise a command has started it only to read.
            tasks.create_task(retention.keep_trimming())
        tasks.create_task(runtime.serve(add_ArchiveServiceServicer_to_server, Servicer(runtime, retention)))
        async for event in runtime.log.follow(runtime.log.end_at_start):
            if event.HasField("setup_changed"):
                del runtime.setup  # So that it is read anew.
                keep_setup(runtime.home, event.position, runtime.cell)
            clips.logged(event)
            figures.count(event)


if __name__ == "__main__":
    run("archive", main)
