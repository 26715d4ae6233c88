"""A pocket on the bench for a part to be put or pressed into."""

from math import pi, sqrt
from typing import Any, NamedTuple

import mujoco
from scipy.spatial.transform import Rotation

DEPTH_M = 0.008
PROUD_M = 0.003
"""How far a press fit keeps the part off the bottom until it is pressed."""
_LEAD_IN_M = 0.003
_WALL_M = 0.006
_PARTS_ONLY = {"contype": 4, "conaffinity": 0}
"""Its walls leave room for the fingers."""


class Seat(NamedTuple):
    """Along the base's axes, with its bottom on the bench."""

    fit_n: float = 0.0
    """The force that presses a part home; 0 for one that drops in."""
    play_m: float = 0.002
    """On each side."""


def add_seat(spec: Any, seat: Seat, x_m: float, y_m: float, size_m: tuple[float, ...]) -> None:
    """`size_m` is that of the part."""
    box, halves_m = mujoco.mjtGeom.mjGEOM_BOX, (size_m[0] / 2 + seat.play_m, size_m[1] / 2 + seat.play_m)
    throat_m = DEPTH_M - _LEAD_IN_M
    for side in range(4):
        yaw = Rotation.from_euler("z", side * pi / 2)
        wall = spec.worldbody.add_body(pos=(x_m, y_m, 0), quat=yaw.as_quat(scalar_first=True))
        out_m, along_m = halves_m[side % 2], halves_m[1 - side % 2] + _WALL_M
        upright_m = (_WALL_M / 2, along_m, throat_m / 2)
        wall.add_geom(type=box, size=upright_m, pos=(out_m + _WALL_M / 2, 0, throat_m / 2), **_PARTS_ONLY)
        # A bar that stands on one edge is the lead-in.
        on_edge = Rotation.from_euler("y", pi / 4).as_quat(scalar_first=True)
        bar_m = (_LEAD_IN_M / sqrt(2), along_m, _LEAD_IN_M / sqrt(2))
        wall.add_geom(type=box, size=bar_m, pos=(out_m + _LEAD_IN_M, 0, throat_m), quat=on_edge, **_PARTS_ONLY)
    if seat.fit_n:
        plunger = spec.worldbody.add_body(pos=(x_m, y_m, PROUD_M - 0.01), gravcomp=1)
        plunger.add_geom(type=box, size=(*halves_m, 0.01), mass=0.05, **_PARTS_ONLY)
        slide = plunger.add_joint(type=mujoco.mjtJoint.mjJNT_SLIDE, axis=(0, 0, 1), armature=5, damping=50)
        slide.frictionloss, slide.solimp_friction[:2] = seat.fit_n, (0.9999, 0.9999)
