"""Solve `anchor_tform_mount @ mount_tform_camera @ camera_tform_target = anchor_tform_target` for its two constants.

The mount is what holds the camera, and the anchor what holds the target: the gripper and the base, in either order.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import least_squares
from scipy.spatial.transform import RigidTransform, Rotation

Floats = NDArray[np.float64]

_FINEST_NOISE = 1e-6
"""In metres and in radians, so that exact data divides by no zero."""


class Solution(NamedTuple):
    mount_tform_camera: RigidTransform
    anchor_tform_target: RigidTransform


@dataclass(frozen=True)
class Chain:
    anchor_tform_mount: RigidTransform
    camera_tform_target: RigidTransform

    def __len__(self) -> int:
        return len(self.anchor_tform_mount)

    def __getitem__(self, rows: NDArray[np.bool_] | NDArray[np.int64]) -> "Chain":
        return Chain(self.anchor_tform_mount[rows], self.camera_tform_target[rows])

    def least_swing_rad(self) -> float:
        """How far the mount's steadiest axis swings. The camera's offset along an axis that never does is unknown."""
        rotations = self.anchor_tform_mount.as_matrix()[:, :3, :3]
        deviations = (rotations - rotations.mean(axis=0)).reshape(-1, 3)
        return float(np.linalg.svd(deviations, compute_uv=False)[-1] / np.sqrt(len(self)))

    def gaps(self, solution: Solution) -> Floats:
        """By how much each pair misses the target. Shape (pairs, 2, 3): a shift [m], and a rotation vector [rad]."""
        seen = self.anchor_tform_mount * solution.mount_tform_camera * self.camera_tform_target
        gap = solution.anchor_tform_target.inv() * seen
        return np.stack([gap.translation, gap.rotation.as_rotvec()], axis=1)

    def solve(self) -> Solution:
        """In closed form: the rotations as a null vector, then the translations by linear least squares."""
        mounts, targets = self.anchor_tform_mount.as_matrix(), self.camera_tform_target.as_matrix()
        carries = np.einsum("nij,nkl->iljk", mounts[:, :3, :3], targets[:, :3, :3]).reshape(9, 9)
        left, _, right = np.linalg.svd(carries)
        sign = np.sign(np.linalg.det(right[0].reshape(3, 3))) or 1.0
        camera, target = (_nearest_rotation(sign * vector.reshape(3, 3)) for vector in (right[0], left[:, 0]))
        unknowns = np.concatenate([mounts[:, :3, :3], np.broadcast_to(-np.eye(3), (len(self), 3, 3))], axis=2)
        known_m = -self.anchor_tform_mount.apply(camera.apply(targets[:, :3, 3]))
        shifts_m = np.linalg.lstsq(unknowns.reshape(-1, 6), known_m.ravel())[0]
        return Solution(
            RigidTransform.from_components(shifts_m[:3], camera), RigidTransform.from_components(shifts_m[3:], target)
        )

    def refine(self, start: Solution) -> Solution:
        """Weigh shifts and rotations each by their own noise, since a target's tilt is often much the noisier."""
        noise = np.median(np.linalg.norm(self.gaps(start), axis=2), axis=0)[:, None] + _FINEST_NOISE

        def moved(twists: Floats) -> Solution:
            steps = RigidTransform.from_exp_coords(twists.reshape(2, 6))
            return Solution(start.mount_tform_camera * steps[0], start.anchor_tform_target * steps[1])

        fit = least_squares(lambda twists: (self.gaps(moved(twists)) / noise).ravel(), np.zeros(12), ftol=1e-5)
        return moved(fit.x)


def _nearest_rotation(matrix: Floats) -> Rotation:
    left, _, right = np.linalg.svd(matrix)
    return Rotation.from_matrix(left * [1, 1, np.linalg.det(left @ right)] @ right)
