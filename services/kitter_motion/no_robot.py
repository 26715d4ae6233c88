"""Motion's gRPC API in a cell that has no robot."""

from collections.abc import AsyncIterator
from typing import NoReturn

from kitter.errors import Refused
from kitter.robot.by_hand import Fetching
from kitter.v1 import motion_pb2 as pb
from kitter.v1.motion_pb2_grpc import MotionServiceServicer


class NoRobotServicer(MotionServiceServicer):
    def __init__(self, fetching: Fetching) -> None:
        self._fetching = fetching

    async def GetRobot(self, request: pb.GetRobotRequest, context: object) -> pb.GetRobotResponse:
        fetching = self._fetching
        return pb.GetRobotResponse(
            no_robot=True, epoch=fetching.epoch, request_id=fetching.request.id, activity=fetching.activity()
        )

    async def Stop(self, request: pb.StopRequest, context: object) -> pb.StopResponse:
        return pb.StopResponse()

    async def ListPlaces(self, request: pb.ListPlacesRequest, context: object) -> pb.ListPlacesResponse:
        return pb.ListPlacesResponse()

    async def Execute(self, request: pb.ExecuteRequest, context: object) -> AsyncIterator[pb.ExecuteResponse]:
        yield await self._refuse(request, context)

    async def _refuse(self, request: object, context: object) -> NoReturn:
        raise Refused("This cell runs without a robot.")

    Resume = Cancel = MoveTo = Home = Park = OpenGripper = RecordPlace = _refuse
