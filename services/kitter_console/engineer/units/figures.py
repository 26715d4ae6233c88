"""Show cycle time, waiting, and failures by stage."""

from collections.abc import Iterable, Mapping, Sequence

from nicegui import ui

from kitter.v1.timeline_pb2 import FailureStage, StageCount
from kitter.v1.units_pb2 import GetUnitFiguresResponse, UnitStretch
from kitter_console.engineer.drawing.wording import counted, duration, when
from kitter_console.shell.widgets import panel, stat


def stage_word(stage: FailureStage.ValueType) -> str:
    return FailureStage.Name(stage).removeprefix("FAILURE_STAGE_").capitalize()


def draw_stats(figures: GetUnitFiguresResponse) -> None:
    if not figures.units:
        return
    timed = {
        "Median cycle": duration(figures.cycle_s),
        "9 in 10 within": duration(figures.slow_cycle_s),
        "Mean waiting": f"{duration(figures.waiting_s)} · {figures.waiting_share:.0%}",
        "Robot busy": f"{figures.robot_busy_share:.0%}",
    }
    for label, value in timed.items():
        stat(label, value if figures.timed else "none")
    stat("Right first time", f"{figures.right_first_time / figures.units:.1%}")


def draw_charts(figures: GetUnitFiguresResponse) -> None:
    if figures.stretches:
        with panel("Cycle time, oldest first"):
            _draw_stretches(figures.stretches)
    if any(count.trials for count in figures.stages):
        with panel("Failures by stage"):
            draw_stages(figures.stages)
    if figures.waits:
        with panel(f"Waiting, last {counted(figures.waits_of, 'unit')}"):
            _draw_meters([(each.part, each.mean_s, f"{duration(each.mean_s)} a unit") for each in figures.waits])


def draw_stages(stages: Iterable[StageCount], full: float = 0) -> None:
    """`full` is the share of failures that fills a bar; by default the largest."""
    rows = [(stage_word(s.stage), s.failures / max(s.trials, 1), f"{s.failures:,} of {s.trials:,}") for s in stages]
    _draw_meters(rows, full)


def draw_legend(words: Mapping[str, str]) -> None:
    """By the class that paints them."""
    with ui.row().classes("items-center gap-x-4 gap-y-0 small quiet"):
        for paint, word in words.items():
            with ui.row().classes("items-center no-wrap gap-1"):
                ui.element().classes(f"swatch {paint}")
                ui.label(word)


def _draw_meters(rows: Sequence[tuple[str, float, str]], full: float = 0) -> None:
    most = full or max((size for _, size, _ in rows), default=0) or 1
    with ui.element().classes("meters"):
        for name, size, words in rows:
            ui.label(name).classes("one-line").props["title"] = name
            with ui.element().classes("meter"):
                ui.element().style(f"width: {size / most:.1%}")
            ui.label(words).classes("quiet text-right")


def _draw_stretches(stretches: Sequence[UnitStretch]) -> None:
    longest_s = max(each.cycle_s for each in stretches) or 1
    ui.label(f"Up to {duration(longest_s)}").classes("quiet small -my-2")
    with ui.element().classes("stacks"):
        for each in stretches:
            with ui.element().classes("working").style(f"height: {each.cycle_s / longest_s:.1%}") as stack:
                ui.element().classes("waiting").style(f"height: {each.waiting_s / (each.cycle_s or 1):.1%}")
            times = f"{duration(each.cycle_s)}, of which {duration(each.waiting_s)} waiting"
            stack.props["title"] = f"{counted(each.units, 'unit')} from {when(each.started_at)}: {times}"
    draw_legend({"working": "Working", "waiting": "Waiting"})
