"""Triangle meshes, each a skin stretched over a series of closed loops."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial.transform import Rotation

from kitter.simulation.items import Array

Colour = tuple[float, float, float]
_SMOOTH_ABOVE_COS = 0.75


class Mesh(NamedTuple):
    corners: Array
    """(3 n, 3): three in a row make a triangle."""
    normals: Array

    def at(self, x: float, y: float, z: float = 0.0) -> "Mesh":
        return Mesh(self.corners + np.array([x, y, z]), self.normals)

    def along(self, axis: ArrayLike) -> "Mesh":
        """Turned so that what was its z axis points along `axis`."""
        turn = Rotation.align_vectors([axis], [(0, 0, 1)])[0]
        return Mesh(turn.apply(self.corners), turn.apply(self.normals))

    def scaled(self, factors: ArrayLike) -> "Mesh":
        return Mesh(self.corners * np.asarray(factors), _unit(self.normals / np.asarray(factors)))


Look = list[tuple[Colour, Mesh]]


def joined(meshes: Sequence[Mesh]) -> Mesh:
    return Mesh(np.vstack([mesh.corners for mesh in meshes]), np.vstack([mesh.normals for mesh in meshes]))


def faceted(triangles: Array) -> Mesh:
    """From the shape (n, 3, 3), each anticlockwise as seen from outside."""
    facing = np.cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0])
    has_area = facing.any(axis=1)
    return Mesh(triangles[has_area].reshape(-1, 3), np.repeat(_unit(facing[has_area]), 3, axis=0))


def circle(radius: float | Array, points: int = 24, turn_rad: float = 0.0) -> Array:
    angles = np.linspace(0, 2 * np.pi, points, endpoint=False) + turn_rad
    return np.column_stack([radius * np.cos(angles), radius * np.sin(angles)])


def rounded_rectangle(length: float, width: float, radius: float) -> Array:
    angles = (np.arange(4)[:, None] + np.linspace(0, 1, 4)).ravel() * np.pi / 2
    signs = np.repeat([(1, 1), (-1, 1), (-1, -1), (1, -1)], 4, axis=0)
    corners: Array = signs * np.array([length / 2 - radius, width / 2 - radius])
    corners += radius * np.column_stack([np.cos(angles), np.sin(angles)])
    return corners


def skin(loops: Sequence[tuple[Array, float]]) -> Mesh:
    """Join outlines, each anticlockwise and at a height, that go up the outside and then inward over the top."""
    rings = np.array([np.column_stack([outline, np.full(len(outline), z)]) for outline, z in loops])
    lower, upper = rings[:-1], rings[1:]
    lower_next, upper_next = np.roll(lower, -1, axis=1), np.roll(upper, -1, axis=1)
    facing = _unit(np.cross(upper_next - lower, upper - lower_next))
    before, after = (_blended(facing, np.roll(facing, shift, axis=1)) for shift in (1, -1))
    corners = np.stack([lower, lower_next, upper_next, lower, upper_next, upper], axis=2).reshape(-1, 3, 3)
    normals = np.stack([before, after, after, before, after, before], axis=2).reshape(-1, 3, 3)
    has_area = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]).any(axis=1)
    return Mesh(corners[has_area].reshape(-1, 3), normals[has_area].reshape(-1, 3))


def lathe(*profile: tuple[float, float], points: int = 24) -> Mesh:
    """Turn a profile of radii and heights about z."""
    return skin([(circle(radius, points), z) for radius, z in profile])


def prism(outline: Array, bottom: float, top: float, hole: Array | None = None) -> Mesh:
    inner = outline * 0 if hole is None else hole
    loops = [(inner, bottom), (outline, bottom), (outline, top), (inner, top)]
    return skin(loops if hole is None else [*loops, loops[0]])


def slab(length: float, width: float, bottom: float, top: float, radius: float) -> Mesh:
    return prism(rounded_rectangle(length, width, radius), bottom, top)


def ring(outer: float, inner: float, bottom: float, top: float, points: int = 24) -> Mesh:
    """A disc if `inner` is 0."""
    return prism(circle(outer, points), bottom, top, circle(inner, points))


def rod(start: ArrayLike, end: ArrayLike, radius: float, points: int = 12) -> Mesh:
    """All points within `radius` of a line: a ball if the line has no length."""
    span = np.subtract(end, start)
    length = float(np.linalg.norm(span))
    arc = [(radius * np.sin(angle), radius * np.cos(angle)) for angle in np.linspace(0, np.pi / 2, points // 4 + 1)]
    mesh = lathe(*((r, -z) for r, z in arc), *((r, length + z) for r, z in reversed(arc)), points=points)
    from_axis = mesh.corners - np.clip(mesh.corners, 0, (0, 0, length))
    return Mesh(mesh.corners, _unit(from_axis)).along(span if length else (0, 0, 1)).at(*np.asarray(start))


def _blended(normals: Array, neighbours: Array) -> Array:
    smooth = np.sum(normals * neighbours, axis=-1, keepdims=True) > _SMOOTH_ABOVE_COS
    return _unit(normals + neighbours * smooth)


def _unit(vectors: Array) -> Array:
    unit: Array = vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-30)
    return unit
