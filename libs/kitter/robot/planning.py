"""Checked segments for the controller to run: travel between places, straight moves, and turns of the tool."""

from collections import OrderedDict
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from itertools import pairwise
from math import atan2, dist, inf, pi, remainder, sqrt

import numpy as np
from numpy.typing import ArrayLike

from kitter.cell.file import Cell
from kitter.cell.layout import TRAVEL_HEIGHT_M
from kitter.errors import BadInput
from kitter.robot.collision import Load, arm_chain, reaching_model, travel_model
from kitter.robot.faults import MoveFailed
from kitter.robot.kinematics import JOINT_LIMIT_RAD, JOINT_SPEED_LIMIT_RAD_S, Array, pointing_down
from kitter.robot.paths.model import FINE_RAD, CollisionModel, fine_line
from kitter.robot.paths.search import way_round
from kitter.v1.moves_pb2 import FAULT_NO_PATH

TOOL_ACCELERATION_M_S2 = 2.0

_JOINT_SPEED_RAD_S = 0.9 * JOINT_SPEED_LIMIT_RAD_S
_JOINT_ACCELERATION_RAD_S2 = 8.0
_TURNING_RAD_S = 1.0
_CREEPING_M_S = 0.001
_STEP_M = 0.005
_JUMP_RAD = 0.08
"""In one step of a straight move. More means that it passes near a singularity."""
_LEVEL_M = 0.005
"""Heights that differ by less are the same."""

_SEARCH_S = 2.0
_LEVEL_STATE = np.diag([1.0, 1.0, 0.7, 0.3, 0.3, 0.15])
_LEVEL_STATE[1:3, 3] = 0.3
"""The search has the tool's pitch in place of the first wrist. It leaves that alone, so a cup stays level."""
_DETOUR = np.array([1.0, 1.0, 0.7, 1e-4, 1e-4, 0.15])
_REMEMBERED_WAYS = 256
_SAME_ENDS_RAD = 0.25


@dataclass(frozen=True)
class Segment:
    """One move of the controller, from rest to rest."""

    path_rad: Array
    """As the controller will run it, in samples at most `FINE_RAD` apart, (n, 6). The last is the goal."""
    tool_m: Array
    """The tool point along the path, (n, 3)."""
    straight: bool
    speed: float
    """Of the tool in m/s if straight, else of the leading joint in rad/s."""
    acceleration: float
    model: CollisionModel
    """What it was checked against."""
    force_n: float = inf
    """It stops on meeting this."""
    torque_nm: float = inf

    @property
    def seconds(self) -> float:
        ends = self.tool_m[[0, -1]] if self.straight else self.path_rad[[0, -1]]
        length = float(np.linalg.norm(ends[1] - ends[0], 2 if self.straight else inf))
        top_speed = min(self.speed, sqrt(length * self.acceleration))
        return length / top_speed + top_speed / self.acceleration if top_speed else 0.0


