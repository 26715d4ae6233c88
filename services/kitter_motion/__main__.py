"""Assemble the motion service."""

import asyncio
import uuid
from typing import NoReturn

from kitter.cell.file import require_commissioned
from kitter.cell.setup.present import UNDECIDED
from kitter.robot.by_hand import Fetching
from kitter.robot.owner import Owner
from kitter.robot.planning import Planner
from kitter.robot.recorded import read_recorded
from kitter.robot.rehearsal import surveyed_planner
from kitter.robot.requests import Request
from kitter.robot.sight import Sight
from kitter.robot.station import Station
from kitter.runtime.lease import Lease
from kitter.runtime.service import Runtime, run
from kitter.runtime.setups import anew_for_each_setup
from kitter.v1.events_pb2 import Event
from kitter.v1.motion_pb2_grpc import add_MotionServiceServicer_to_server
from kitter.v1.moves_pb2 import RobotResumed
from kitter.v1.perception_pb2 import Scene
from kitter_motion.journal import Journal
from kitter_motion.no_robot import NoRobotServicer
from kitter_motion.servicer import Servicer

_ARM_EVERY_S = 0.05
_ARM_EVERY_REAL_S = 0.02


async def main(runtime: Runtime) -> None:
    cell, path = runtime.cell, runtime.settings.cell_file
    if cell.has_robot and runtime.home.kind() != "simulated":
        require_commissioned(cell, path)
    # After a crash, the wait for the lease takes as long as the survey. Side by side, motion is back twice as soon.
    survey = asyncio.create_task(asyncio.to_thread(surveyed_planner, cell, path)) if cell.has_robot else None
    lease = await Lease.acquire(runtime.bus, runtime.settings.cell_id)
    journal = Journal(runtime.log, lease)
    try:
        async with asyncio.TaskGroup() as tasks:
            tasks.create_task(lease.keep())
            tasks.create_task(journal.write())
            await (drive_robot(runtime, await survey, journal, lease) if survey else guide_a_person(runtime, journal))
    finally:
        await lease.release()


async def drive_robot(runtime: Runtime, planner: Planner, journal: Journal, lease: Lease) -> None:
    places_file = runtime.home.path / "places.yaml"
    owner = Owner(planner, runtime.clock, journal.post, lease.is_held, simulated=runtime.home.kind() == "simulated")
    station = Station(owner, runtime.clock, journal.post, read_recorded(places_file))
    async with asyncio.TaskGroup() as tasks:
        tasks.create_task(owner.keep_linked())
        tasks.create_task(watch_scenes(runtime, owner.sight))
        tasks.create_task(publish_arm(runtime, owner))
        station.remember(await journal.close_open_requests())
        tasks.create_task(station.work())
        servicer = Servicer(owner, station, runtime.clock, places_file, UNDECIDED if runtime.setup.undecided else "")
        tasks.create_task(runtime.serve(add_MotionServiceServicer_to_server, servicer, ready=lease.is_held))
        async for event in journal.news():
            if event.HasField("part_requested"):
                station.submit(Request.logged(event))


async def guide_a_person(runtime: Runtime, journal: Journal) -> None:
    """Nothing can move, so nothing is held."""
    await journal.close_open_requests()
    fetching = Fetching(uuid.uuid4().hex, (await runtime.log.last("observed") or Event()).observed)
    await journal.post(Event(robot_resumed=RobotResumed(epoch=fetching.epoch)))
    async with asyncio.TaskGroup() as tasks:
        tasks.create_task(runtime.serve(add_MotionServiceServicer_to_server, NoRobotServicer(fetching)))
        async for event in journal.news():
            for answer in fetching.answers(event):
                await journal.post(answer)


async def watch_scenes(runtime: Runtime, sight: Sight) -> NoReturn:
    scenes = await runtime.live.watch("scene", Scene)
    while True:
        sight.see(await scenes.next())


async def publish_arm(runtime: Runtime, owner: Owner) -> NoReturn:
    while True:
        await asyncio.sleep(max(runtime.clock.real_s(_ARM_EVERY_S), _ARM_EVERY_REAL_S))
        if arm := owner.arm():
            await runtime.live.publish("arm", arm)


if __name__ == "__main__":
    run("motion", anew_for_each_setup(main))
