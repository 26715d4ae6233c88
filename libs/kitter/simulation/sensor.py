"""The light on the bench, and what a lens and a sensor do to a drawn picture."""

import cv2
import numpy as np

from kitter.simulation.drawing.studio import Image, Light

BLUR_PX = 0.6
NOISE_LEVELS = 2.0
"""The standard deviation of each pixel's noise, out of 255."""
JPEG_QUALITY = 85
_SPARE_SAMPLES = 100_000


def random_conditions(random: np.random.Generator) -> tuple[Light, float]:
    """A light from up to 40 degrees off the vertical, and a level of noise."""
    light = Light(random.uniform(0.7, 1.25), (random.uniform(-0.6, 0.6), random.uniform(-0.6, 0.6), -1))
    return light, random.uniform(0.5, 2) * NOISE_LEVELS


class Sensor:
    def __init__(self, size_px: tuple[int, int], random: np.random.Generator) -> None:
        self._random = random
        # Fresh noise would cost more than the picture, so each frame reads this from another offset.
        self._noise = random.standard_normal(3 * size_px[0] * size_px[1] + _SPARE_SAMPLES, dtype=np.float32)
        self._noise = np.rint(self._noise * 16).clip(-127, 127).astype(np.int8)

    def expose(self, rgb: Image, noise_levels: float = NOISE_LEVELS) -> bytes:
        """A JPEG."""
        blurred = cv2.GaussianBlur(cv2.cvtColor(rgb, cv2.COLOR_RGB2BGR), (3, 3), BLUR_PX)
        noise = self._noise[self._random.integers(_SPARE_SAMPLES) :][: rgb.size].reshape(rgb.shape)
        noisy = cv2.addWeighted(blurred, 1, noise, noise_levels / 16, 0, dtype=cv2.CV_8U)
        return cv2.imencode(".jpg", noisy, [cv2.IMWRITE_JPEG_QUALITY, JPEG_QUALITY])[1].tobytes()
