"""Run the perception service."""

import asyncio

from kitter.runtime.models import Serving
from kitter.runtime.service import Runtime, run
from kitter.v1.motion_pb2 import Arm
from kitter.v1.perception_pb2_grpc import add_PerceptionServiceServicer_to_server
from kitter.vision.bench.arm_track import ArmTrack
from kitter.vision.detection.detector import Detector
from kitter_perception.reporter import Reporter
from kitter_perception.servicer import Servicer
from kitter_perception.watch import Watch


async def main(runtime: Runtime) -> None:
    detector = Serving(runtime, "detector", Detector)
    watches = {camera: Watch(runtime, camera) for camera in runtime.cell.cameras}
    track, reporter = ArmTrack(runtime.cell.robot), Reporter(runtime)

    async def follow_arm() -> None:
        arm = await runtime.live.watch("arm", Arm)
        while True:
            track.add(await arm.next())

    async with asyncio.TaskGroup() as group:
        group.create_task(follow_arm())
        group.create_task(detector.follow())
        group.create_task(reporter.keep_logging())
        for watch in watches.values():
            group.create_task(watch.run(lambda: detector.current, track, reporter))
        await runtime.serve(add_PerceptionServiceServicer_to_server, Servicer(watches, reporter))


if __name__ == "__main__":
    run("perception", main)
