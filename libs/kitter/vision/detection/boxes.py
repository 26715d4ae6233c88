"""Turned rectangles in a picture. Whole coordinates are the middles of pixels."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Points = NDArray[np.float64]
"""Shape (n, 2): x and y."""
Affine = NDArray[np.float64]
"""Shape (2, 3): from one picture's pixels to another's."""

_CORNERS = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)]) / 2
_RIM = np.array([(math.cos(angle), math.sin(angle)) for angle in np.linspace(0, math.tau, 16, endpoint=False)]) / 2


class Box(NamedTuple):
    x_px: float
    y_px: float
    angle_rad: float
    """The direction of its length, from x toward y."""
    length_px: float
    width_px: float

    @property
    def centre_px(self) -> tuple[float, float]:
        return self.x_px, self.y_px

    def outline(self, *, rounded: bool = False) -> Points:
        cosine, sine = math.cos(self.angle_rad), math.sin(self.angle_rad)
        upright = (_RIM if rounded else _CORNERS) * (self.length_px, self.width_px)
        return np.asarray(upright @ ((cosine, sine), (-sine, cosine)) + self.centre_px)

    def reach(self, x_px: float, y_px: float) -> float:
        """How far out a point lies: 0 at the centre, and 1 on the ellipse that the box holds."""
        cosine, sine = math.cos(self.angle_rad), math.sin(self.angle_rad)
        dx, dy = x_px - self.x_px, y_px - self.y_px
        return 2 * math.hypot((dx * cosine + dy * sine) / self.length_px, (dy * cosine - dx * sine) / self.width_px)

    def mapped(self, affine: Affine) -> "Box":
        (xx, xy, x0), (yx, yy, y0) = affine.tolist()
        cosine, sine = math.cos(self.angle_rad), math.sin(self.angle_rad)
        dx, dy = xx * cosine + xy * sine, yx * cosine + yy * sine
        along = math.hypot(dx, dy)
        x_px, y_px = xx * self.x_px + xy * self.y_px + x0, yx * self.x_px + yy * self.y_px + y0
        across = abs(xx * yy - xy * yx) / along
        return Box(x_px, y_px, math.atan2(dy, dx), along * self.length_px, across * self.width_px)


def similarity(from_px: tuple[float, float], to_px: tuple[float, float], scale: float, turn_rad: float = 0) -> Affine:
    """Scale and turn about one point, and put that at another."""
    cosine, sine = scale * math.cos(turn_rad), scale * math.sin(turn_rad)
    (x, y), (to_x, to_y) = from_px, to_px
    return np.array([[cosine, -sine, to_x - cosine * x + sine * y], [sine, cosine, to_y - sine * x - cosine * y]])


def scaling(scale: float) -> Affine:
    """As when a picture is resized."""
    return similarity((-0.5, -0.5), (-0.5, -0.5), scale)
