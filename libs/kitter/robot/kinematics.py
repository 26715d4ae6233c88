"""Forward and inverse kinematics of a UR arm, in the base frame of its controller."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from math import acos, asin, atan2, cos, hypot, pi, sin

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[np.float64]

JOINT_LIMIT_RAD = np.array([2 * pi, 2 * pi, pi, 2 * pi, 2 * pi, 2 * pi])
"""Either way from zero. The elbow could turn as far as the others, but the arm meets itself first."""
JOINT_SPEED_LIMIT_RAD_S = pi
ALPHA_RAD = (pi / 2, 0.0, 0.0, pi / 2, -pi / 2, 0.0)

_NEWTON_STEPS = 12
_REACHED = 1e-6
"""In metres and in radians."""
_NEXT, _LAST = np.array([1, 2, 0]), np.array([2, 0, 1])
"""The other two axes, for cross products: NumPy's own takes three times as long."""
_NOMINAL_M = {  # d1, a2, a3, d4, d5, d6, as Universal Robots publishes them.
    "ur5": (0.089159, -0.425, -0.39225, 0.10915, 0.09465, 0.0823),
    "ur5e": (0.1625, -0.425, -0.3922, 0.1333, 0.0997, 0.0996),
}


@dataclass(frozen=True, eq=False)
class Kinematics:
    """The maker's Denavit-Hartenberg parameters, and by how much one arm's joints stand off them.

    Link 0 is the base. Link `i + 1` is link `i`, times `corrections[i]`, turned by joint `i`, times `links[i]`.
    """

    a_m: tuple[float, ...]
    d_m: tuple[float, ...]
    tool_length_m: float
    corrections: Array = field(default_factory=lambda: np.tile(np.eye(4), (6, 1, 1)))

    @classmethod
    def of(cls, model: str, tool_length_m: float) -> "Kinematics":
        d1, a2, a3, d4, d5, d6 = _NOMINAL_M[model]
        return cls((0.0, a2, a3, 0.0, 0.0, 0.0), (d1, 0.0, 0.0, d4, d5, d6), tool_length_m)

    @cached_property
    def links(self) -> Array:
        lengths = zip(self.a_m, self.d_m, ALPHA_RAD, strict=True)
        return np.array([transform((a_m, 0, d_m), (alpha_rad, 0, 0)) for a_m, d_m, alpha_rad in lengths])

    def link_frames(self, joints_rad: ArrayLike) -> Array:
        """`base_tform_link` of the base and the six links, (..., 7, 4, 4) for joints (..., 6). Link 6 is the flange."""
        steps = self.corrections @ turned_about_z(joints_rad) @ self.links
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
        found = (self.refined(base_tform_tool, joints_rad) for joints_rad in self._nominal_solutions(base_tform_tool))
        return _wrapped(np.reshape([joints_rad for joints_rad in found if joints_rad is not None], (-1, 6)))

    def nearest(self, base_tform_tool: Array, near_rad: ArrayLike) -> Array | None:
        """The joints nearest to `near_rad` that reach a pose, or None if it is out of reach."""
        near = np.asarray(near_rad, dtype=float)
        found = near + _wrapped(self._nominal_solutions(base_tform_tool) - near)
        found -= 2 * pi * np.sign(found) * (np.abs(found) > JOINT_LIMIT_RAD)
        if not len(found):
            return None
        return self.refined(base_tform_tool, found[np.linalg.norm(found - near, axis=1).argmin()])

    def refined(self, base_tform_tool: Array, joints_rad: Array) -> Array | None:
        """Newton's method, from joints (..., 6) that nearly reach poses (..., 4, 4). None if any fails to."""
        for _ in range(_NEWTON_STEPS):
            frames = self.link_frames(joints_rad)
            pose = _along_z(frames[..., 6, :, :], self.tool_length_m)
            turn = base_tform_tool[..., :3, :3] @ np.swapaxes(pose[..., :3, :3], -1, -2)
            turn_rad = (turn[..., _LAST, _NEXT] - turn[..., _NEXT, _LAST]) / 2
            error = np.concatenate([base_tform_tool[..., :3, 3] - pose[..., :3, 3], turn_rad], axis=-1)
            if np.abs(error).max() < _REACHED:
                return joints_rad if (np.abs(joints_rad) <= JOINT_LIMIT_RAD).all() else None
            axes = frames[..., :6, :, :] @ self.corrections
            along, out_m = axes[..., :3, 2], pose[..., None, :3, 3] - axes[..., :3, 3]
            sweeps_m = along[..., _NEXT] * out_m[..., _LAST] - along[..., _LAST] * out_m[..., _NEXT]
            effects = np.concatenate([sweeps_m, along], axis=-1)
            damped = effects @ np.swapaxes(effects, -1, -2) + 1e-9 * np.eye(6)  # So that a singularity is no error.
            joints_rad = joints_rad + np.linalg.solve(damped, effects @ error[..., None])[..., 0]
        return None

    def _nominal_solutions(self, base_tform_tool: Array) -> Array:
        """In closed form, for the arm without its corrections."""
        flange = _along_z(base_tform_tool, -self.tool_length_m)
        along_x, along_y, along_z, _ = flange[:3].T.tolist()
        x, y, z = _along_z(flange, -self.d_m[5])[:3, 3].tolist()
        if hypot(x, y) < self.d_m[3]:
            return np.empty((0, 6))
        lean = asin(self.d_m[3] / hypot(x, y))
        found = []
        for base in (atan2(y, x) + lean, atan2(y, x) + pi - lean):
            c, s = cos(base), sin(base)
            # The shoulder's axis, seen from the flange, depends on the last two joints alone.
            axis = [s * each[0] - c * each[1] for each in (along_x, along_y, along_z)]
            for side in (1, -1):
                wrist_2 = atan2(side * hypot(axis[0], axis[1]), axis[2])
                wrist_3 = atan2(-side * axis[1], side * axis[0])
                # The second wrist's axis lies in the arm's plane, and leads back to the first wrist.
                stem = [-sin(wrist_3) * a - cos(wrist_3) * b for a, b in zip(along_x, along_y, strict=True)]
                stem_out, stem_up = c * stem[0] + s * stem[1], stem[2]
                wrist_m = (c * x + s * y - self.d_m[4] * stem_out, z - self.d_m[0] - self.d_m[4] * stem_up)
                for shoulder, elbow in self._planar(*wrist_m):
                    wrist_1 = atan2(stem_out, -stem_up) - shoulder - elbow
                    found.append((base, shoulder, elbow, wrist_1, wrist_2, wrist_3))
        return np.reshape(found, (-1, 6))

    def _planar(self, out_m: float, up_m: float) -> list[tuple[float, float]]:
        """The shoulder and the elbow that put the first wrist there."""
        upper_m, fore_m = self.a_m[1], self.a_m[2]
        bend = (out_m**2 + up_m**2 - upper_m**2 - fore_m**2) / (2 * upper_m * fore_m)
        if not abs(bend) <= 1:
            return []
        return [
            (atan2(up_m, out_m) - atan2(fore_m * sin(elbow), upper_m + fore_m * bend), elbow)
            for elbow in (acos(bend), -acos(bend))
        ]


