"""Forward and inverse kinematics of a UR arm, in the base frame of its controller."""

from dataclasses import dataclass
from math import acos, asin, atan2, cos, hypot, pi, sin

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[np.float64]

JOINT_LIMIT_RAD = np.array([2 * pi, 2 * pi, pi, 2 * pi, 2 * pi, 2 * pi])
"""Either way from zero. The elbow could turn as far as the others, but the arm meets itself first."""
JOINT_SPEED_LIMIT_RAD_S = pi
ALPHA_RAD = (pi / 2, 0.0, 0.0, pi / 2, -pi / 2, 0.0)


@dataclass(frozen=True)
class Kinematics:
    """Standard Denavit-Hartenberg parameters. Link `i + 1` turns about the z axis of link `i`; link 0 is the base."""

    a_m: tuple[float, ...]
    d_m: tuple[float, ...]
    tool_length_m: float

    @classmethod
    def of(cls, model: str, tool_length_m: float) -> "Kinematics":
        d1, a2, a3, d4, d5, d6 = _NOMINAL_M[model]
        return cls((0.0, a2, a3, 0.0, 0.0, 0.0), (d1, 0.0, 0.0, d4, d5, d6), tool_length_m)

    def link_frames(self, joints_rad: ArrayLike) -> Array:
        """`base_tform_link` of the base and the six links, (..., 7, 4, 4) for joints (..., 6). Link 6 is the flange."""
        steps = self._steps(np.asarray(joints_rad, dtype=float))
        frames = np.empty((*steps.shape[:-3], 7, 4, 4))
        frames[..., 0, :, :] = np.eye(4)
        for link in range(6):
            frames[..., link + 1, :, :] = frames[..., link, :, :] @ steps[..., link, :, :]
        return frames

    def tool_pose(self, joints_rad: ArrayLike) -> Array:
        """`base_tform_tool`, (..., 4, 4): the flange's axes at the tool point. Fingers point along z, close along y."""
        return _along_z(self.link_frames(joints_rad)[..., 6, :, :], self.tool_length_m)

    def solutions(self, base_tform_tool: Array) -> Array:
        """Every way to reach a pose, (0 to 8, 6), with each angle within half a turn of zero."""
        flange = _along_z(base_tform_tool, -self.tool_length_m)
        x, y, _ = _along_z(flange, -self.d_m[5])[:3, 3]
        if hypot(x, y) < self.d_m[3]:
            return np.empty((0, 6))
        lean = asin(self.d_m[3] / hypot(x, y))
        found = []
        for base in (atan2(y, x) + lean, atan2(y, x) + pi - lean):
            # The shoulder's axis, seen from the flange, depends on the last two joints alone.
            axis = np.array([sin(base), -cos(base), 0.0]) @ flange[:3, :3]
            for side in (1, -1):
                wrist_2 = atan2(side * hypot(axis[0], axis[1]), axis[2])
                wrist_3 = atan2(-side * axis[1], side * axis[0])
                found += [(base, *planar, wrist_2, wrist_3) for planar in self._planar(flange, base, wrist_2, wrist_3)]
        return np.reshape((np.array(found) + pi) % (2 * pi) - pi, (-1, 6))

    def nearest(self, base_tform_tool: Array, near_rad: ArrayLike) -> Array | None:
        """The joints nearest to `near_rad` that reach a pose, or None if it is out of reach."""
        near = np.asarray(near_rad, dtype=float)
        found = near + (self.solutions(base_tform_tool) - near + pi) % (2 * pi) - pi
        found -= 2 * pi * np.sign(found) * (np.abs(found) > JOINT_LIMIT_RAD)
        return min(found, key=lambda joints: float(np.linalg.norm(joints - near)), default=None)

    def _planar(self, flange: Array, base: float, wrist_2: float, wrist_3: float) -> list[tuple[float, float, float]]:
        """Shoulder, elbow and first wrist, whose axes are parallel."""
        steps = self._steps(np.array([base, 0.0, 0.0, 0.0, wrist_2, wrist_3]))
        reach = np.linalg.inv(steps[0]) @ flange @ np.linalg.inv(steps[4] @ steps[5])
        x, y, upper_m, fore_m = reach[0, 3], reach[1, 3], self.a_m[1], self.a_m[2]
        bend = (x * x + y * y - upper_m**2 - fore_m**2) / (2 * upper_m * fore_m)
        if abs(bend) > 1:
            return []
        found = []
        for elbow in (acos(bend), -acos(bend)):
            shoulder = atan2(y, x) - atan2(fore_m * sin(elbow), upper_m + fore_m * bend)
            found.append((shoulder, elbow, atan2(reach[1, 0], reach[0, 0]) - shoulder - elbow))
        return found

    def _steps(self, joints_rad: Array) -> Array:
        """Each link's frame in the one before."""
        c, s = np.cos(joints_rad), np.sin(joints_rad)
        steps = np.zeros((*joints_rad.shape, 4, 4))
        steps[..., 0, 0], steps[..., 0, 1], steps[..., 0, 2] = c, -s * _COS_ALPHA, s * _SIN_ALPHA
        steps[..., 1, 0], steps[..., 1, 1], steps[..., 1, 2] = s, c * _COS_ALPHA, -c * _SIN_ALPHA
        steps[..., 2, 1], steps[..., 2, 2], steps[..., 3, 3] = _SIN_ALPHA, _COS_ALPHA, 1.0
        steps[..., 0, 3], steps[..., 1, 3], steps[..., 2, 3] = c * self.a_m, s * self.a_m, self.d_m
        return steps


def pointing_down(x_m: float, y_m: float, z_m: float, yaw_rad: float) -> Array:
    """The tool's pose for taking, from above, a part whose length lies along `yaw_rad`."""
    c, s = cos(yaw_rad), sin(yaw_rad)
    return np.array([[c, s, 0.0, x_m], [s, -c, 0.0, y_m], [0.0, 0.0, -1.0, z_m], [0.0, 0.0, 0.0, 1.0]])


def _along_z(pose: Array, distance_m: float) -> Array:
    moved = pose.copy()
    moved[..., :3, 3] += distance_m * pose[..., :3, 2]
    return moved


_COS_ALPHA, _SIN_ALPHA = np.cos(ALPHA_RAD), np.sin(ALPHA_RAD)
_NOMINAL_M = {  # d1, a2, a3, d4, d5, d6, as Universal Robots publishes them.
    "ur5": (0.089159, -0.425, -0.39225, 0.10915, 0.09465, 0.0823),
    "ur5e": (0.1625, -0.425, -0.3922, 0.1333, 0.0997, 0.0996),
}
