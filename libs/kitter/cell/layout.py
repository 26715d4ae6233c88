"""What can be wrong with where a cell file puts things, as far as that shows without planning a path."""

import re
from collections.abc import Iterator, Mapping
from itertools import combinations, product

import numpy as np

from kitter.cell.places import Box, Place
from kitter.cell.robot import Robot
from kitter.files.documents import Keys
from kitter.robot.kinematics import pointing_down
from kitter.robot.shape import STROKE_M

CONTENTS_HEIGHT_M = 0.05
"""Whatever lies in a place is taken to be no taller."""
TRAVEL_HEIGHT_M = CONTENTS_HEIGHT_M + 0.05
"""The least height of the tool point above a place, with room for the margin and a held part."""

_TOUCHING_M = 0.001


def layout_faults(
    robot: Robot, places: Mapping[str, Place], operator_zone: Box, obstacles: Mapping[str, Box]
) -> Iterator[tuple[Keys, str]]:
    """Each with the keys of the value that it is about. `places` are the bins and the slots."""
    if not re.fullmatch(r"[\w.-]+", robot.address):
        yield ("robot", "address"), "the robot's address is a host's name or its IPv4 address, without a port"
    if _overlap(operator_zone, Box(centre_m=(0, 0, 0.1), size_m=(0.16, 0.16, 0.2))):
        yield ("operator_zone",), "the operator's zone holds the robot's base"
    if robot.kinematics.tool_pose(robot.home_rad)[2, 2] > -0.9:
        yield ("robot", "home_rad"), "the tool must point down at home, since every grasp keeps home's posture"
    for name, place in places.items():
        for cause in _place_faults(robot, place, operator_zone, obstacles):
            yield ("places", name), f"{name} {cause}"
    for (first, one), (second, other) in combinations(places.items(), 2):
        if _overlap(contents_of(one), contents_of(other)):
            yield ("places", second), f"{second} overlaps {first}"


def contents_of(place: Place, height_m: float = CONTENTS_HEIGHT_M) -> Box:
    x_m, y_m, z_m = place.centre_m
    return Box(centre_m=(x_m, y_m, z_m + height_m / 2), size_m=(*place.size_m, height_m))


def _place_faults(robot: Robot, place: Place, operator_zone: Box, obstacles: Mapping[str, Box]) -> Iterator[str]:
    above = contents_of(place, TRAVEL_HEIGHT_M)
    corners_m = np.add(above.centre_m, np.multiply(list(product((-0.5, 0.5), repeat=3)), above.size_m)).tolist()
    for x_m, y_m, z_m in corners_m:
        if robot.kinematics.nearest(pointing_down(x_m, y_m, z_m, 0), robot.home_rad) is None:
            yield f"is out of the arm's reach at ({x_m:.3f}, {y_m:.3f}, {z_m:.3f}); lengths are in metres"
            break
    if _overlap(above, operator_zone):
        yield "reaches into the operator's zone, which the arm never enters"
    yield from (f"is covered by the obstacle {name!r}" for name, box in obstacles.items() if _overlap(above, box))
    if place.cup and place.cup.mass_kg > robot.payload_kg:
        yield f"has cups of {place.cup.mass_kg:g} kg, more than the robot's payload_kg of {robot.payload_kg:g}"
    if place.cup and place.cup.size_m[1] >= STROKE_M:
        yield f"has cups that are too wide for the gripper's {STROKE_M} m"


def _overlap(one: Box, other: Box) -> bool:
    sides = zip(one.centre_m, other.centre_m, one.size_m, other.size_m, strict=True)
    return all(abs(a_m - b_m) < (a_size_m + b_size_m) / 2 - _TOUCHING_M for a_m, b_m, a_size_m, b_size_m in sides)
