"""The things that lie on the bench: the gearbox family's parts, a user's own, and cups of small ones."""

import math
import zlib
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kitter.cell.places import Size3, Vector3
from kitter.example import all_parts
from kitter.recipes.model import Part, Recipe
from kitter.simulation.stl import read_stl

Array = NDArray[np.float64]

FASTENERS = ("stud", "washer", "nut")
"""These of the example's parts come in cups."""
CUP_SIZE_M = (0.056, 0.056, 0.030)
EMPTY_CUP_KG = 0.015

SIMPLE_SHAPES = {
    "box": (44, 28, 16),
    "rod": (56, 16, 16),
    "cylinder": (32, 32, 18),
    "ring": (38, 38, 10),
    "hexagon": (30, 26, 12),
}
"""With the size [mm] of a part that gives none. A rod lies, and a cylinder stands."""
_SYNONYMS = {"block": "box", "cube": "box", "plate": "box", "disc": "cylinder", "disk": "cylinder", "hex": "hexagon"}
_DENSITY_KG_M3 = 2000
_EVEN = 1.16
"""Up to this ratio, a camera cannot be relied on to tell length from width."""

_SYMMETRY = {
    **dict.fromkeys(("housing", "input-shaft", "output-shaft", "gasket", "cover", "stud"), 2),
    **dict.fromkeys(("nut", "blanking-plug"), 6),
}


class Form(NamedTuple):
    kind: str
    """One of `SIMPLE_SHAPES`, the path of an STL file, or "example"."""
    size_m: Size3
    mass_kg: float
    symmetry: int


class Shape(NamedTuple):
    """One part, or a cup of that part. Its origin is the middle of its underside, and its length lies along x."""

    part: str
    cup: bool = False
    own: Form | None = None
    """None for a part of the example."""

    @property
    def form(self) -> Form:
        """Of the part itself, also if this is a cup."""
        return self.own or _example_form(self.part)

    @property
    def size_m(self) -> Size3:
        return CUP_SIZE_M if self.cup else self.form.size_m

    @property
    def symmetry(self) -> int:
        """How often its outline repeats in one turn, seen from above; 0 if it is round."""
        return 0 if self.cup else self.form.symmetry

    @property
    def boxy(self) -> bool:
        """Whether a box is nearer to it than a standing cylinder."""
        return self.symmetry in (2, 4)


@dataclass(frozen=True, eq=False)
class Item:
    shape: Shape
    base_tform_item: Array

    @property
    def centre_m(self) -> Vector3:
        """The middle of its body."""
        x_m, y_m, z_m, _ = (self.base_tform_item @ (0, 0, self.shape.size_m[2] / 2, 1)).tolist()
        return x_m, y_m, z_m


def shape_of(name: str, part: Part) -> Shape:
    """The example's part of that name, unless `part` gives another shape or size. What it leaves out is made up."""
    known = all_parts().get(name)
    if known and part.shape in (None, known.shape) and part.size_mm in (None, known.size_mm):
        return Shape(name)
    if part.shape and is_stl(part.shape):
        triangles = read_stl(Path(part.shape))
        kind, size_mm = part.shape, part.size_mm or np.ptp(triangles, axis=(0, 1)).round(2).tolist()
        symmetry = 0 if _is_round(triangles) else 4
    else:
        kind = _simple_kind(name, part)
        size_mm, symmetry = part.size_mm or SIMPLE_SHAPES[kind], {"cylinder": 0, "ring": 0, "hexagon": 6}.get(kind, 4)
    size_m = (size_mm[0] / 1000, size_mm[1] / 1000, size_mm[2] / 1000)
    mass_kg = part.mass_g / 1000 if part.mass_g else round(max(_DENSITY_KG_M3 * math.prod(size_m), 0.001), 3)
    return Shape(name, own=Form(kind, size_m, mass_kg, symmetry if _is_even(size_m) and kind != "rod" else 2))


def shapes_of(recipes: Iterable[Recipe]) -> dict[str, Shape]:
    """Each part of the recipes, singly."""
    return {name: shape_of(name, part) for recipe in recipes for name, part in recipe.parts.items()}


def is_stl(shape: str) -> bool:
    return shape.lower().endswith(".stl")


def level_pose(x_m: float, y_m: float, z_m: float = 0.0, yaw_rad: float = 0.0) -> Array:
    cos, sin = np.cos(yaw_rad), np.sin(yaw_rad)
    return np.array([[cos, -sin, 0, x_m], [sin, cos, 0, y_m], [0, 0, 1, z_m], [0, 0, 0, 1]], dtype=float)


@cache
def _example_form(name: str) -> Form:
    part = all_parts()[name]
    assert part.size_mm is not None
    assert part.mass_g is not None
    length_m, width_m, height_m = (side_mm / 1000 for side_mm in part.size_mm)
    return Form("example", (length_m, width_m, height_m), part.mass_g / 1000, _SYMMETRY.get(name, 0))


def _simple_kind(name: str, part: Part) -> str:
    """A recipe's `shape` is free text. Where it names no simple shape, the part's name draws one of its size."""
    word = (part.shape or "").lower()
    kind = _SYNONYMS.get(word, word)
    oblong = part.size_mm is not None and not _is_even(part.size_mm)
    if kind in SIMPLE_SHAPES:
        return "rod" if oblong and kind == "cylinder" else kind
    kinds = ["box"] if oblong else ["cylinder", "ring"] if part.size_mm else list(SIMPLE_SHAPES)
    return kinds[zlib.crc32(name.encode()) % len(kinds)]


def _is_even(size: Size3) -> bool:
    return max(size[:2]) < _EVEN * min(size[:2])


def _is_round(triangles: Array) -> bool:
    """Whether nothing of it reaches into the corners of its box."""
    from_middle = 2 * triangles[..., :2] / np.ptp(triangles, axis=(0, 1))[:2] - 1
    return bool(np.linalg.norm(from_middle, axis=-1).max() < _EVEN)
