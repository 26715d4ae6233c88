"""Where a task's actions happen: a bin, a slot or a recorded place."""

from collections.abc import Mapping
from math import atan2
from typing import NamedTuple

from kitter.cell.file import Cell
from kitter.cell.places import Place
from kitter.errors import unknown_name
from kitter.robot.faults import MoveFailed
from kitter.robot.recorded import Recorded
from kitter.robot.spots import Spot, middle_of
from kitter.v1.moves_pb2 import FAULT_BAD_REQUEST


class Site(NamedTuple):
    name: str
    z_m: float
    """Of its surface."""
    middle: Spot
    fixed: bool
    """Whether things happen at `middle` itself, whatever a camera sees."""
    watched: str
    """The bin or slot that it is, or lies in; empty if no camera watches it."""
    place: Place | None


def site_named(name: str, cell: Cell, recorded: Mapping[str, Recorded]) -> Site:
    places = cell.places_of("bin") | cell.places_of("slot")
    if place := places.get(name):
        return Site(name, place.centre_m[2], middle_of(place), False, name, place)
    if name not in recorded:
        cause = unknown_name("bin, slot or recorded place", name, [*places, *recorded])
        raise MoveFailed(FAULT_BAD_REQUEST, f"The request cannot be used: {cause}.")
    pose = cell.robot.kinematics.tool_pose(recorded[name].joints_rad)
    x_m, y_m, z_m = pose[:3, 3].tolist()
    watched = next((each for each, place in places.items() if place.contains(x_m, y_m)), "")
    return Site(name, z_m, Spot(x_m, y_m, atan2(pose[1, 0], pose[0, 0])), True, watched, places.get(watched))
