"""What the two networks are shown. Teaching and detection share this, so that both see a part alike."""

import math

import cv2
import numpy as np

from kitter.vision.detection.boxes import Affine, Box, similarity
from kitter.vision.images import Image, Size

STRIDE_PX = 4
"""The finder answers once for each square of this many of its pixels, which is called a tile."""
SIDE_MULTIPLE_PX = 16
_CONTEXT = 1.25


class Pyramid:
    """A picture and its halvings, so that it can be shrunk without aliasing."""

    def __init__(self, image: Image) -> None:
        self._levels = {0: image}
        # Repeating the edge instead would draw a part that is cut off there as a longer one.
        self._beyond = np.median(image[::16, ::16].reshape(-1, 3), axis=0).tolist()

    def warp(self, affine: Affine, size: Size) -> Image:
        (xx, xy, _), (yx, yy, _) = affine.tolist()
        level = max(0, math.floor(-math.log2(abs(xx * yy - xy * yx)) / 2))
        from_level = affine * (2**level, 2**level, 1)
        return np.asarray(cv2.warpAffine(self._level(level), from_level, size, borderValue=self._beyond))

    def _level(self, level: int) -> Image:
        if level not in self._levels:
            self._levels[level] = np.asarray(cv2.pyrDown(self._level(level - 1)))
        return self._levels[level]


def close_up(box: Box, crop_px: Size) -> Affine:
    """The box fills the crop, with its length along x."""
    width, height = crop_px
    scale = min(width / box.length_px, height / box.width_px) / _CONTEXT
    return similarity(box.centre_px, ((width - 1) / 2, (height - 1) / 2), scale, -box.angle_rad)


def log_zoom(affine: Affine) -> float:
    """The judge is told this, since parts may differ in size alone."""
    (xx, xy, _), (yx, yy, _) = affine.tolist()
    return math.log(abs(xx * yy - xy * yx)) / 2


def zoom_to_match(size: Size, taught: Size) -> float:
    """The same view at another resolution is resized. A piece of it, or a slightly wider view, is not."""
    long_ratio, short_ratio = max(taught) / max(size), min(taught) / min(size)
    return long_ratio if math.isclose(long_ratio, short_ratio, rel_tol=0.02) or long_ratio < 0.6 else 1.0
