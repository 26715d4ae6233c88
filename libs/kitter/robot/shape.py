"""The arm, the gripper and what it holds as capsules: one shape for collision checks, masks and pictures."""

from collections.abc import Sequence
from math import hypot
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from kitter.robot.kinematics import Array, Kinematics

STROKE_M = 0.085
"""The widest gap between the fingers."""
FORCE_N = (20.0, 235.0)
"""The weakest and the firmest grip."""
FINGER_SIZE_M = (0.020, 0.008, 0.065)
"""Each finger is a box along the tool's x, y and z. Its tip is level with the tool point."""

Point = Sequence[float]


class Capsule(NamedTuple):
    """All points within `radius_m` of the line from `start_m` to `end_m`."""

    name: str
    link: int
    """The link that carries it: 0 is the base and 6 the flange."""
    start_m: Point
    end_m: Point
    radius_m: float


def link_capsules(arm: Kinematics, opening_m: float = STROKE_M, held_size_m: Sequence[float] = ()) -> list[Capsule]:
    """Each capsule in the frame of its link."""
    upper_m, fore_m = -arm.a_m[1], -arm.a_m[2]
    width_m, thickness_m, length_m = FINGER_SIZE_M
    tip_z, palm_z = arm.tool_length_m, arm.tool_length_m - length_m - 0.024
    finger_y, finger_radius_m = (opening_m + thickness_m) / 2, hypot(width_m, thickness_m) / 2
    left, right = ((0, side * finger_y) for side in (1, -1))
    capsules = [
        Capsule("base", 0, (0, 0, 0), (0, 0, arm.d_m[0]), 0.065),
        Capsule("shoulder", 1, (0, 0, 0), (0, 0, 0.136), 0.060),
        Capsule("upper-arm", 2, (upper_m, 0, 0.136), (0, 0, 0.136), 0.046),
        Capsule("elbow", 2, (0, 0, 0.136), (0, 0, 0.030), 0.058),
        Capsule("forearm", 3, (fore_m, 0, 0.016), (0, 0, 0.016), 0.039),
        Capsule("wrist-1", 3, (0, 0, 0), (0, 0, arm.d_m[3]), 0.040),
        Capsule("wrist-2", 4, (0, 0, -0.016), (0, 0, arm.d_m[4]), 0.040),
        Capsule("wrist-3", 5, (0, 0, -0.016), (0, 0, arm.d_m[5] - 0.020), 0.040),
        Capsule("gripper", 6, (0, 0, 0), (0, 0, palm_z - 0.014), 0.038),
        Capsule("palm", 6, (0, -0.036, palm_z), (0, 0.036, palm_z), 0.024),
        Capsule("left-finger", 6, (*left, palm_z), (*left, tip_z - thickness_m / 2), finger_radius_m),
        Capsule("right-finger", 6, (*right, palm_z), (*right, tip_z - thickness_m / 2), finger_radius_m),
    ]
    if held_size_m:
        # The fingertips reach nearly to the underside of what they take.
        length, width, height = held_size_m
        middle_z, radius_m = tip_z - height / 2, hypot(width, height) / 2
        capsules.append(Capsule("held", 6, (-length / 2, 0, middle_z), (length / 2, 0, middle_z), radius_m))
    return capsules


def base_capsules(
    arm: Kinematics, joints_rad: ArrayLike, opening_m: float = STROKE_M, held_size_m: Sequence[float] = ()
) -> list[Capsule]:
    """Each capsule in the base frame."""
    frames = arm.link_frames(joints_rad)
    return [
        capsule._replace(
            start_m=_placed(frames[capsule.link], capsule.start_m), end_m=_placed(frames[capsule.link], capsule.end_m)
        )
        for capsule in link_capsules(arm, opening_m, held_size_m)
    ]


def _placed(base_tform_link: Array, point_m: Point) -> Point:
    return tuple((base_tform_link[:3, :3] @ np.asarray(point_m) + base_tform_link[:3, 3]).tolist())
