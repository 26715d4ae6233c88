"""Assemble the motion service."""

import asyncio
from typing import NoReturn

from filelock import FileLock, Timeout

from kitter.errors import Refused
from kitter.robot.sight import Sight
from kitter.robot.station import Station
from kitter.runtime.service import Runtime, run
from kitter.v1.motion_pb2_grpc import add_MotionServiceServicer_to_server
from kitter.v1.perception_pb2 import Scene
from kitter_motion.journal import Journal
from kitter_motion.servicer import Servicer

_ARM_EVERY_S = 0.05
_ARM_EVERY_REAL_S = 0.02


async def main(runtime: Runtime) -> None:
    try:
        ownership = FileLock(runtime.home.run / "robot.lock").acquire(timeout=0)
    except Timeout:
        raise Refused(f"another motion service owns the robot of {runtime.home.path}") from None
    with ownership:
        journal = Journal(runtime.log)
        station = Station(runtime.cell, runtime.clock, journal.post)
        async with asyncio.TaskGroup() as tasks:
            tasks.create_task(journal.write())
            tasks.create_task(station.keep_linked())
            tasks.create_task(watch_scenes(runtime, station.sight))
            tasks.create_task(publish_arm(runtime, station))
            await journal.close_open_requests()
            tasks.create_task(station.work())
            tasks.create_task(runtime.serve(add_MotionServiceServicer_to_server, Servicer(station)))
            async for request in journal.requests():
                station.requests.put_nowait(request)


async def watch_scenes(runtime: Runtime, sight: Sight) -> NoReturn:
    scenes = await runtime.live.watch("scene", Scene)
    while True:
        sight.see(await scenes.next())


async def publish_arm(runtime: Runtime, station: Station) -> NoReturn:
    while True:
        await asyncio.sleep(max(runtime.clock.real_s(_ARM_EVERY_S), _ARM_EVERY_REAL_S))
        if arm := station.arm():
            await runtime.live.publish("arm", arm)


if __name__ == "__main__":
    run("motion", main)
