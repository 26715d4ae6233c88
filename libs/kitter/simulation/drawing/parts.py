"""The looks of parts and cups. The gearbox family's are drawn here, in millimetres."""

from collections.abc import Iterable

import numpy as np

from kitter.simulation.drawing.meshes import (
    Colour,
    Look,
    circle,
    lathe,
    prism,
    ring,
    rod,
    rounded_rectangle,
    skin,
    slab,
)
from kitter.simulation.drawing.own_parts import own_colour, own_look
from kitter.simulation.items import FASTENERS, Shape

STEEL = (0.72, 0.74, 0.78)
BRIGHT = (0.88, 0.89, 0.91)
DARK = (0.13, 0.13, 0.15)
BRASS = (0.85, 0.66, 0.26)
BRONZE = (0.76, 0.47, 0.28)
PAINT = (0.16, 0.47, 0.55)
_CUP_COLOURS = {"stud": (0.84, 0.22, 0.20), "washer": (0.22, 0.45, 0.85), "nut": (0.30, 0.68, 0.36)}
_CUP = lathe((27, 0), (28, 30), (24, 30), (23.5, 16), (0, 16))
_BOLT_HOLES = [(x, y) for x in (-35, -12, 12, 35) for y in (-22, 22)]


def looks_of(shapes: Iterable[Shape]) -> dict[Shape, Look]:
    """In metres, in each item's frame: these shapes, and the cups that they may come in."""
    shapes = list(shapes)
    own = sorted({shape._replace(cup=False) for shape in shapes if shape.own})
    looks = {shape: _example(shape) for shape in shapes if not shape.own}
    looks |= {Shape(part, cup=True): _example(Shape(part, cup=True)) for part in FASTENERS if Shape(part) in looks}
    for rank, shape in enumerate(own):
        looks[shape] = own_look(shape.form, own_colour(rank))
        side_m = shape.size_m[1] / 2 + 0.001
        heap = [(colour, mesh.at(0, y_m, 0.016)) for y_m in (-side_m, side_m) for colour, mesh in looks[shape]]
        looks[shape._replace(cup=True)] = [(BRIGHT, _CUP.scaled(0.001)), *heap]
    return looks


def _example(shape: Shape) -> Look:
    look = _cup(shape.part) if shape.cup else _part(shape.part)
    return [(colour, mesh.scaled(0.001)) for colour, mesh in look]


def _part(part: str) -> Look:
    match part:
        case "housing":
            return _housing()
        case "ball-bearing":
            balls = [(BRIGHT, rod((x, y, 10), (x, y, 10), 3.6, points=8)) for x, y in circle(14.5, 9)]
            return [*_races(21, 18, 11, 8, height=14), (DARK, ring(18, 11, 0, 9)), *balls]
        case "roller-bearing":
            rollers = [(BRIGHT, ring(2.8, 0, 12, 17, points=8).at(x, y)) for x, y in circle(17.5, 12)]
            return [*_races(25, 22, 13, 10, height=18), (BRASS, ring(22, 13, 0, 14)), *rollers]
        case "input-shaft":
            return _shaft(BRIGHT, BRASS, (7, 20), (10, 30), (7, 20))
        case "output-shaft":
            return _shaft(STEEL, (0.24, 0.33, 0.52), (10, 22), (13, 36), (10, 22))
        case "spur-gear":
            return _gear(STEEL, radius=28, teeth=16, height=16, twist_rad=0)
        case "helical-gear":
            return _gear(BRONZE, radius=30, teeth=22, height=20, twist_rad=0.3)
        case "gasket":
            frame = prism(rounded_rectangle(84, 56, 8), 0, 5.6, hole=rounded_rectangle(60, 32, 6))
            return [((0.36, 0.66, 0.30), frame), *_bolt_holes(6)]
        case "cover":
            dome = skin([(rounded_rectangle(62, 34, 8), 7), (top := rounded_rectangle(54, 26, 6), 13), (top * 0, 13)])
            return [(PAINT, slab(84, 56, 0, 7, 8)), (PAINT, dome), (BRIGHT, ring(8, 4, 13, 14)), *_bolt_holes(7.4)]
        case "stud":
            return _shaft(BRIGHT, (0.55, 0.57, 0.62), (5, 13), (4.6, 10), (5, 13))
        case "washer":
            return [(BRIGHT, ring(11, 5.3, 0, 3, points=16))]
        case "nut":
            return [(BRASS, ring(9.6, 4.6, 0, 9, points=6))]
        case "breather-plug":
            cap = lathe((14, 10), (14, 19), (10, 23), (0, 23))
            return [(BRASS, ring(14, 0, 0, 10)), ((0.86, 0.18, 0.16), cap), (BRIGHT, ring(3.5, 0, 23, 24, points=8))]
        case "blanking-plug":
            return [((0.58, 0.62, 0.70), ring(15, 0, 0, 15.5, points=6)), (DARK, ring(6.5, 0, 15.5, 16, points=6))]
        case "sight-glass-cover":
            glass = lathe((13, 8), (9, 10.5), (0, 11.5))
            return [(BRIGHT, ring(20, 13, 0, 12)), ((0.98, 0.74, 0.12), glass)]
        case "oil-seal":
            return [((0.80, 0.33, 0.16), ring(18, 10, 0, 9.5)), (DARK, ring(13.5, 12, 9.5, 10))]
    raise KeyError(part)


