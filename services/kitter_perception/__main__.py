"""Run the perception service."""

import asyncio

from kitter.runtime.models import Serving
from kitter.runtime.service import Runtime, run
from kitter.runtime.setups import anew_for_each_setup
from kitter.v1.motion_pb2 import Arm
from kitter.v1.perception_pb2_grpc import add_PerceptionServiceServicer_to_server
from kitter.vision.bench.arm_track import ArmTrack
from kitter.vision.detection.detector import Detector
from kitter_perception.calibrator import Calibrator
from kitter_perception.reporter import Reporter
from kitter_perception.servicer import Servicer
from kitter_perception.watch import Watch


async def main(runtime: Runtime) -> None:
    detector = Serving(runtime, "detector", Detector)
    watches = {camera: Watch(runtime, camera) for camera in runtime.cell.cameras}
    track, reporter = ArmTrack(runtime.cell.robot), Reporter(runtime)
    calibrator = Calibrator(track, reporter)

    async def follow_arm() -> None:
        arm = await runtime.live.watch("arm", Arm)
        while True:
            track.add(await arm.next())

    async with asyncio.TaskGroup() as group:
        group.create_task(follow_arm())
        group.create_task(detector.follow())
        group.create_task(reporter.keep_logging())
        group.create_task(calibrator.keep_collecting())
        for watch in watches.values():
            group.create_task(watch.run(lambda: detector.current, track, reporter))
        servicer = Servicer(runtime, watches, reporter, detector, calibrator)
        await runtime.serve(add_PerceptionServiceServicer_to_server, servicer)


if __name__ == "__main__":
    run("perception", anew_for_each_setup(main))
