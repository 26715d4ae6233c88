"""Pictures as OpenCV holds them."""

import cv2
import numpy as np
from numpy.typing import NDArray

Image = NDArray[np.uint8]
"""Shape (height, width, 3): blue, green, red."""

Mask = NDArray[np.bool_]
"""Shape (rows, columns)."""


def scaled(image: Image, scale: float) -> Image:
    return np.asarray(cv2.resize(image, None, fx=scale, fy=scale), np.uint8)


def scaled_px(coordinate_px: float, scale: float) -> float:
    """Where a point lies in the scaled picture. Whole numbers are the middles of pixels."""
    return (coordinate_px + 0.5) * scale - 0.5


def to_jpeg(image: Image) -> bytes:
    return cv2.imencode(".jpg", image, [cv2.IMWRITE_JPEG_QUALITY, 85])[1].tobytes()
