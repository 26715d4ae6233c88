"""Motion's gRPC API."""

import asyncio
import re
import uuid
from collections.abc import AsyncIterator
from pathlib import Path

from kitter.cell.layout import TRAVEL_HEIGHT_M
from kitter.errors import BadInput, NotFound, Refused, unknown_name
from kitter.robot.admission import Errand
from kitter.robot.faults import Halted
from kitter.robot.kinematics import Array
from kitter.robot.owner import Owner
from kitter.robot.poses import as_matrix, as_message
from kitter.robot.recorded import MOST_PLACES, Recorded, write_recorded
from kitter.robot.requests import Journey, Request
from kitter.robot.station import Station
from kitter.runtime import trace
from kitter.runtime.clock import Clock
from kitter.v1 import motion_pb2 as pb
from kitter.v1.motion_pb2_grpc import MotionServiceServicer
from kitter.v1.moves_pb2 import FAULT_STOPPED

_LIFE_S, _LONGEST_LIFE_S = 30.0, 600.0


class Servicer(MotionServiceServicer):
    def __init__(self, owner: Owner, station: Station, clock: Clock, places_file: Path, objection: str = "") -> None:
        """With an `objection`, the robot cannot be resumed."""
        self._objection = objection
        self._owner = owner
        self._station = station
        self._clock = clock
        self._places_file = places_file
        self._arm = owner.planner.arm
        self._recording = asyncio.Lock()

    async def GetRobot(self, request: pb.GetRobotRequest, context: object) -> pb.GetRobotResponse:
        hold, driver, under_way = self._owner.hold_in_force, self._owner.driver, self._station.under_way
        return pb.GetRobotResponse(
            hold_id=hold.id,
            hold_reason=hold.robot_held.detail,
            hold_fault=hold.robot_held.fault,
            epoch=self._owner.epoch,
            request_id=under_way.id if under_way else "",
            activity=self._station.activity(),
            arm=self._owner.arm(),
            base_tform_tool=as_message(self._arm.tool_pose(driver.joints_rad)) if driver else None,
            speed_slider=driver.reading.slider if driver else 0.0,
            waits_for_hands=bool(driver and driver.waiting_for),
        )

    async def Stop(self, request: pb.StopRequest, context: object) -> pb.StopResponse:
        self._owner.hold(Halted(FAULT_STOPPED, "A person stopped the arm. Resume when the cell is clear."))
        return pb.StopResponse()

    async def Resume(self, request: pb.ResumeRequest, context: object) -> pb.ResumeResponse:
        if self._objection:
            raise Refused(self._objection)
        try:
            return pb.ResumeResponse(epoch=await self._owner.resume(request.hold_id))
        except asyncio.CancelledError:
            # The caller was told that it failed, so the arm must not start after all.
            self._owner.hold(Halted(FAULT_STOPPED, "Resuming took too long. Resume again."))
            raise

    async def OpenGripper(self, request: pb.OpenGripperRequest, context: object) -> pb.OpenGripperResponse:
        await self._owner.open_gripper(request.hold_id)
        return pb.OpenGripperResponse()

    async def Park(self, request: pb.ParkRequest, context: object) -> pb.ParkResponse:
        await self._station.park_for_refill()
        return pb.ParkResponse(hold_id=self._owner.hold_in_force.id)

    async def Execute(self, request: pb.ExecuteRequest, context: object) -> AsyncIterator[pb.ExecuteResponse]:
        if not 0 <= request.life_s <= _LONGEST_LIFE_S:
            raise BadInput(f"life_s must be from 0 to {_LONGEST_LIFE_S:g}")
        errand = Errand(request.part, request.source, request.target, request.task, request.speed_share or 1.0)
        mine = self._request(request.request_id, request.epoch, errand, request.life_s or _LIFE_S)
        followed = self._station.submit(mine)
        try:
            async for news in followed.follow():
                yield news
        finally:
            self._station.cancel(mine)

    async def Cancel(self, request: pb.CancelRequest, context: object) -> pb.CancelResponse:
        found = self._station.find(request.request_id)
        self._station.cancel(found)
        return pb.CancelResponse(ended=await found.outcome())

    async def MoveTo(self, request: pb.MoveToRequest, context: object) -> pb.MoveToResponse:
        if not 0 <= request.speed_share <= 1:
            raise BadInput("speed_share must be from 0 to 1")
        pose = self._above(request.place) if request.HasField("place") else as_matrix(request.base_tform_tool)
        journey = Journey(pose, request.speed_share or 1.0)
        await self._travel(self._request(request.request_id, request.epoch, journey, _LIFE_S))
        robot = await self.GetRobot(pb.GetRobotRequest(), context)
        return pb.MoveToResponse(arm=robot.arm, base_tform_tool=robot.base_tform_tool)

    async def Home(self, request: pb.HomeRequest, context: object) -> pb.HomeResponse:
        await self._travel(self._request("", request.epoch, Journey(), _LIFE_S))
        return pb.HomeResponse()

    async def RecordPlace(self, request: pb.RecordPlaceRequest, context: object) -> pb.RecordPlaceResponse:
        name = _plain("a place's name", request.name)
        if name in (*self._owner.planner.cell.places, "home"):
            raise BadInput(f"{name!r} is a place of the cell file; choose another name")
        async with self._recording:
            recorded = self._station.recorded
            if name in recorded and not request.replace:
                raise Refused(f"{name!r} is recorded already. Choose another name, or ask to replace it.")
            if name not in recorded and len(recorded) >= MOST_PLACES:
                raise Refused(f"{MOST_PLACES} places are recorded already.")
            recorded = recorded | {name: await self._owner.standing_pose()}
            await asyncio.to_thread(write_recorded, self._places_file, recorded)
            self._station.recorded = recorded
        return pb.RecordPlaceResponse(place=self._as_message(name, recorded[name]))

    async def ListPlaces(self, request: pb.ListPlacesRequest, context: object) -> pb.ListPlacesResponse:
        return pb.ListPlacesResponse(places=[self._as_message(*each) for each in self._station.recorded.items()])

    def _request(self, request_id: str, epoch: str, work: Errand | Journey, life_s: float) -> Request:
        self._station.check_room()
        request_id = _plain("a request's id", request_id or uuid.uuid4().hex)
        return Request(request_id, epoch, self._clock.now_s(), life_s, work, trace.current())

    async def _travel(self, mine: Request) -> None:
        try:
            ended = await self._station.submit(mine).outcome()
        finally:
            self._station.cancel(mine)
        if ended.fault:
            raise Refused(ended.detail)

    def _above(self, name: str) -> Array:
        if name not in self._station.recorded:
            raise NotFound(unknown_name("recorded place", name, self._station.recorded))
        pose = self._arm.tool_pose(self._station.recorded[name].joints_rad)
        pose[2, 3] = max(pose[2, 3], self._owner.planner.surface_z_m(*pose[:2, 3]) + TRAVEL_HEIGHT_M)
        return pose

    def _as_message(self, name: str, place: Recorded) -> pb.RecordedPlace:
        pose = as_message(self._arm.tool_pose(place.joints_rad))
        return pb.RecordedPlace(name=name, joints_rad=place.joints_rad, base_tform_tool=pose, opening_m=place.opening_m)


def _plain(what: str, text: str) -> str:
    if not re.fullmatch(r"[A-Za-z0-9_-]{1,64}", text):
        raise BadInput(f"{what} has from 1 to 64 letters, digits, '-' and '_', unlike {text[:80]!r}")
    return text
