"""The fixture: a board with a seat for each of a unit's parts. They lie side by side unless a step hides them."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from graphlib import TopologicalSorter

from kitter.errors import BadInput
from kitter.recipes.model import Recipe
from kitter.simulation.items import Item, Shape, level_pose, shape_of

CENTRE_X_M = 0.975
DEPTH_M = 0.25
MAX_WIDTH_M = 1.12
_GAP_M = 0.009
_MOST_PARTS = 500


@dataclass(eq=False)
class _Pile:
    """One part, on top of the piles that it hides. Those lie in a row across its width."""

    step: str
    shape: Shape
    under: list["_Pile"] = field(default_factory=list)

    @property
    def length_m(self) -> float:
        return max([self.shape.size_m[0], *(pile.length_m for pile in self.under)])

    @property
    def width_m(self) -> float:
        return max(self.shape.size_m[1], self._row_m)

    @property
    def base_m(self) -> float:
        return max((pile.base_m + pile.shape.size_m[2] for pile in self.under), default=0.0)

    @property
    def _row_m(self) -> float:
        return sum(pile.width_m + _GAP_M for pile in self.under) - _GAP_M

    def seats(self, x_m: float, y_m: float) -> Iterator[tuple[str, Item]]:
        edge_m = x_m - self._row_m / 2
        for pile in self.under:
            yield from pile.seats(edge_m + pile.width_m / 2, y_m)
            edge_m += pile.width_m + _GAP_M
        yield self.step, Item(self.shape, level_pose(x_m, y_m, self.base_m, yaw_rad=math.pi / 2))


@dataclass
class _Column:
    """Piles from the board's far edge to its near one. Each one's length lies across the column."""

    width_m: float
    filled_m: float = _GAP_M
    piles: list[tuple[_Pile, float]] = field(default_factory=list)


class Seating:
    """Where each step's parts lie once it is done."""

    def __init__(self, recipe: Recipe) -> None:
        self.in_view: defaultdict[str, list[Item]] = defaultdict(list)
        """By step. A later step may cover them."""
        self.inside: defaultdict[str, list[Item]] = defaultdict(list)
        """By step, those that go where no camera sees them."""
        count = recipe.parts_used().total()
        columns = _columns(self._piles(recipe)) if count <= _MOST_PARTS else []
        self.width_m = sum(column.width_m for column in columns) + 2 * _GAP_M
        if count > _MOST_PARTS or self.width_m > MAX_WIDTH_M or any(column.filled_m > DEPTH_M for column in columns):
            raise BadInput(
                f"the {count} parts of {recipe.product!r} do not fit on the simulator's fixture, which shows them side "
                f"by side on {MAX_WIDTH_M} by {DEPTH_M} m; use smaller quantities"
            )
        edge_y_m = -self.width_m / 2 + _GAP_M
        for column in columns:
            for pile, along_m in column.piles:
                for step, seat in pile.seats(CENTRE_X_M - column.filled_m / 2 + along_m, edge_y_m + column.width_m / 2):
                    self.in_view[step].append(seat)
            edge_y_m += column.width_m

    def _piles(self, recipe: Recipe) -> list[_Pile]:
        steps, piles = {step.id: step for step in recipe.steps}, list[_Pile]()
        earlier: dict[str, set[str]] = {}
        for step in map(steps.__getitem__, TopologicalSorter({s.id: s.after for s in recipe.steps}).static_order()):
            earlier[step.id] = set(step.after).union(*(earlier[each] for each in step.after))
            covered = [pile for pile in piles if pile.shape.part in step.hides and pile.step in earlier[step.id]]
            own = []
            for part in Counter(step.parts).elements():
                shape = shape_of(part, recipe.parts[part])
                if part in step.hides and all(pile.shape.part != part for pile in covered):
                    self.inside[step.id].append(Item(shape, level_pose(CENTRE_X_M, 0)))
                else:
                    own.append(_Pile(step.id, shape))
            largest = [pile for pile in own if pile.shape == max(own, key=lambda each: each.shape.size_m).shape]
            for index, pile in enumerate(covered if own else ()):
                largest[index % len(largest)].under.append(pile)
                piles.remove(pile)
            piles += own
        return piles


def board_width_m(recipe: Recipe) -> float:
    return Seating(recipe).width_m


def seats(recipe: Recipe) -> dict[str, list[Item]]:
    """Each of a unit's parts as it lies once installed, by kind, but for those that go inside it."""
    seated: dict[str, list[Item]] = defaultdict(list)
    for of_step in Seating(recipe).in_view.values():
        for seat in of_step:
            seated[seat.shape.part].append(seat)
    return dict(seated)


def _columns(piles: list[_Pile]) -> list[_Column]:
    columns: list[_Column] = []
    for pile in sorted(piles, key=lambda pile: (pile.length_m, pile.width_m, pile.shape.part), reverse=True):
        column = next((column for column in columns if column.filled_m + pile.width_m + _GAP_M <= DEPTH_M), None)
        if column is None:
            columns.append(column := _Column(pile.length_m + _GAP_M))
        column.piles.append((pile, column.filled_m + pile.width_m / 2))
        column.filled_m += pile.width_m + _GAP_M
    return columns


def stacked_seats(recipe: Recipe) -> list[Item]:
    """The seats of the kinds of part that lie on one another, from the bottom up. Most recipes have none."""
    every = [seat for of_part in seats(recipe).values() for seat in of_part]
    tops = [seat for seat in every if seat.base_tform_item[2, 3] > 0]
    # A pile's parts lie in one line across the board, with others beyond them that it does no harm to count too.
    stacked = {seat.shape for seat in every if any(math.isclose(seat.centre_m[1], top.centre_m[1]) for top in tops)}
    return sorted((seat for seat in every if seat.shape in stacked), key=lambda seat: seat.base_tform_item[2, 3])
