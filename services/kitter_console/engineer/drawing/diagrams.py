"""Boxes and arrows. Only numbers go into the SVG: the boxes are the page's own buttons, whose text stays text."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import pairwise

from nicegui import ui

from kitter_console.engineer.drawing.lists import on_change
from kitter_console.shell.widgets import Action

Point = tuple[float, float]
"""Pixels to the right and down."""

_HEAD_PX = 7


@contextmanager
def diagram(width_px: float, height_px: float) -> Iterator[ui.element]:
    """Boxes are made within the block, and arrows within what it gives."""
    size = f"width: {width_px:.0f}px; height: {height_px:.0f}px"
    with ui.element().classes("w-full overflow-x-auto p-1"), ui.element().classes("diagram").style(size):
        yield ui.element("svg").props("aria-hidden=true")


def pressable(action: Action) -> ui.element:
    return ui.element("button").on("click", on_change(action), [])


def box(centre: Point, size: Point, action: Action) -> ui.element:
    left, top = (middle - extent / 2 for middle, extent in zip(centre, size, strict=True))
    place = f"left: {left:.0f}px; top: {top:.0f}px; width: {size[0]:.0f}px; height: {size[1]:.0f}px"
    return pressable(action).classes("box").style(place)


def arrow(points: Sequence[Point], *, upright: bool, dashed: bool = False) -> None:
    """It passes each point vertically if it is `upright`, and else horizontally."""

    def written(along: float, across: float) -> str:
        return f"{across:.0f} {along:.0f}" if upright else f"{along:.0f} {across:.0f}"

    turned = [(y, x) if upright else (x, y) for x, y in points]
    tip, side = turned[-1]
    base = tip - _HEAD_PX if tip > turned[-2][0] else tip + _HEAD_PX
    curve = f"M {written(*turned[0])}"
    for (start, one), (end, other) in pairwise([*turned[:-1], (base, side)]):
        middle = (start + end) / 2
        curve += f" C {written(middle, one)} {written(middle, other)} {written(end, other)}"
    ui.element("path").classes("arrow" + " dashed" * dashed).props["d"] = curve
    corners = written(tip, side), written(base, side - 4), written(base, side + 4)
    ui.element("polygon").classes("arrow-head").props["points"] = " ".join(corners)
