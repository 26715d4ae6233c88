"""Carry one part from its source to its target, by its task's actions and from what the cameras see."""

from collections.abc import Sequence
from dataclasses import dataclass

from kitter.cell.file import Cell
from kitter.robot.faults import Halted, MoveFailed
from kitter.robot.mover import PATIENCE_S, Mover
from kitter.robot.planning import TRAVEL_HEIGHT_M
from kitter.robot.sight import Sight
from kitter.robot.spots import Spot, spot_to_put, spot_to_take
from kitter.runtime.clock import Clock
from kitter.v1 import events_pb2 as events
from kitter.v1 import moves_pb2
from kitter.v1 import transfer_pb2 as pb
from kitter.v1.perception_pb2 import PlaceScene

GRASP_TRIES = 3
_DOUBT_S = 3.0
"""How long a place must be seen unfit before that is believed. One frame can err."""


@dataclass(frozen=True)
class _Visit:
    """The actions at one place."""

    place: str
    actions: Sequence[pb.Action]

    @property
    def taking(self) -> bool:
        return self.actions[0].site == pb.SITE_SOURCE

    @property
    def opening_m(self) -> float:
        opening = (pb.PRIMITIVE_SURROUND, pb.PRIMITIVE_RELEASE)
        return max(action.opening_m for action in self.actions if action.primitive in opening)


class Delivery:
    """For a request that was admitted."""

    def __init__(self, request: events.PartRequested, cell: Cell, mover: Mover, sight: Sight, clock: Clock) -> None:
        self.released_at_s: float | None = None
        """Set once the part lies in its target, whatever happens after."""
        self._part = request.part
        self._size_m = tuple(request.task.workpiece.size_m)
        self._take = _Visit(request.source, [a for a in request.task.actions if a.site == pb.SITE_SOURCE])
        self._put = _Visit(request.target, [a for a in request.task.actions if a.site == pb.SITE_TARGET])
        self._places = cell.places
        self._mover = mover
        self._sight = sight
        self._clock = clock

    async def prepare(self, deadline_s: float) -> None:
        """Wait until both ends are seen to be fit and within reach. The arm goes nowhere but out of the way."""
        for visit in (self._take, self._put):
            spot, _ = await self._look(visit, min(deadline_s, self._clock.now_s() + PATIENCE_S))
            self._mover.planner.above(spot.x_m, spot.y_m, self._z_m(visit, visit.actions[0]), spot.yaw_rad)

    async def perform(self) -> None:
        try:
            await self._pick_up()
            await self._perform(self._put)
        except MoveFailed as failure:
            if self._mover.held_size_m:
                await self._put_back(failure)
            raise

    async def _pick_up(self) -> None:
        for _ in range(GRASP_TRIES - 1):
            try:
                return await self._perform(self._take)
            except MoveFailed as failure:
                if failure.fault != moves_pb2.FAULT_GRASP_MISSED:
                    raise
        return await self._perform(self._take)

    async def _put_back(self, failure: MoveFailed) -> None:
        try:
            await self._perform(_Visit(self._take.place, self._put.actions))
        except MoveFailed:
            if self._mover.held_size_m:
                raise Halted(failure.fault, f"{failure} Take the part out of the gripper, then resume.") from failure

    async def _perform(self, visit: _Visit) -> None:
        """Begin again for as long as the place is disturbed before the fingers get there."""
        deadline_s = self._clock.now_s() + 2 * PATIENCE_S
        while not await self._try(visit, *await self._look(visit, self._clock.now_s() + PATIENCE_S)):
            self._sight.forget(visit.place)
            if self._clock.now_s() > deadline_s:
                raise MoveFailed(moves_pb2.FAULT_ZONE_NOT_CLEAR, f"{visit.place} was disturbed each time the arm came.")

    async def _try(self, visit: _Visit, spot: Spot, view: PlaceScene) -> bool:
        mover = self._mover

        def as_seen() -> bool:
            now = self._sight.view(visit.place)
            if now is None or not self._sight.undisturbed(visit.place, view):
                return False
            return visit.taking or len(now.detections) <= len(view.detections)

        for action in visit.actions:
            z_m = self._z_m(visit, action)
            match action.primitive:
                case pb.PRIMITIVE_MOVE:
                    await mover.travel(mover.planner.above(spot.x_m, spot.y_m, z_m, spot.yaw_rad), action.speed_share)
                case pb.PRIMITIVE_SURROUND | pb.PRIMITIVE_INSERT:
                    if visit.taking:
                        await mover.open(action.opening_m)
                    if not await mover.vertical(z_m, action.speed_share, wanted=as_seen):
                        return False
                case pb.PRIMITIVE_GRASP:
                    await self._grasp(visit, action)
                case pb.PRIMITIVE_RELEASE:
                    await mover.open(action.opening_m)
                    self._sight.forget(visit.place)
                    self.released_at_s = self._clock.now_s() if visit is self._put else None
                case pb.PRIMITIVE_LIFT:
                    await mover.vertical(z_m, action.speed_share)
        return True

    async def _grasp(self, visit: _Visit, action: pb.Action) -> None:
        holds = await self._mover.grasp(self._size_m, action.force_n)
        self._sight.forget(visit.place)
        if not holds:
            await self._mover.open(visit.opening_m)
            raise MoveFailed(moves_pb2.FAULT_GRASP_MISSED, f"The gripper closed on nothing in {visit.place}.")

    async def _look(self, visit: _Visit, deadline_s: float) -> tuple[Spot, PlaceScene]:
        unfit: PlaceScene | None = None
        while self._clock.now_s() < deadline_s:
            view = self._sight.view(visit.place)
            if view is not None:
                if spot := self._spot(visit, view):
                    return spot, view
                unfit = unfit or view
                if view.frame_time_s - unfit.frame_time_s >= _DOUBT_S:
                    break
                self._sight.forget(visit.place)
            elif self._sight.covered_by_arm(visit.place):
                await self._mover.park()
            await self._mover.driver.tick()
        if unfit is None:
            raise MoveFailed(moves_pb2.FAULT_ZONE_NOT_CLEAR, f"{visit.place} was not seen clear of hands.")
        if not visit.taking:
            raise MoveFailed(moves_pb2.FAULT_TARGET_OCCUPIED, f"{visit.place} has no room.")
        if any(detection.part == self._part for detection in unfit.detections):
            raise MoveFailed(
                moves_pb2.FAULT_PART_NOT_SEEN, f"The parts in {visit.place} lie too close for the fingers."
            )
        raise MoveFailed(moves_pb2.FAULT_PART_NOT_SEEN, f"No {self._part} is seen in {visit.place}.")

    def _spot(self, visit: _Visit, view: PlaceScene) -> Spot | None:
        place, lying = self._places[visit.place], list(view.detections)
        if not visit.taking:
            return spot_to_put(place, lying, self._size_m, visit.opening_m)
        spot = spot_to_take(self._part, lying, self._size_m, visit.opening_m)
        return spot if spot and place.contains(spot.x_m, spot.y_m) else None

    def _z_m(self, visit: _Visit, action: pb.Action) -> float:
        least_m = TRAVEL_HEIGHT_M if action.primitive == pb.PRIMITIVE_MOVE else 0.0
        return self._places[visit.place].centre_m[2] + max(action.height_m, least_m)
