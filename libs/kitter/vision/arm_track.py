"""Where the arm has lately been."""

from collections import deque

from kitter.cell.robot import Robot
from kitter.robot.shape import Capsule, base_capsules
from kitter.v1.motion_pb2 import Arm

_READINGS = 500


class ArmTrack:
    def __init__(self, robot: Robot) -> None:
        self._kinematics = robot.kinematics
        self._readings: deque[Arm] = deque(maxlen=_READINGS)

    def add(self, reading: Arm) -> None:
        self._readings.append(reading)

    def swept(self, start_s: float, end_s: float) -> list[list[Capsule]]:
        """The arm's shape at each reading from the last before `start_s` to the first after `end_s`."""
        readings: list[Arm] = []
        for reading in reversed(self._readings):
            if reading.time_s >= end_s:
                readings.clear()
            readings.append(reading)
            if reading.time_s <= start_s:
                break
        poses = {(tuple(round(q, 3) for q in arm.joints_rad), tuple(arm.held_size_m)) for arm in readings}
        return [base_capsules(self._kinematics, joints_rad, held_size_m=held_m) for joints_rad, held_m in poses]
