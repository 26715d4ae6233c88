"""Where the controller wants the joints at any time: a path, and a trapezoid of speed along it."""

from dataclasses import dataclass, replace
from math import sqrt

import numpy as np

from kitter.robot.kinematics import Array, Kinematics


@dataclass(frozen=True)
class Move:
    """Distances, speeds and accelerations are of the leading joint, or of the tool in a straight move."""

    path_rad: Array
    """Evenly spaced, (2 or more, 6)."""
    length: float
    start_s: float
    times_s: tuple[float, float, float]
    """How long it speeds up, cruises and slows down."""
    top_speed: float
    offset: float = 0.0
    """How far along the path it begins."""

    @classmethod
    def still(cls, joints_rad: Array) -> "Move":
        return cls(np.array([joints_rad, joints_rad]), 0.0, 0.0, (0.0, 0.0, 0.0), 0.0)

    @classmethod
    def along(cls, path_rad: Array, length: float, start_s: float, speed: float, acceleration: float) -> "Move":
        if length < 1e-9:
            return cls.still(path_rad[-1])
        top_speed = min(speed, sqrt(length * acceleration))
        ramp_s = top_speed / acceleration
        return cls(path_rad, length, start_s, (ramp_s, length / top_speed - ramp_s, ramp_s), top_speed)

    @property
    def end_s(self) -> float:
        return self.start_s + sum(self.times_s)

    def at(self, time_s: float) -> tuple[Array, Array]:
        """The joints' angles and speeds."""
        if not self.length:
            return self.path_rad[-1], np.zeros(6)
        distance, speed = self._progress(time_s)
        legs = len(self.path_rad) - 1
        position = legs * distance / self.length
        leg = min(int(position), legs - 1)
        step = self.path_rad[leg + 1] - self.path_rad[leg]
        return self.path_rad[leg] + (position - leg) * step, step * (speed * legs / self.length)

    def braked(self, time_s: float, within_s: float) -> "Move":
        """Come to rest on the path."""
        distance, speed = self._progress(time_s)
        braking_s = min(within_s, 2 * max(self.length - distance, 0.0) / speed) if speed else 0.0
        return replace(self, start_s=time_s, times_s=(0.0, 0.0, braking_s), top_speed=speed, offset=distance)

    def _progress(self, time_s: float) -> tuple[float, float]:
        up_s, cruise_s, down_s = self.times_s
        elapsed_s = max(time_s - self.start_s, 0.0)
        if elapsed_s < up_s:
            speed = self.top_speed * elapsed_s / up_s
            return self.offset + speed * elapsed_s / 2, speed
        if elapsed_s < up_s + cruise_s:
            return self.offset + self.top_speed * (elapsed_s - up_s / 2), self.top_speed
        left_s = max(up_s + cruise_s + down_s - elapsed_s, 0.0)
        speed = self.top_speed * left_s / down_s if left_s else 0.0
        return self.offset + self.top_speed * (up_s / 2 + cruise_s + down_s / 2) - speed * left_s / 2, speed


def joint_path(start_rad: Array, goal_rad: Array) -> tuple[Array, float]:
    """The path of `movej`, and its length for the leading joint."""
    return np.array([start_rad, goal_rad]), float(np.abs(goal_rad - start_rad).max())


def straight_path(arm: Kinematics, start_rad: Array, goal_rad: Array) -> tuple[Array, float] | None:
    """The path of `movel`, and its length for the tool; None if it leaves the arm's reach."""
    blend = np.linspace(start_rad, goal_rad, 17)
    poses = arm.tool_pose(blend)  # Their orientation is exact for a tool that keeps pointing one way.
    start_m, goal_m = poses[0, :3, 3].copy(), poses[-1, :3, 3].copy()
    poses[:, :3, 3] = np.linspace(start_m, goal_m, len(blend))
    if (path := arm.refined(poses, blend)) is None:
        return None
    return path, float(np.linalg.norm(goal_m - start_m))
