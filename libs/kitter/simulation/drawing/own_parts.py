"""The looks of a user's own parts, in metres. Each gets a colour that no other part of its cell has."""

import colorsys
from pathlib import Path

import numpy as np

from kitter.simulation.drawing.meshes import Colour, Look, Mesh, faceted, ring, slab
from kitter.simulation.items import Form
from kitter.simulation.stl import read_stl

_GRID_M = 0.0007
"""Finer than a pixel. Corners that are nearer to each other are merged, since drawing costs by the triangle."""
_HUES = (0.0, 0.58, 0.15, 0.36, 0.83, 0.07, 0.48, 0.72)
_SATURATION_AND_VALUE = ((0.85, 0.95), (0.35, 1.0), (0.95, 0.55))


def own_colour(rank: int) -> Colour:
    shade, hue = divmod(rank, len(_HUES))
    saturation, value = _SATURATION_AND_VALUE[shade % len(_SATURATION_AND_VALUE)]
    return colorsys.hsv_to_rgb(_HUES[hue] + 0.035 * (shade // len(_SATURATION_AND_VALUE)), saturation, value)


def own_look(form: Form, colour: Colour) -> Look:
    mesh = _unit_mesh(form)
    low, high = mesh.corners.min(axis=0), mesh.corners.max(axis=0)
    middle = (low + high) / 2
    return [(colour, mesh.at(-middle[0], -middle[1], -low[2]).scaled(np.divide(form.size_m, high - low)))]


def _unit_mesh(form: Form) -> Mesh:
    """Of any size."""
    match form.kind:
        case "box":
            return slab(1, 1, 0, 1, 0.04)
        case "rod":
            return ring(1, 0, 0, 1, points=16).along((1, 0, 0))
        case "cylinder":
            return ring(1, 0, 0, 1)
        case "ring":
            return ring(1, 0.55, 0, 1)
        case "hexagon":
            return ring(1, 0.4, 0, 1, points=6)
    return _from_stl(form)


def _from_stl(form: Form) -> Mesh:
    triangles = read_stl(Path(form.kind))
    turn = np.eye(3)[np.argsort(np.argsort(np.negative(form.size_m), kind="stable"))]  # As `size_m` says that it lies.
    turn[0] *= np.linalg.det(turn)
    triangles = triangles @ turn.T
    steps = np.ceil(np.divide(form.size_m, _GRID_M))
    snapped = np.round((triangles - triangles.min(axis=(0, 1))) / np.ptp(triangles, axis=(0, 1)) * steps)
    return faceted(np.unique(snapped, axis=0))
