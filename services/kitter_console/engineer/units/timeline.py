"""Draw what the operator and the robot did in one unit, and where someone waited."""

from collections.abc import Iterable

from nicegui import ui

from kitter.progress.names import Names
from kitter.v1 import timeline_pb2 as pb
from kitter_console.engineer.drawing.wording import duration
from kitter_console.engineer.units.figures import draw_legend, draw_stages, stage_word
from kitter_console.shell.widgets import columns, panel

_PAINTS = {
    pb.ACTIVITY_WORKING: ("working", "Working"),
    pb.ACTIVITY_WAITING: ("waiting", "Waiting"),
    pb.ACTIVITY_PAUSED: ("halted", "Paused"),
    pb.ACTIVITY_FETCHING: ("fetching", "Fetching"),
    pb.ACTIVITY_RETURNING: ("returning", "Returning"),
    pb.ACTIVITY_HELD: ("halted", "Held"),
}
_TICKS_S = (1, 2, 5, 10, 30, 60, 120, 300, 600, 1800, 3600, 4 * 3600, 24 * 3600)
_MOST_TICKS = 10
_MOST_WAITS = 5
_LEAST_LABELLED = 0.045
"""Of the lane's width."""


def draw_timeline(timeline: pb.Timeline, names: Names) -> None:
    whole_s = timeline.cycle_s or 1
    with panel("Timeline"):
        with ui.element().classes("lanes"):
            if timeline.failures:
                ui.label("Failures").classes("quiet")
                with ui.element().classes("lane marks"):
                    for failure in timeline.failures:
                        ui.label("✕").style(f"left: {failure.at_s / whole_s:.2%}").props["title"] = failure.detail
            _draw_lane("Operator", timeline.operator, whole_s, names)
            _draw_lane("Robot", timeline.robot, whole_s, names)
            _draw_axis(whole_s)
        draw_legend(dict(_PAINTS.values()) | {"halted": "Paused or held", "failed": "Failed"})
    with columns("1fr 1fr").style("align-items: stretch"):
        with panel("Where the operator waited"):
            _draw_waits(timeline, names)
        with panel("Failures by stage"):
            draw_stages(timeline.stages, full=1)
            with ui.element().classes("facts small max-h-40 overflow-y-auto empty:hidden"):
                for failure in timeline.failures:
                    ui.label(f"At {duration(failure.at_s)}").classes("quiet")
                    ui.label(f"{stage_word(failure.stage)}: {failure.detail}")


def _draw_lane(who: str, spans: Iterable[pb.Span], whole_s: float, names: Names) -> None:
    ui.label(who).classes("font-medium")
    with ui.element().classes("lane"):
        for span in (each for each in spans if each.activity in _PAINTS):
            paint, doing = _PAINTS[span.activity]
            about = names.part(span.part) if span.part else names.steps.get(span.step, span.step)
            share = (span.end_s - span.start_s) / whole_s
            made = ui.label((about or doing) * (share >= _LEAST_LABELLED))
            made.classes(f"stretch one-line {'failed' if span.failed else paint}")
            made.style(f"left: {span.start_s / whole_s:.2%}; width: {share:.2%}")
            words = doing + " failed" * span.failed + f": {about}" * bool(about)
            made.props["title"] = f"{words}, {duration(span.end_s - span.start_s)}"


def _draw_axis(whole_s: float) -> None:
    tick_s = next((each for each in _TICKS_S if whole_s / each <= _MOST_TICKS), whole_s / _MOST_TICKS)
    ui.element()
    with ui.element().classes("lane axis"):
        for tick in range(int(0.95 * whole_s / tick_s) + 1):
            ui.label(duration(tick * tick_s)).style(f"left: {tick * tick_s / whole_s:.2%}")


def _draw_waits(timeline: pb.Timeline, names: Names) -> None:
    waits = [span for span in timeline.operator if span.activity == pb.ACTIVITY_WAITING]
    waits.sort(key=lambda span: span.start_s - span.end_s)
    if not waits:
        ui.label("Nowhere: every part was in the tray in time.").classes("quiet")
    with ui.element().classes("facts small"):
        for span in waits[:_MOST_WAITS]:
            ui.label(duration(span.end_s - span.start_s)).classes("font-medium text-right")
            ui.label(f"for {names.part(span.part)}, before {names.step(span.step)}").classes("two-lines")
    if shorter := len(waits[_MOST_WAITS:]):
        ui.label(f"And {shorter:,} shorter").classes("quiet small")
