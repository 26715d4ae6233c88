"""Where in a place to take a part, and where to put one down."""

from collections.abc import Sequence
from math import cos, pi, sin
from typing import NamedTuple

import numpy as np

from kitter.cell.places import Place
from kitter.robot.kinematics import Array
from kitter.robot.shape import FINGER_SIZE_M
from kitter.v1.perception_pb2 import Detection

_AMPLE_M = 0.01
_LEAST_GAP_M = 0.003
_UNIT_SQUARE = np.stack(np.meshgrid(*[np.linspace(-0.5, 0.5, 7)] * 2), axis=-1).reshape(-1, 2)


class Spot(NamedTuple):
    x_m: float
    y_m: float
    yaw_rad: float


def middle_of(place: Place) -> Spot:
    """Along its longer side."""
    return Spot(*place.centre_m[:2], 0.0 if place.size_m[0] >= place.size_m[1] else pi / 2)


def spot_to_take(part: str, lying: Sequence[Detection], size_m: Sequence[float], opening_m: float) -> Spot | None:
    """The surest of the parts around which the open fingers have most room; None if they fit around none."""
    fingers_m = _fingers(opening_m)
    ranked = []
    for chosen in (each for each in lying if each.part == part and each.sure and each.HasField("grasp_yaw_rad")):
        others = [detection for detection in lying if detection is not chosen]
        for turn in (0.0, pi / 2) if _is_round(size_m) else (0.0,):
            spot = Spot(chosen.x_m, chosen.y_m, chosen.grasp_yaw_rad + turn)
            gap_m = _gaps_m(_turned(fingers_m, spot.yaw_rad) + spot[:2], others, size_m).min()
            if gap_m > 0:
                ranked.append((min(gap_m, _AMPLE_M), chosen.score, -turn, spot))
    return max(ranked)[-1] if ranked else None


def spot_to_put(place: Place, lying: Sequence[Detection], size_m: Sequence[float], opening_m: float) -> Spot | None:
    """The middle of an empty slot, or the roomiest spot of a bin; None if there is no room."""
    if not lying:
        return middle_of(place)
    if place.kind == "slot":
        return None
    body_m = _UNIT_SQUARE * size_m[:2]
    if _is_round(size_m):
        body_m = body_m[np.linalg.norm(body_m, axis=1) <= 0.53 * size_m[0]]
    grid = np.stack(np.meshgrid(*[np.linspace(-0.5, 0.5, 15)] * 2), axis=-1).reshape(-1, 2)
    ranked = []
    for yaw_rad in (0.0, pi / 2):
        play_m = place.size_m - np.abs(_turned(np.array(size_m[:2]) * [[1, 1], [1, -1]], yaw_rad)).max(axis=0)
        centres_m = place.centre_m[:2] + grid * np.maximum(play_m - 2 * _AMPLE_M, 0.0)
        outline_m = _turned(np.vstack([body_m, _fingers(opening_m)]), yaw_rad)
        gaps_m = _gaps_m(centres_m[:, None] + outline_m, lying, size_m).min(axis=1)
        x_m, y_m = centres_m[gaps_m.argmax()].tolist()
        ranked.append((gaps_m.max(), Spot(x_m, y_m, yaw_rad)))
    gap_m, spot = max(ranked)
    return spot if gap_m >= _LEAST_GAP_M else None


def _fingers(opening_m: float) -> Array:
    """Points that cover both fingers from above, in the tool's frame."""
    finger_m, offset_m = _UNIT_SQUARE * FINGER_SIZE_M[:2], np.array([0.0, (opening_m + FINGER_SIZE_M[1]) / 2])
    return np.vstack([finger_m + offset_m, finger_m - offset_m])


def _gaps_m(points_m: Array, lying: Sequence[Detection], size_m: Sequence[float]) -> Array:
    """From each point to the nearest part, all of which are taken to be of this size. Not above 0 inside one."""
    gaps_m = np.full(points_m.shape[:-1], np.inf)
    for other in lying:
        local_m = _turned(points_m - (other.x_m, other.y_m), -other.yaw_rad)
        if _is_round(size_m):
            gap_m = np.linalg.norm(local_m, axis=-1) - size_m[0] / 2
        else:
            gap_m = np.linalg.norm(np.maximum(np.abs(local_m) - np.array(size_m[:2]) / 2, 0.0), axis=-1)
        gaps_m = np.minimum(gaps_m, gap_m)
    return gaps_m


def _is_round(size_m: Sequence[float]) -> bool:
    return size_m[0] == size_m[1]


def _turned(points_m: Array, yaw_rad: float) -> Array:
    turn: Array = np.array([[cos(yaw_rad), sin(yaw_rad)], [-sin(yaw_rad), cos(yaw_rad)]])
    return points_m @ turn
