"""What each primitive means, as segments. A rehearsal and a real run both take them from here."""

from math import cos, pi, sin

import numpy as np

from kitter.robot.admission import Errand
from kitter.robot.collision import Load
from kitter.robot.kinematics import Array
from kitter.robot.planning import Planner, Segment, travel_height_m
from kitter.robot.spots import Spot
from kitter.v1 import transfer_pb2 as pb

_FIRST_RUN_SHARE = 0.5
_FEELING_M = 0.02
"""How far above where it expects contact the tool slows to the contact speed."""
_CHORDS = 12
"""In one circle."""


class Choreography:
    def __init__(self, planner: Planner, errand: Errand) -> None:
        self._planner = planner
        self._robot = planner.cell.robot
        self._size_m = tuple(errand.task.workpiece.size_m)
        self._share = errand.speed_share * (_FIRST_RUN_SHARE if errand.task.standing == pb.STANDING_APPROVED else 1)

    def load_in(self, action: pb.Action, load: Load, height_m: float) -> Load:
        """What is at the end of the arm once the fingers have done their part, with the tool at `height_m`."""
        if action.primitive == pb.PRIMITIVE_GRASP:  # In whole millimetres, so that few collision models are made.
            return Load(self._size_m[1], self._size_m, max(round(height_m, 3), 0.0))
        sets_fingers = action.primitive in (pb.PRIMITIVE_SURROUND, pb.PRIMITIVE_PRESS) and not load.size_m
        return Load(action.opening_m) if sets_fingers or action.primitive == pb.PRIMITIVE_RELEASE else load

    def segments(self, action: pb.Action, spot: Spot, z_m: float, start_rad: Array, load: Load) -> list[Segment]:
        """`z_m` is the height of the site's surface."""
        planner, share = self._planner, self._share * action.speed_share
        force_n = action.force_n or self._robot.max_force_n
        fast_m_s, slow_m_s = share * self._robot.tool_speed_m_s, self._robot.contact_speed_m_s * self._share
        here_m = planner.arm.tool_pose(start_rad)[:3, 3]
        offset_m = _in_base(list(action.offset_m) or [0, 0, 0], spot.yaw_rad)

        def at(height_m: float) -> Array:
            return np.array([*here_m[:2], z_m + height_m])

        def lines(*legs: tuple[Array, float, float]) -> list[Segment]:
            """Each leg is a goal, a speed and a force."""
            made: list[Segment] = []
            for goal_m, speed_m_s, limit_n in legs:
                from_rad = made[-1].path_rad[-1] if made else start_rad
                made.append(planner.straight(from_rad, goal_m, load, min(speed_m_s, fast_m_s), limit_n))
            return made

        def feeling_down(from_height_m: float) -> list[Segment]:
            approach = [(at(from_height_m), fast_m_s, self._robot.max_force_n)] * bool(z_m + from_height_m < here_m[2])
            return lines(*approach, (at(action.height_m), slow_m_s, force_n))

        match action.primitive:
            case pb.PRIMITIVE_MOVE:
                height_m = max(action.height_m + offset_m[2], travel_height_m(load))
                goal_rad = planner.above(spot.x_m + offset_m[0], spot.y_m + offset_m[1], z_m + height_m, spot.yaw_rad)
                return planner.travel(start_rad, goal_rad, load, share)
            case pb.PRIMITIVE_SURROUND:
                middle_m = at(action.height_m)
                return lines(*((point_m, fast_m_s, force_n) for point_m in (middle_m, *_circles(middle_m, action))))
            case pb.PRIMITIVE_INSERT if action.force_n:
                return feeling_down(max(action.height_m, load.below_m) + _FEELING_M)
            case pb.PRIMITIVE_PRESS:
                expected_m = load.below_m if load.size_m else self._size_m[2]
                return feeling_down(max(action.height_m, expected_m) + _FEELING_M)
            case pb.PRIMITIVE_INSERT | pb.PRIMITIVE_LIFT:
                return lines((at(action.height_m), fast_m_s, force_n))
            case pb.PRIMITIVE_PUSH | pb.PRIMITIVE_PULL:
                return lines((here_m + offset_m, slow_m_s, force_n))
            case pb.PRIMITIVE_ROTATE:
                there = planner.turn(start_rad, action.angle_rad, load, share, force_n)
                back = planner.turn(there.path_rad[-1], -action.angle_rad, load, share, force_n)
                return [there, back] * action.cycles or [there]
        return []


def _in_base(offset_m: list[float], yaw_rad: float) -> Array:
    along_m, across_m, up_m = offset_m
    c, s = cos(yaw_rad), sin(yaw_rad)
    return np.array([c * along_m - s * across_m, s * along_m + c * across_m, up_m])


def _circles(middle_m: Array, action: pb.Action) -> list[Array]:
    """The corners of each round, and then the middle again."""
    if not (action.cycles and action.radius_m):
        return []
    angles_rad = 2 * pi * np.arange(action.cycles * _CHORDS + 1) / _CHORDS
    return [*(middle_m + _in_base([action.radius_m, 0, 0], angle_rad) for angle_rad in angles_rad), middle_m]