def _housing() -> Look:
    look = [
        (PAINT, slab(130, 80, 0, 8, 8)),
        (PAINT, prism(rounded_rectangle(104, 66, 12), 8, 39, hole=rounded_rectangle(88, 50, 8))),
        (STEEL, prism(rounded_rectangle(104, 66, 12), 39, 40, hole=rounded_rectangle(88, 50, 8))),
    ]
    for x in (-22, 22):
        look += [(STEEL, ring(20, 15, 8, 16).at(x, 0)), (DARK, ring(15, 0, 8, 9).at(x, 0))]
        look += [(DARK, ring(3.5, 0, 8, 8.5, points=8).at(x * 2.65, y)) for y in (-32, 32)]
    return look


def _races(*radii: float, height: float) -> Look:
    return [(STEEL, ring(outer, inner, 0, height)) for outer, inner in zip(radii[::2], radii[1::2], strict=True)]


def _shaft(ends: Colour, middle: Colour, *sections: tuple[float, float]) -> Look:
    """Three sections, each a radius and a length."""
    axis_z, x = max(radius for radius, _ in sections), -sum(length for _, length in sections) / 2
    look = []
    for colour, (radius, length) in zip((ends, middle, ends), sections, strict=True):
        look.append((colour, ring(radius, 0, 0, length, points=12).along((1, 0, 0)).at(x, 0, axis_z)))
        x += length
    return look


def _gear(colour: Colour, radius: float, teeth: int, height: float, twist_rad: float) -> Look:
    radii, points = np.tile([radius, radius, radius - 4.5, radius - 4.5], teeth), 4 * teeth
    rim, top = circle(radius - 9, points, twist_rad), height - 2
    toothed = skin([(circle(radii, points), 0), (circle(radii, points, twist_rad), top), (rim, top), (rim, top - 4)])
    web = (colour[0] * 0.7, colour[1] * 0.7, colour[2] * 0.7)
    return [(colour, toothed), (web, ring(radius - 8, 10, 0, top - 4)), (BRIGHT, ring(11, 7, 0, height))]


def _bolt_holes(top: float) -> Look:
    return [(DARK, ring(2.8, 0, top - 1, top, points=8).at(x, y)) for x, y in _BOLT_HOLES]


def _cup(part: str) -> Look:
    """The top layer of its contents shows, however many it holds."""
    look = [(_CUP_COLOURS[part], _CUP)]
    heap = {"stud": [(0, -11), (0, 0), (0, 11)], "washer": circle(12.5, 3).tolist(), "nut": circle(13.5, 4).tolist()}
    return look + [(colour, mesh.at(x, y, 16)) for x, y in heap[part] for colour, mesh in _part(part)]
