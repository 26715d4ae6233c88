"""Where two frames of one camera differ by more than light and noise."""

import cv2
import numpy as np
from numpy.typing import NDArray

from kitter.vision.images import Image, Mask

MASK_STEP_PX = 4
"""Masks and coarse frames have one value for each square of this many pixels."""

Coarse = NDArray[np.float32]
"""Shape (rows, columns, 3): blue, green and red from 0 to 255."""

_NOISE_FLOOR = 28.0
"""Added before taking ratios, which would otherwise be all noise in the dark."""
_BURNT_OUT = 245.0
_COLOUR, _BRIGHTNESS, _DETAIL = 0.14, 0.5, 0.09
"""Logarithms of ratios. A soft shadow or sheen brings no new colour or detail, so brightness has the widest limit."""
_TREMOR = 0.25
"""Of a mask's step: by how much an edge may move."""
_MEAN = np.full((1, 3), 1 / 3, np.float32)
_SQUARE = np.ones((3, 3), np.uint8)


def coarse(image: Image) -> Coarse:
    rows, columns = (side // MASK_STEP_PX for side in image.shape[:2])
    whole = image[: rows * MASK_STEP_PX, : columns * MASK_STEP_PX]
    return np.asarray(cv2.resize(whole, (columns, rows), interpolation=cv2.INTER_AREA), np.float32)


def gain_between(now: Coarse, before: Coarse) -> Coarse:
    """For each colour, by what factor the light or the exposure has changed over most of the picture."""
    return np.asarray(np.median(((now[::4, ::4] + 1) / (before[::4, ::4] + 1)).reshape(-1, 3), axis=0), np.float32)


def changed(now: Coarse, before: Coarse) -> Mask:
    relit = np.minimum(cv2.transform(before, np.diag(gain_between(now, before))), 255)
    expected = np.where(before > _BURNT_OUT, np.maximum(now, relit), relit)  # Glare may have been any brighter.
    ratios = cv2.log(now + _NOISE_FLOOR) - (logarithm := cv2.log(expected + _NOISE_FLOOR))
    brightness = cv2.transform(ratios, _MEAN)
    colour = _largest(cv2.absdiff(ratios, cv2.merge([brightness] * 3)))
    # Only an edge that is there now counts: one that is only remembered may be the memory's own seam.
    sharpness = np.minimum(cv2.morphologyEx(brightness, cv2.MORPH_GRADIENT, _SQUARE), edges(now))
    detail = np.minimum(np.abs(brightness), sharpness / 1.5)
    excess = np.max([colour - _COLOUR, np.abs(brightness) - _BRIGHTNESS, detail - _DETAIL], axis=0)
    return np.asarray(excess > _TREMOR * _largest(cv2.morphologyEx(logarithm, cv2.MORPH_GRADIENT, _SQUARE)))


def edges(frame: Coarse) -> NDArray[np.float32]:
    """How sharply the picture changes at each value, whatever the light."""
    return _largest(cv2.morphologyEx(cv2.log(frame + _NOISE_FLOOR), cv2.MORPH_GRADIENT, _SQUARE))


def grown(mask: Mask, steps: int = 1) -> Mask:
    return np.asarray(cv2.dilate(mask.view(np.uint8), _SQUARE, iterations=steps) > 0)


def solid(mask: Mask) -> Mask:
    """With its gaps closed, and without its specks and hairlines."""
    closed = cv2.morphologyEx(mask.view(np.uint8), cv2.MORPH_CLOSE, _SQUARE)
    cores = cv2.erode(closed, _SQUARE[:2, :2]) > 0
    return np.asarray(grown(cores) & (closed > 0))


def _largest(channels: cv2.typing.MatLike) -> NDArray[np.float32]:
    blue, green, red = cv2.split(channels)
    return np.asarray(cv2.max(cv2.max(blue, green), red), np.float32)
