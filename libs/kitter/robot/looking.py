"""Wait until a camera has shown where, at a site, to take a part or to put one down."""

from collections.abc import Sequence
from typing import NamedTuple

from kitter.robot.admission import Visit
from kitter.robot.faults import MoveFailed
from kitter.robot.mover import Mover
from kitter.robot.sight import Sight
from kitter.robot.spots import Spot, spot_to_put, spot_to_take
from kitter.runtime.clock import Clock
from kitter.v1.moves_pb2 import FAULT_PART_NOT_SEEN, FAULT_TARGET_OCCUPIED, FAULT_ZONE_NOT_CLEAR
from kitter.v1.perception_pb2 import PlaceScene

_DOUBT_S = 3.0
"""How long a place must be seen unfit before that is believed. One frame can err."""


class Found(NamedTuple):
    spot: Spot
    view: PlaceScene | None = None
    """What it was found in; None where no camera was asked."""
    room: bool = False
    """Whether it is room for the part, and not the part."""


class Lookout:
    def __init__(self, part: str, size_m: Sequence[float], mover: Mover, sight: Sight, clock: Clock) -> None:
        self._part = part
        self._size_m = size_m
        self._mover = mover
        self._sight = sight
        self._clock = clock

    async def find(self, visit: Visit, deadline_s: float, *, room: bool) -> Found:
        """The arm goes nowhere but out of the camera's way."""
        name, sight = visit.site.watched, self._sight
        if not name:
            return Found(visit.site.middle)
        unfit: PlaceScene | None = None
        while self._clock.now_s() < deadline_s:
            self._mover.driver.heed()
            if (view := sight.view(name)) is not None:
                if spot := self._spot(visit, view, room):
                    return Found(visit.site.middle if visit.site.fixed else spot, view, room)
                unfit = unfit or view
                if view.frame_time_s - unfit.frame_time_s >= _DOUBT_S:
                    break
                sight.forget(name)
            elif sight.covered_by_arm(name) and not self._mover.parked:
                await self._mover.park(wanted=lambda: sight.view(name) is None)
                continue
            await self._mover.driver.tick()
        raise self._failure(name, unfit, room)

    def stands(self, visit: Visit, found: Found) -> bool:
        """Whether the site is still as it was found."""
        if found.view is None:
            return True
        now = self._sight.view(visit.site.watched)
        if now is None or not self._sight.undisturbed(visit.site.watched, found.view):
            return False
        return not found.room or len(now.detections) <= len(found.view.detections)

    def _spot(self, visit: Visit, view: PlaceScene, room: bool) -> Spot | None:
        place, lying = visit.site.place, list(view.detections)
        assert place is not None
        opening_m = max(action.opening_m for action in visit.actions)
        if room:
            return None if visit.site.fixed and lying else spot_to_put(place, lying, self._size_m, opening_m)
        spot = spot_to_take(self._part, lying, self._size_m, opening_m)
        return spot if spot and place.contains(spot.x_m, spot.y_m) else None

    def _failure(self, name: str, unfit: PlaceScene | None, room: bool) -> MoveFailed:
        if unfit is None:
            return MoveFailed(FAULT_ZONE_NOT_CLEAR, f"{name} was not seen whole and clear of hands.")
        if room:
            return MoveFailed(FAULT_TARGET_OCCUPIED, f"{name} has no room.")
        if any(detection.part == self._part and detection.sure for detection in unfit.detections):
            return MoveFailed(FAULT_PART_NOT_SEEN, f"The parts in {name} lie too close for the fingers.")
        return MoveFailed(FAULT_PART_NOT_SEEN, f"No {self._part} is seen in {name}.")
