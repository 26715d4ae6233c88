"""Draw a recipe's steps as their precedence graph."""

from collections import Counter
from collections.abc import Callable
from functools import partial

from nicegui import ui

from kitter.progress.names import Names
from kitter.v1.drafts_pb2 import GetRecipeViewResponse
from kitter.v1.recipe_pb2 import Step
from kitter_console.engineer.drawing.diagrams import Point, arrow, box, diagram
from kitter_console.engineer.recipes.layers import LANE_PX, Spot, places, rows_of

MOST_STEPS = 300
_PANEL_PX = 650
_NARROWEST_PX, _WIDEST_PX, _GAP_PX = 168, 560, 12
_BOX_PX, _ROW_PX = 60, 88


def parts_words(step: Step, names: Names) -> str:
    return "Parts to be predicted" if step.parts_unknown else names.listing(step.parts) if step.parts else "No parts"


def draw_precedence(view: GetRecipeViewResponse, open_step: Callable[[str], object]) -> None:
    steps, names = view.recipe.steps, Names.of(view.recipe)
    after = {step.id: step.after for step in steps}
    rows = rows_of(after)
    room_px = max(_NARROWEST_PX, min(_WIDEST_PX, _PANEL_PX // max(Counter(rows.values()).values()) - LANE_PX))
    middles = places(after, rows, room_px)
    right_px = max(middle + (room_px if rows[s.step] == s.row else LANE_PX) / 2 for s, middle in middles.items())

    def top(step: str, row: int, down_px: float = 0) -> Point:
        return middles[Spot(step, row)], row * _ROW_PX + down_px

    is_error = {problem.step: problem.is_error for problem in reversed(view.problems)}
    with diagram(right_px, max(rows.values()) * _ROW_PX + _BOX_PX) as arrows:
        for number, step in enumerate(steps, 1):
            row = rows[step.id]
            with box(top(step.id, row, _BOX_PX / 2), (room_px - _GAP_PX, _BOX_PX), partial(open_step, step.id)) as made:
                ui.label(str(number)).classes("ordinal")
                with ui.element():
                    ui.label(step.text).classes("two-lines")
                    ui.label("Optional · " * step.optional + parts_words(step, names)).classes("one-line quiet")
                if step.id in is_error:
                    ui.icon("cancel" if is_error[step.id] else "warning").classes(
                        "bad" if is_error[step.id] else "warning"
                    )
            made.classes("dashed" * step.optional + " wrong" * is_error.get(step.id, False)).props["title"] = step.text
            with arrows:
                for earlier in (each for each in step.after if each in rows):
                    passed = [top(earlier, each, px) for each in range(rows[earlier] + 1, row) for px in (0, _BOX_PX)]
                    start = top(earlier, rows[earlier], _BOX_PX)
                    if rows[earlier] < row:
                        arrow([start, *passed, top(step.id, row)], upright=True)
                    else:
                        ends = top(earlier, rows[earlier]), top(step.id, row, _BOX_PX)
                        arrow([(x + room_px / 3, y) for x, y in ends], upright=True, dashed=True)
