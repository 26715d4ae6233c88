"""The things that lie on the bench: the gearbox family's parts, and cups of fasteners."""

from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kitter.cell.places import Size3, Vector3
from kitter.example import all_parts

Array = NDArray[np.float64]

FASTENERS = ("stud", "washer", "nut")
"""These come in cups."""
CUP_SIZE_M = (0.056, 0.056, 0.030)
EMPTY_CUP_KG = 0.015

_SYMMETRY = {
    **dict.fromkeys(("housing", "input-shaft", "output-shaft", "gasket", "cover", "stud"), 2),
    **dict.fromkeys(("nut", "blanking-plug"), 6),
}


class Shape(NamedTuple):
    """One part, or a cup of that part. Its origin is the middle of its underside, and its length lies along x."""

    part: str
    cup: bool = False

    @property
    def size_m(self) -> Size3:
        return CUP_SIZE_M if self.cup else _size_m(self.part)

    @property
    def symmetry(self) -> int:
        """How often its outline repeats in one turn, seen from above; 0 if it is round."""
        return 0 if self.cup else _SYMMETRY.get(self.part, 0)


@dataclass(frozen=True, eq=False)
class Item:
    shape: Shape
    base_tform_item: Array

    @property
    def centre_m(self) -> Vector3:
        """The middle of its body."""
        x_m, y_m, z_m, _ = (self.base_tform_item @ (0, 0, self.shape.size_m[2] / 2, 1)).tolist()
        return x_m, y_m, z_m


def part_mass_kg(part: str) -> float:
    mass_g = all_parts()[part].mass_g
    assert mass_g is not None
    return mass_g / 1000


def level_pose(x_m: float, y_m: float, z_m: float = 0.0, yaw_rad: float = 0.0) -> Array:
    cos, sin = np.cos(yaw_rad), np.sin(yaw_rad)
    return np.array([[cos, -sin, 0, x_m], [sin, cos, 0, y_m], [0, 0, 1, z_m], [0, 0, 0, 1]], dtype=float)


@cache
def _size_m(part: str) -> Size3:
    size_mm = all_parts()[part].size_mm
    assert size_mm is not None
    return size_mm[0] / 1000, size_mm[1] / 1000, size_mm[2] / 1000
