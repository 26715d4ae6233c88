"""Checked segments for the controller to run: travel between places, and straight moves up and down."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from itertools import pairwise
from math import atan2, ceil, pi, remainder

import numpy as np

from kitter.cell.file import Cell
from kitter.errors import BadInput
from kitter.robot.collision import CONTENTS_HEIGHT_M, CollisionModel
from kitter.robot.faults import MoveFailed
from kitter.robot.kinematics import JOINT_SPEED_LIMIT_RAD_S, Array, pointing_down
from kitter.robot.search import way_round
from kitter.v1.moves_pb2 import FAULT_NO_PATH

TRAVEL_HEIGHT_M = CONTENTS_HEIGHT_M + 0.05
"""The least height of the tool point above a place, with room for the margin and a held part."""
TOOL_ACCELERATION_M_S2 = 2.0

_STEP_RAD = 0.015
"""No point of the arm is ever farther from a checked pose than the collision margin."""
_STEP_M = 0.01
_JOINT_ACCELERATION_RAD_S2 = 8.0
_JUMP_RAD = 0.1
"""In one step of a straight move. More means that it passes near a singularity."""


@dataclass(frozen=True)
class Segment:
    """One move of the controller, from rest to rest."""

    path_rad: Array
    """Closely spaced, (n, 6). The last is the goal."""
    tool_m: Array
    """The tool point along the path, (n, 3)."""
    straight: bool
    speed: float
    """Of the tool in m/s if straight, else of the leading joint in rad/s."""
    acceleration: float


class Planner:
    """Its methods raise `MoveFailed` where there is no way."""

    def __init__(self, cell: Cell) -> None:
        self.arm = cell.robot.kinematics
        self.home_rad = np.array(cell.robot.home_rad)
        self._speed_m_s = cell.robot.tool_speed_m_s
        self._model = lru_cache(maxsize=64)(partial(CollisionModel, cell))
        if not self._model(()).free(self.home_rad[None]).all():
            raise BadInput("the robot's home_rad puts the arm into an obstacle, a place, the operator's zone or itself")

    def above(self, x_m: float, y_m: float, z_m: float, yaw_rad: float) -> Array:
        """Joints that point the tool down there, in the posture of home. The fingers are alike, so either way round."""
        home_x_m, home_y_m = self.arm.tool_pose(self.home_rad)[:2, 3]
        near_rad = self.home_rad.copy()
        near_rad[0] += remainder(atan2(y_m, x_m) - atan2(home_y_m, home_x_m), 2 * pi)
        ways = [self.arm.nearest(pointing_down(x_m, y_m, z_m, yaw_rad + turn), near_rad) for turn in (0.0, pi)]
        reached = [joints for joints in ways if joints is not None]
        if not reached:
            raise MoveFailed(FAULT_NO_PATH, f"The point ({x_m:.3f}, {y_m:.3f}, {z_m:.3f}) is out of the arm's reach.")
        return min(reached, key=lambda joints: float(np.linalg.norm(joints - near_rad)))

    def travel(self, start_rad: Array, goal_rad: Array, held_size_m: Sequence[float], share: float) -> list[Segment]:
        """At no more than `share` of the speed limit, and above whatever lies in the places."""
        model = self._model(tuple(held_size_m))

        def free_between(first_rad: Array, second_rad: Array) -> bool:
            line = _line(first_rad, second_rad)
            return bool(model.free(line[::-8]).all() and model.free(line).all())

        waypoints: list[Array] | None = [start_rad, goal_rad]
        if not free_between(start_rad, goal_rad):
            ends_free = model.free(np.array(waypoints)).all()
            waypoints = way_round(start_rad, goal_rad, free_between) if ends_free else None
        if waypoints is None or not all(free_between(*leg) for leg in pairwise(waypoints) if len(waypoints) > 2):
            raise MoveFailed(FAULT_NO_PATH, "No path keeps clear of the obstacles and the operator's zone.")
        return [self._joint_segment(*leg, share) for leg in pairwise(waypoints)]

    def vertical(self, start_rad: Array, z_m: float, held_size_m: Sequence[float], share: float) -> Segment:
        """Straight up or down, until the tool point is at `z_m`."""
        pose = self.arm.tool_pose(start_rad)
        path = [start_rad]
        for height_m in np.linspace(pose[2, 3], z_m, 2 + int(abs(z_m - pose[2, 3]) / _STEP_M))[1:]:
            pose[2, 3] = height_m
            joints = self.arm.nearest(pose, path[-1])
            if joints is None or np.abs(joints - path[-1]).max() > _JUMP_RAD:
                raise MoveFailed(FAULT_NO_PATH, "The arm cannot move straight up or down there.")
            path.append(joints)
        path_rad = np.array(path)
        if not self._model(tuple(held_size_m), reaching_in=True).free(path_rad).all():
            raise MoveFailed(FAULT_NO_PATH, "An obstacle or the operator's zone is too near for the gripper.")
        return Segment(path_rad, self._tool_m(path_rad), True, share * self._speed_m_s, TOOL_ACCELERATION_M_S2)

    def _joint_segment(self, start_rad: Array, goal_rad: Array, share: float) -> Segment:
        path_rad = _line(start_rad, goal_rad)
        tool_m = self._tool_m(path_rad)
        step_rad = max(np.abs(path_rad[1] - path_rad[0]).max(), 1e-9)
        lever_m = max(float(np.linalg.norm(np.diff(tool_m, axis=0), axis=1).max() / step_rad), 1e-3)
        speed_rad_s = share * min(self._speed_m_s / lever_m, JOINT_SPEED_LIMIT_RAD_S / 2)
        acceleration_rad_s2 = min(TOOL_ACCELERATION_M_S2 / lever_m, _JOINT_ACCELERATION_RAD_S2)
        return Segment(path_rad, tool_m, False, speed_rad_s, acceleration_rad_s2)

    def _tool_m(self, path_rad: Array) -> Array:
        return self.arm.tool_pose(path_rad)[:, :3, 3]


def _line(start_rad: Array, goal_rad: Array) -> Array:
    # A joint counts by how much of the arm it swings.
    swing_rad = np.abs(goal_rad - start_rad) @ (1.0, 1.0, 0.7, 0.4, 0.4, 0.4)
    return np.linspace(start_rad, goal_rad, 2 + ceil(swing_rad / _STEP_RAD))
