"""Between a camera's pixels and the robot's base frame."""

import math

import cv2
import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.spatial.transform import Rotation

from kitter.cell.camera import Optics
from kitter.cell.places import Place
from kitter.errors import BadInput

Floats = NDArray[np.float64]

NEAREST_M = 0.05
"""Whatever is nearer to the camera, or behind it, is drawn as if at this depth."""


class Pinhole:
    def __init__(self, camera: Optics) -> None:
        self._origin_m = np.array(camera.base_tform_camera.translation_m)
        self._base_rot_camera: Floats = Rotation.from_quat(camera.base_tform_camera.quaternion_xyzw).as_matrix()
        self._focal_px = np.array(camera.focal_px)
        self._centre_px = np.array(camera.centre_px)
        self._size_px = camera.size_px
        self._distortion = np.array(camera.distortion)
        self._widest_slope = float(np.linalg.norm(np.divide(camera.size_px, self._focal_px))) / 2

    def to_pixels(self, points_m: ArrayLike) -> Floats:
        """Shape (..., 3) in the base frame to (..., 2)."""
        in_camera_m = self._in_camera(points_m)
        return np.asarray(
            self._distorted(in_camera_m[..., :2] / in_camera_m[..., 2:]) * self._focal_px + self._centre_px
        )

    def pixels_per_m(self, points_m: ArrayLike) -> Floats:
        """How large things look at each point. Shape (..., 3) to (...)."""
        return np.asarray(self._focal_px.max() / self._in_camera(points_m)[..., 2])

    def to_plane(self, pixels: ArrayLike, z_m: float | Floats) -> Floats:
        """Where the pixels' rays meet a level plane. Shape (..., 2) to (..., 3)."""
        slopes = (np.asarray(pixels) - self._centre_px) / self._focal_px
        if self._distortion.any():
            slopes = cv2.undistortPoints(slopes.reshape(-1, 1, 2), np.eye(3), self._distortion).reshape(slopes.shape)
        rays = slopes @ self._base_rot_camera[:, :2].T + self._base_rot_camera[:, 2]
        return np.asarray(self._origin_m + rays * (z_m - self._origin_m[2]) / rays[..., 2:])

    def outline(self, place: Place, margin_m: float = 0.0) -> Floats:
        """The pixels of a place's corners, shape (4, 2)."""
        x_m, y_m = np.divide(place.size_m, 2) + margin_m
        return self.to_pixels(np.add(place.centre_m, [(-x_m, -y_m, 0), (x_m, -y_m, 0), (x_m, y_m, 0), (-x_m, y_m, 0)]))

    def outline_in_picture(self, name: str, place: Place) -> Floats:
        """Raises `BadInput` unless all of it is."""
        outline_px = self.outline(place)
        if (outline_px < 0).any() or (outline_px > self._size_px).any():
            raise BadInput(f"the place {name!r} is not wholly in the picture of its camera {place.camera!r}")
        return outline_px

    def angle_of(self, centre_m: ArrayLike, yaw_rad: float) -> float:
        """The direction in the picture, from x toward y, of a level line through `centre_m`."""
        step_m = 0.01 * np.array([math.cos(yaw_rad), math.sin(yaw_rad), 0])
        dx, dy = self.to_pixels(np.add(centre_m, step_m)) - self.to_pixels(centre_m)
        return math.atan2(dy, dx)

    def _distorted(self, slopes: Floats) -> Floats:
        k1, k2, p1, p2, k3 = self._distortion
        x, y = slopes[..., 0], slopes[..., 1]
        squared = np.minimum(x**2 + y**2, (1.2 * self._widest_slope) ** 2)  # Beyond the picture, the model runs wild.
        tangential = np.stack(
            [2 * p1 * x * y + p2 * (squared + 2 * x**2), p1 * (squared + 2 * y**2) + 2 * p2 * x * y], -1
        )
        return np.asarray(slopes * (1 + squared * (k1 + squared * (k2 + squared * k3)))[..., None] + tangential)

    def _in_camera(self, points_m: ArrayLike) -> Floats:
        in_camera_m: Floats = (np.asarray(points_m) - self._origin_m) @ self._base_rot_camera
        in_camera_m[..., 2] = np.maximum(in_camera_m[..., 2], NEAREST_M)
        return in_camera_m
