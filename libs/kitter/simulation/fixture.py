"""The fixture: a board with a seat for every part of a unit, so that each stays in view in any order of assembly."""

import math
from collections import defaultdict
from dataclasses import dataclass, field

from kitter.errors import BadInput
from kitter.recipes.model import Recipe
from kitter.simulation.items import Array, Item, level_pose, shape_of

CENTRE_X_M = 0.975
DEPTH_M = 0.25
MAX_WIDTH_M = 1.12
_GAP_M = 0.009
_MOST_PARTS = 500


@dataclass
class _Column:
    """Seats from the board's far edge to its near one. Each part's length lies across the column."""

    width_m: float
    filled_m: float = _GAP_M
    seats: list[tuple[str, float]] = field(default_factory=list)


def board_width_m(recipe: Recipe) -> float:
    return sum(column.width_m for column in _columns(recipe)) + 2 * _GAP_M


def seats(recipe: Recipe) -> dict[str, list[Item]]:
    """Each of a unit's parts as it lies once installed, by kind."""
    seated: dict[str, list[Item]] = defaultdict(list)
    edge_y_m = -board_width_m(recipe) / 2 + _GAP_M
    for column in _columns(recipe):
        for part, along_m in column.seats:
            pose: Array = level_pose(
                CENTRE_X_M - column.filled_m / 2 + along_m, edge_y_m + column.width_m / 2, yaw_rad=math.pi / 2
            )
            seated[part].append(Item(shape_of(part, recipe.parts[part]), pose))
        edge_y_m += column.width_m
    return dict(seated)


def _columns(recipe: Recipe) -> list[_Column]:
    used = recipe.parts_used()
    too_many = BadInput(
        f"the {used.total()} parts of {recipe.product!r} do not fit on the simulator's fixture, which shows them side "
        f"by side on {MAX_WIDTH_M} by {DEPTH_M} m; use smaller quantities"
    )
    if used.total() > _MOST_PARTS:
        raise too_many
    columns: list[_Column] = []
    sizes_m = {part: shape_of(part, recipe.parts[part]).size_m for part in used}
    for part in sorted(used.elements(), key=lambda part: (sizes_m[part], part), reverse=True):
        length_m, width_m, _ = sizes_m[part]
        column = next((column for column in columns if column.filled_m + width_m + _GAP_M <= DEPTH_M), None)
        if column is None:
            columns.append(column := _Column(length_m + _GAP_M))
        column.seats.append((part, column.filled_m + width_m / 2))
        column.filled_m += width_m + _GAP_M
    if sum(column.width_m for column in columns) + 2 * _GAP_M > MAX_WIDTH_M:
        raise too_many
    return columns