def pointing_down(x_m: float, y_m: float, z_m: float, yaw_rad: float) -> Array:
    """The tool's pose for taking, from above, a part whose length lies along `yaw_rad`."""
    c, s = cos(yaw_rad), sin(yaw_rad)
    return np.array([[c, s, 0.0, x_m], [s, -c, 0.0, y_m], [0.0, 0.0, -1.0, z_m], [0.0, 0.0, 0.0, 1.0]])


def transform(xyz_m: Sequence[float], rpy_rad: Sequence[float] = (0.0, 0.0, 0.0)) -> Array:
    """A frame as URDF gives it: turned about the fixed x, y and z axes in that order."""
    roll, pitch, pose = turned_about_z(rpy_rad)
    about_x, about_y = np.ix_((2, 0, 1, 3), (2, 0, 1, 3)), np.ix_((1, 2, 0, 3), (1, 2, 0, 3))
    pose = pose @ pitch[about_y] @ roll[about_x]
    pose[:3, 3] = xyz_m
    return np.asarray(pose)


def turned_about_z(angles_rad: ArrayLike) -> Array:
    """(..., 4, 4) for angles (...)."""
    c, s = np.cos(angles_rad), np.sin(angles_rad)
    turns = np.zeros((*np.shape(c), 4, 4))
    turns[..., 0, 0], turns[..., 0, 1], turns[..., 1, 0], turns[..., 1, 1] = c, -s, s, c
    turns[..., 2, 2] = turns[..., 3, 3] = 1.0
    return turns


def _along_z(pose: Array, distance_m: float) -> Array:
    moved = pose.copy()
    moved[..., :3, 3] += distance_m * pose[..., :3, 2]
    return moved


def _wrapped(angles_rad: Array) -> Array:
    return (angles_rad + pi) % (2 * pi) - pi
