"""The arm with its load, and the cell about it, as the path checks see them."""

from collections.abc import Collection
from math import ceil, dist, hypot, pi
from typing import NamedTuple

import numpy as np

from kitter.cell.file import Cell
from kitter.cell.layout import contents_of
from kitter.cell.places import Box
from kitter.robot.kinematics import JOINT_LIMIT_RAD, Array, Kinematics, transform, turned_about_z
from kitter.robot.paths.model import Chain, CollisionModel, Obstacle, Sphere
from kitter.robot.paths.urdf import Arm
from kitter.robot.shape import STROKE_M, Capsule, link_capsules

_TOUCHING = ("left-finger", "right-finger", "held")
_APART_IN_CHAIN = 3
"""Links that are closer in the chain than this cannot meet within the joints' limits."""


class Load(NamedTuple):
    """What is at the end of the arm."""

    opening_m: float = STROKE_M
    size_m: tuple[float, ...] = ()
    """Of the held part, if there is one."""
    below_m: float = 0.0
    """How far that reaches below the fingertips."""


def travel_model(cell: Cell, chain: Chain) -> CollisionModel:
    """It keeps the arm above whatever may lie in the places."""
    contents = [_obstacle(contents_of(place), ["base"]) for place in cell.places.values()]
    return CollisionModel(chain, [*_fixed(cell, ()), *contents], cell.robot.margin_m)


def reaching_model(cell: Cell, chain: Chain, floors: Collection[str]) -> CollisionModel:
    """The arm may enter the places, and the fingers and their part may touch the obstacles named in `floors`."""
    return CollisionModel(chain, _fixed(cell, floors), cell.robot.margin_m)


def arm_chain(arm: Kinematics, load: Load, base_tform_arm: Array | None = None) -> Chain:
    before = np.array([np.eye(4) if base_tform_arm is None else base_tform_arm, *arm.links])
    spheres = []
    for capsule in link_capsules(arm, load.opening_m, load.size_m):
        centres_m, radius_m = _row(capsule)
        centres_m[:, 2] += load.below_m * (capsule.name == "held")
        turn, shift_m = before[capsule.link, :3, :3], before[capsule.link, :3, 3]
        spheres += [Sphere(capsule.name, capsule.link, at_m, radius_m) for at_m in centres_m @ turn.T + shift_m]
    return Chain(before[:6] @ arm.corrections, spheres, lambda a, b: b.link - a.link >= _APART_IN_CHAIN)


def plain_ur5() -> Arm:
    """With an open 2F-85, in ROS's `base_link`, which is the controller's base turned by half a turn."""
    chain = arm_chain(Kinematics.of("ur5", tool_length_m=0.16), Load(), turned_about_z(pi))
    return Arm(chain, -JOINT_LIMIT_RAD, JOINT_LIMIT_RAD)


def _fixed(cell: Cell, floors: Collection[str]) -> list[Obstacle]:
    assert cell.operator_zone is not None
    boxes = [_obstacle(box, ["base", *_TOUCHING * (name in floors)]) for name, box in cell.obstacles.items()]
    return [_obstacle(cell.operator_zone, ()), *boxes]


def _obstacle(box: Box, spares: Collection[str]) -> Obstacle:
    return Obstacle("box", box.size_m, transform(box.centre_m), spares)


def _row(capsule: Capsule) -> tuple[Array, float]:
    """Spheres that together enclose it."""
    length_m = dist(capsule.start_m, capsule.end_m)
    gaps = max(ceil(length_m / max(capsule.radius_m, 0.012)), 1)
    return np.linspace(capsule.start_m, capsule.end_m, gaps + 1), hypot(capsule.radius_m, length_m / gaps / 2)
