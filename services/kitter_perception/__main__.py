"""Run the perception service."""

import asyncio

from kitter.runtime.service import Runtime, run
from kitter.v1.motion_pb2 import Arm
from kitter.v1.perception_pb2_grpc import add_PerceptionServiceServicer_to_server
from kitter.vision.arm_track import ArmTrack
from kitter.vision.detector import Detector
from kitter.vision.view import View
from kitter_perception.feed import Feed
from kitter_perception.reporter import Reporter
from kitter_perception.servicer import Servicer


async def main(runtime: Runtime) -> None:
    cell = runtime.cell
    detector = Detector(runtime.settings.detector_model)
    views = {camera: View(cell, camera, detector) for camera in cell.cameras}
    track = ArmTrack(cell.robot)
    reporter = Reporter(runtime)

    async def follow_arm() -> None:
        arm = await runtime.live.watch("arm", Arm)
        while True:
            track.add(await arm.next())

    async def watch(camera: str, view: View) -> None:
        with Feed(camera, view.camera, runtime.clock) as feed:
            while True:
                if frame := await feed.next(within_s=cell.frame_max_age_s):
                    arm = track.swept(frame.time_s, frame.arrived_s)
                    await reporter.seen(camera, await asyncio.to_thread(view.look, frame, arm))
                else:
                    await reporter.lost(view.places)

    async with asyncio.TaskGroup() as group:
        group.create_task(follow_arm())
        group.create_task(reporter.keep_logging())
        for camera, view in views.items():
            group.create_task(watch(camera, view))
        await runtime.serve(add_PerceptionServiceServicer_to_server, Servicer(views, reporter))


if __name__ == "__main__":
    run("perception", main)
