"""Lay a precedence graph out in rows, with each step below all that it follows."""

from collections.abc import Mapping, Sequence
from statistics import fmean
from typing import NamedTuple

LANE_PX = 16
"""The room for the arrows of one step, where they pass a row."""


class Spot(NamedTuple):
    """A step in its own row, or its arrows in a lower one."""

    step: str
    row: int


def rows_of(after: Mapping[str, Sequence[str]]) -> dict[str, int]:
    """A draft may have a cycle, which is cut before the step that is written first."""
    rows: dict[str, int] = {}
    left = dict(after)
    while left:
        ready = [step for step, earlier in left.items() if left.keys().isdisjoint(earlier)] or [next(iter(left))]
        for step in ready:
            rows[step] = 1 + max((rows[each] for each in left.pop(step) if each in rows), default=-1)
    return rows


def places(after: Mapping[str, Sequence[str]], rows: Mapping[str, int], width_px: float) -> dict[Spot, float]:
    """The middle of each spot from the left [px]: as near below those that lead to it as the widest row allows."""
    above: dict[Spot, list[Spot]] = {Spot(step, rows[step]): [] for step in after}
    for step in after:
        for earlier in (each for each in after[step] if rows.get(each, rows[step]) < rows[step]):
            above[Spot(step, rows[step])].append(Spot(earlier, rows[step] - 1))
            for row in range(rows[earlier] + 1, rows[step]):
                above[Spot(earlier, row)] = [Spot(earlier, row - 1)]
    by_row: dict[int, list[Spot]] = {}
    for spot in above:
        by_row.setdefault(spot.row, []).append(spot)

    def room_px(spot: Spot) -> float:
        return width_px if rows[spot.step] == spot.row else LANE_PX

    middles: dict[Spot, float] = {}
    whole_px = max(sum(map(room_px, spots)) for spots in by_row.values())
    for _, spots in sorted(by_row.items()):
        wanted = {spot: fmean([middles[each] for each in above[spot]] or [whole_px / 2]) for spot in spots}
        spots.sort(key=wanted.__getitem__)
        found = _apart([wanted[spot] for spot in spots], [room_px(spot) for spot in spots], whole_px)
        middles.update(zip(spots, found, strict=True))
    return middles


def _apart(wanted: Sequence[float], widths: Sequence[float], whole: float) -> list[float]:
    """Neighbours that would overlap move as one block, by the mean of what each wants."""
    packed = [sum(widths[:index]) + width / 2 for index, width in enumerate(widths)]
    blocks: list[list[float]] = []
    for middle, tight in zip(wanted, packed, strict=True):
        blocks.append([middle - tight])
        while len(blocks) > 1 and fmean(blocks[-2]) > fmean(blocks[-1]):
            blocks[-2:] = [blocks[-2] + blocks[-1]]
    shifts = [shift for block in blocks for shift in [min(max(fmean(block), 0), whole - sum(widths))] * len(block)]
    return [tight + shift for tight, shift in zip(packed, shifts, strict=True)]
