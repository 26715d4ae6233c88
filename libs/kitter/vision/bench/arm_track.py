"""Where the arm has lately been."""

import math
from collections import deque
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from kitter.cell.robot import Robot
from kitter.robot.shape import Capsule, base_capsules
from kitter.v1.motion_pb2 import Arm

_READINGS = 500
_STEP_RAD = 0.03
"""At full reach, this moves the tool by less than its radius."""
_MOST_POSES = 40
_AT_REST_RAD = 5e-4


class ArmTrack:
    def __init__(self, robot: Robot) -> None:
        self._kinematics = robot.kinematics
        self._readings: deque[Arm] = deque(maxlen=_READINGS)

    def add(self, reading: Arm) -> None:
        self._readings.append(reading)

    def reaches(self, time_s: float) -> bool:
        """Whether the arm has been read since then."""
        return bool(self._readings) and self._readings[-1].time_s >= time_s

    def tool_at_rest(self, start_s: float, end_s: float) -> NDArray[np.float64] | None:
        """The tool's pose, if readings from before `start_s` to after `end_s` show that it kept it."""
        readings = self._around(start_s, end_s)
        if not readings or readings[0].time_s < end_s or readings[-1].time_s > start_s:
            return None
        joints_rad = np.array([arm.joints_rad for arm in readings])
        at_rest = np.ptp(joints_rad, axis=0).max() <= _AT_REST_RAD
        return self._kinematics.tool_pose(joints_rad.mean(axis=0)) if at_rest else None

    def swept(self, start_s: float, end_s: float) -> list[list[Capsule]]:
        """The arm's shape along its way between those times."""
        readings = self._around(start_s, end_s)
        if not readings:
            return []
        held_m = max((tuple(arm.held_size_m) for arm in readings), key=sum)
        return [
            base_capsules(self._kinematics, pose, held_size_m=held_m)
            for pose in _evenly([arm.joints_rad for arm in readings])
        ]

    def _around(self, start_s: float, end_s: float) -> list[Arm]:
        """From the first reading after `end_s`, back to the last before `start_s`."""
        readings: list[Arm] = []
        for reading in reversed(self._readings):
            if reading.time_s >= end_s:
                readings.clear()
            readings.append(reading)
            if reading.time_s <= start_s:
                break
        return readings


def _evenly(path_rad: Sequence[Sequence[float]]) -> NDArray[np.float64]:
    """Poses along the path at even steps, however many or few readings there were."""
    joints_rad = np.array(path_rad)
    along_rad = np.concatenate([[0], np.abs(np.diff(joints_rad, axis=0)).max(axis=1).cumsum()])
    steps_rad = np.linspace(0, along_rad[-1], min(math.ceil(round(along_rad[-1], 3) / _STEP_RAD) + 1, _MOST_POSES))
    return np.column_stack([np.interp(steps_rad, along_rad, joint_rad) for joint_rad in joints_rad.T])
