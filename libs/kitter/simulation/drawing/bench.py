"""The look of what never moves: the bench and the places on it."""

from kitter.cell.file import Cell
from kitter.simulation.drawing.meshes import Look, prism, rounded_rectangle, slab
from kitter.simulation.layout import BENCH

FLOOR_Z_M = -0.9
_TOP = (0.80, 0.76, 0.69)
_FRAME = (0.30, 0.33, 0.38)
_MAT = (0.23, 0.25, 0.29)
_RIMS = {"bin": (0.42, 0.46, 0.53), "slot": (0.96, 0.58, 0.14), "fixture": (0.62, 0.65, 0.70)}
_RIM_M = 0.0035


def bench_look(cell: Cell) -> Look:
    (x_m, y_m, _), (depth_m, width_m, thickness_m) = BENCH.centre_m, BENCH.size_m
    look = [(_TOP, slab(depth_m, width_m, -thickness_m, -0.002, 0.03).at(x_m, y_m))]
    look.append((_FRAME, slab(depth_m - 0.08, width_m - 0.08, -0.12, -thickness_m, 0.01).at(x_m, y_m)))
    leg = slab(0.06, 0.06, FLOOR_Z_M, -0.12, 0.006)
    for x_side, y_side in ((1, 1), (1, -1), (-1, 1), (-1, -1)):
        look.append((_FRAME, leg.at(x_m + x_side * (depth_m / 2 - 0.07), y_m + y_side * (width_m / 2 - 0.07))))
    for place in cell.places.values():
        depth_m, width_m = place.size_m
        inside = rounded_rectangle(depth_m, width_m, 0.006)
        outside = rounded_rectangle(depth_m + 2 * _RIM_M, width_m + 2 * _RIM_M, 0.006 + _RIM_M)
        look.append((_MAT, prism(inside, -0.002, 0).at(*place.centre_m)))
        look.append((_RIMS[place.kind], prism(outside, -0.002, 0.003, hole=inside).at(*place.centre_m)))
    return look
