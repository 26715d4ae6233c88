"""Motion's gRPC API."""

import asyncio

from kitter.robot.faults import Halted
from kitter.robot.station import Station
from kitter.v1 import motion_pb2 as pb
from kitter.v1.motion_pb2_grpc import MotionServiceServicer
from kitter.v1.moves_pb2 import FAULT_STOPPED


class Servicer(MotionServiceServicer):
    def __init__(self, station: Station) -> None:
        self._station = station

    async def GetRobot(self, request: pb.GetRobotRequest, context: object) -> pb.GetRobotResponse:
        return self._station.status()

    async def Stop(self, request: pb.StopRequest, context: object) -> pb.StopResponse:
        self._station.hold(Halted(FAULT_STOPPED, "A person stopped the arm. Resume when the cell is clear."))
        return pb.StopResponse()

    async def Resume(self, request: pb.ResumeRequest, context: object) -> pb.ResumeResponse:
        try:
            return pb.ResumeResponse(epoch=await self._station.resume(request.hold_id))
        except asyncio.CancelledError:
            # The caller was told that it failed, so the arm must not start after all.
            self._station.hold(Halted(FAULT_STOPPED, "Resuming took too long. Resume again."))
            raise
