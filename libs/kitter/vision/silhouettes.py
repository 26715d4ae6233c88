"""What places and the arm cover in a camera's picture, as masks like the detector's."""

from collections.abc import Iterable

import cv2
import numpy as np

from kitter.cell.camera import Camera
from kitter.cell.places import Place
from kitter.robot.shape import Capsule
from kitter.vision.detector import MASK_STEP_PX
from kitter.vision.images import Mask
from kitter.vision.pinhole import Floats, Pinhole

_RIM = np.array([(np.cos(angle), np.sin(angle)) for angle in np.linspace(0, 2 * np.pi, 16, endpoint=False)])


class Silhouettes:
    def __init__(self, camera: Camera) -> None:
        self._pinhole = Pinhole(camera)
        self._shape = (camera.size_px[1] // MASK_STEP_PX, camera.size_px[0] // MASK_STEP_PX)

    def of_place(self, place: Place, margin_m: float = 0.0) -> Mask:
        return self._filled([self._pinhole.outline(place, margin_m)])

    def of_capsules(self, capsules: Iterable[Capsule]) -> Mask:
        return self._filled(self._end_circles_px(capsule) for capsule in capsules)

    def _end_circles_px(self, capsule: Capsule) -> Floats:
        ends_m = [capsule.start_m, capsule.end_m]
        radii_px = capsule.radius_m * self._pinhole.pixels_per_m(ends_m)
        return np.concatenate(self._pinhole.to_pixels(ends_m)[:, None] + radii_px[:, None, None] * _RIM)

    def _filled(self, shapes_px: Iterable[Floats]) -> Mask:
        """The convex hull of each set of points."""
        mask = np.zeros(self._shape, np.uint8)
        for points_px in shapes_px:
            cv2.fillConvexPoly(mask, cv2.convexHull(((points_px + 0.5) // MASK_STEP_PX).astype(np.int32)), 1)
        return mask > 0
