"""Find an angle at which both fingers can come down beside a part."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import cv2
import numpy as np

from kitter.cell.places import Place
from kitter.robot.shape import FINGER_SIZE_M, STROKE_M

GAP_M = 0.006
"""Between each open finger and the part."""
_ROUND_TRIES = 12


class Footprint(NamedTuple):
    """A part on its place, in the base frame."""

    x_m: float
    y_m: float
    yaw_rad: float
    length_m: float
    width_m: float
    symmetry: int


def grasp_yaw_rad(part: Footprint, others: Sequence[Footprint], place: Place) -> float | None:
    """The yaw nearest to the part's own at which the fingers touch no other part and no wall; None if there is none."""
    if part.width_m >= STROKE_M:
        return None
    reach_m = part.width_m / 2 + GAP_M + FINGER_SIZE_M[0]
    near = [_outline_mm(other) for other in others if math.dist(other[:2], part[:2]) < reach_m + other.length_m]
    for yaw_rad in _yaws_rad(part):
        fingers = list(_fingers_mm(part, yaw_rad))
        if place.walled and not all(place.contains(*corner / 1000) for finger in fingers for corner in finger):
            continue
        if not any(cv2.intersectConvexConvex(finger, other)[0] > 0 for finger in fingers for other in near):
            return yaw_rad
    return None


def _yaws_rad(part: Footprint) -> list[float]:
    tries = part.symmetry // 2 if part.symmetry else _ROUND_TRIES
    turns_rad = sorted((math.remainder(math.pi * turn / tries, math.pi) for turn in range(max(tries, 1))), key=abs)
    return [math.remainder(part.yaw_rad + turn_rad, math.pi) for turn_rad in turns_rad]


def _fingers_mm(part: Footprint, yaw_rad: float) -> Iterator[cv2.typing.MatLike]:
    """The strip that each finger sweeps as it closes."""
    depth_m = GAP_M + FINGER_SIZE_M[1]
    for side in (1, -1):
        out_m = side * (part.width_m + depth_m) / 2
        x_m, y_m = part.x_m - out_m * math.sin(yaw_rad), part.y_m + out_m * math.cos(yaw_rad)
        yield _outline_mm(Footprint(x_m, y_m, yaw_rad, FINGER_SIZE_M[0], depth_m, 2))


def _outline_mm(part: Footprint) -> cv2.typing.MatLike:
    centre_mm, sides_mm = (1000 * part.x_m, 1000 * part.y_m), (1000 * part.length_m, 1000 * part.width_m)
    if part.symmetry in (2, 4):
        return cv2.boxPoints((centre_mm, sides_mm, math.degrees(part.yaw_rad)))
    angles_rad = np.linspace(0, math.tau, 12, endpoint=False)
    rim = np.column_stack([np.cos(angles_rad), np.sin(angles_rad)])
    return np.asarray(centre_mm + sum(sides_mm) / 4 * rim, np.float32)