class Planner:
    """Its methods raise `MoveFailed` where there is no way."""

    def __init__(self, cell: Cell) -> None:
        self.cell = cell
        self.arm = cell.robot.kinematics
        self.home_rad = np.array(cell.robot.home_rad)
        self._home_bearing_rad = atan2(*self.arm.tool_pose(self.home_rad)[1::-1, 3])
        chain = lru_cache(maxsize=256)(partial(arm_chain, self.arm))
        self._travel_model = lru_cache(maxsize=256)(lambda load: travel_model(cell, chain(load)))
        self._reaching_model = lru_cache(maxsize=256)(lambda load, floors: reaching_model(cell, chain(load), floors))
        self._ways: OrderedDict[bytes, Array] = OrderedDict()
        if not self._travel_model(Load()).free_line(np.array([self.home_rad] * 2)):
            raise BadInput("the robot's home_rad puts the arm into an obstacle, a place, the operator's zone or itself")

    def reach(self, *base_tform_tool: Array) -> Array:
        """Joints in the posture of home, for whichever of these poses of one point turns them least."""
        x_m, y_m, z_m = base_tform_tool[0][:3, 3]
        near_rad = self.home_rad.copy()
        near_rad[0] += remainder(atan2(y_m, x_m) - self._home_bearing_rad, 2 * pi)
        reached = [joints for pose in base_tform_tool if (joints := self.arm.nearest(pose, near_rad)) is not None]
        if not reached:
            raise MoveFailed(FAULT_NO_PATH, f"The point ({x_m:.3f}, {y_m:.3f}, {z_m:.3f}) is out of the arm's reach.")
        return min(reached, key=lambda joints: float(np.linalg.norm(joints - near_rad)))

    def above(self, x_m: float, y_m: float, z_m: float, yaw_rad: float) -> Array:
        """Joints that point the tool down there. The fingers are alike, so either way round."""
        return self.reach(*(pointing_down(x_m, y_m, z_m, yaw_rad + turn) for turn in (0.0, pi)))

    def surface_z_m(self, x_m: float, y_m: float) -> float:
        """That of the nearest place."""
        return min(self.cell.places.values(), key=lambda place: dist(place.centre_m[:2], (x_m, y_m))).centre_m[2]

    def travel(self, start_rad: Array, goal_rad: Array, load: Load, share: float) -> list[Segment]:
        """Straight up out of any place, and then above them all, at no more than `share` of the speed limit."""
        model = self._travel_model(load._replace(opening_m=Load().opening_m))
        segments = self._rise(start_rad, load, share, model)
        ends_rad = np.array([segments[-1].path_rad[-1] if segments else start_rad, goal_rad])
        waypoints_rad = ends_rad if model.free_line(ends_rad) else self._way_round(ends_rad, model)
        speed_m_s = share * self.cell.robot.tool_speed_m_s
        legs = pairwise(waypoints_rad)
        return segments + [self._joint_segment(*leg, model, speed_m_s, share * _JOINT_SPEED_RAD_S) for leg in legs]

    def straight(self, start_rad: Array, goal_m: ArrayLike, load: Load, speed_m_s: float, force_n: float) -> Segment:
        """The tool point goes along a line, and the tool does not turn."""
        path_rad = self._straight_path(start_rad, np.asarray(goal_m, dtype=float))
        tool_m = self._tool_m(path_rad)
        model = self._reaching(load, tool_m[:, 2].min())
        if turn_rad := np.abs(np.diff(path_rad, axis=0)).max():  # Near a singularity, a joint sets the pace.
            speed_m_s = min(speed_m_s, max(_JOINT_SPEED_RAD_S * dist(*tool_m[:2]) / turn_rad, _CREEPING_M_S))
        return _checked(Segment(path_rad, tool_m, True, speed_m_s, TOOL_ACCELERATION_M_S2, model, force_n))

    def turn(self, start_rad: Array, angle_rad: float, load: Load, share: float, force_n: float) -> Segment:
        """Of a tool that points down, anticlockwise as seen from above."""
        goal_rad = start_rad - (0, 0, 0, 0, 0, angle_rad)
        model = self._reaching(load, self._tool_m(start_rad)[2])
        segment = self._joint_segment(start_rad, goal_rad, model, inf, share * _TURNING_RAD_S)
        return replace(segment, force_n=force_n, torque_nm=self.cell.robot.max_torque_nm)

    def rest_of(self, segment: Segment, start_rad: Array) -> Segment:
        """After braking, which may have left the path a little."""
        if segment.straight:
            path_rad = self._straight_path(start_rad, segment.tool_m[-1])
        else:
            path_rad = fine_line(start_rad, segment.path_rad[-1])
        return _checked(replace(segment, path_rad=path_rad, tool_m=self._tool_m(path_rad)))

    def _rise(self, start_rad: Array, load: Load, share: float, model: CollisionModel) -> list[Segment]:
        x_m, y_m, z_m = self._tool_m(start_rad)
        clear_z_m = self.surface_z_m(x_m, y_m) + travel_height_m(load)
        if z_m > clear_z_m - _LEVEL_M:
            if model.free([start_rad])[0]:
                return []
            clear_z_m = z_m + TRAVEL_HEIGHT_M  # It stands on something that is no place.
        robot = self.cell.robot
        return [self.straight(start_rad, (x_m, y_m, clear_z_m), load, share * robot.tool_speed_m_s, robot.max_force_n)]

    def _way_round(self, ends_rad: Array, model: CollisionModel) -> Array:
        """A way that was found between nearly the same ends is used again, if it is still free."""
        key = np.round(ends_rad / _SAME_ENDS_RAD).astype(np.int8).tobytes()
        if (known_rad := self._ways.get(key)) is not None:
            known_rad[[0, -1]] = ends_rad
            if all(model.free_line(np.array(leg)) for leg in pairwise(known_rad)):
                return known_rad.copy()
        states = ends_rad @ _LEVEL_STATE
        limits = np.array([states.min(axis=0) - _DETOUR, states.max(axis=0) + _DETOUR])
        found_rad = way_round(model, ends_rad, _LEVEL_STATE, limits, _SEARCH_S) if model.free(ends_rad).all() else None
        if found_rad is None:
            raise MoveFailed(FAULT_NO_PATH, "No path keeps clear of the obstacles and the operator's zone.")
        self._ways[key] = found_rad.copy()
        if len(self._ways) > _REMEMBERED_WAYS:
            self._ways.popitem(last=False)
        return found_rad

    def _straight_path(self, start_rad: Array, goal_m: Array) -> Array:
        pose = self.arm.tool_pose(start_rad)
        steps = 1 + int(np.linalg.norm(goal_m - pose[:3, 3]) / _STEP_M)
        poses = np.tile(pose, (steps + 1, 1, 1))
        poses[:, :3, 3] = np.linspace(pose[:3, 3], goal_m, steps + 1)
        path_rad = self.arm.refined(poses, np.tile(start_rad, (steps + 1, 1)))
        if path_rad is None or (jump_rad := np.abs(np.diff(path_rad, axis=0)).max()) > _JUMP_RAD:
            raise MoveFailed(FAULT_NO_PATH, "The arm cannot move straight there.")
        at = np.linspace(0, steps, 1 + steps * (1 + int(jump_rad / FINE_RAD)))
        return np.column_stack([np.interp(at, np.arange(steps + 1), angles_rad) for angles_rad in path_rad.T])

    def _reaching(self, load: Load, lowest_tool_z_m: float) -> CollisionModel:
        floor_z_m = lowest_tool_z_m - load.below_m + _LEVEL_M
        tops_m = {name: box.centre_m[2] + box.size_m[2] / 2 for name, box in self.cell.obstacles.items()}
        return self._reaching_model(load, tuple(name for name, top_m in tops_m.items() if top_m <= floor_z_m))

    def _joint_segment(
        self, start_rad: Array, goal_rad: Array, model: CollisionModel, speed_m_s: float, speed_rad_s: float
    ) -> Segment:
        path_rad = fine_line(start_rad, goal_rad)
        tool_m = self._tool_m(path_rad)
        step_rad = max(np.abs(path_rad[1] - path_rad[0]).max(), 1e-9)
        lever_m = max(float(np.linalg.norm(np.diff(tool_m, axis=0), axis=1).max() / step_rad), 1e-3)
        acceleration_rad_s2 = min(TOOL_ACCELERATION_M_S2 / lever_m, _JOINT_ACCELERATION_RAD_S2)
        speed_rad_s = min(speed_m_s / lever_m, speed_rad_s)
        return _checked(Segment(path_rad, tool_m, False, speed_rad_s, acceleration_rad_s2, model))

    def _tool_m(self, path_rad: Array) -> Array:
        return self.arm.tool_pose(path_rad)[..., :3, 3]


def travel_height_m(load: Load) -> float:
    """The least height of the tool point above a place, on the way."""
    return TRAVEL_HEIGHT_M + max(load.below_m - _LEVEL_M, 0.0)


def _checked(segment: Segment) -> Segment:
    """The final check, on every sample. It relies on nothing that the search has shown."""
    if not (np.abs(segment.path_rad) <= JOINT_LIMIT_RAD).all():
        raise MoveFailed(FAULT_NO_PATH, "A joint would pass its limit.")
    if not segment.model.free(segment.path_rad).all():
        raise MoveFailed(FAULT_NO_PATH, "The arm would come too near an obstacle, the operator's zone or itself.")
    return segment
