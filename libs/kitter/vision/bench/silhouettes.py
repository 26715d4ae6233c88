"""What places, parts and the arm cover in a camera's picture, as masks."""

from collections.abc import Iterable

import cv2
import numpy as np

from kitter.cell.camera import Camera
from kitter.cell.places import Place
from kitter.robot.shape import Capsule
from kitter.vision.bench.change import MASK_STEP_PX
from kitter.vision.images import Mask
from kitter.vision.pinhole import Floats, Pinhole

_RIM = np.array([(np.cos(angle), np.sin(angle)) for angle in np.linspace(0, 2 * np.pi, 16, endpoint=False)])


class Silhouettes:
    def __init__(self, camera: Camera) -> None:
        self._pinhole = Pinhole(camera)
        self._shape = (camera.size_px[1] // MASK_STEP_PX, camera.size_px[0] // MASK_STEP_PX)

    def of_place(self, place: Place, margin_m: float = 0.0) -> Mask:
        return self.of_hulls([self._pinhole.outline(place, margin_m)])

    def of_capsules(self, capsules: Iterable[Capsule], margin_m: float = 0.0) -> Mask:
        capsules = list(capsules)
        ends_m = np.array([(capsule.start_m, capsule.end_m) for capsule in capsules]).reshape(-1, 2, 3)
        radii_m = np.array([capsule.radius_m + margin_m for capsule in capsules])
        radii_px = radii_m[:, None] * self._pinhole.pixels_per_m(ends_m)
        circles_px = self._pinhole.to_pixels(ends_m)[:, :, None] + radii_px[:, :, None, None] * _RIM
        return self.of_hulls(circles_px.reshape(-1, 2 * len(_RIM), 2))

    def of_hulls(self, shapes_px: Iterable[Floats]) -> Mask:
        """The convex hull of each set of points."""
        mask = np.zeros(self._shape, np.uint8)
        for points_px in shapes_px:
            cv2.fillConvexPoly(mask, cv2.convexHull(((points_px + 0.5) // MASK_STEP_PX).astype(np.int32)), 1)
        return mask > 0
