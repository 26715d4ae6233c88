"""Lay out the operator's page. Each part of it is drawn again only when what it shows has changed."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from nicegui import ui

from kitter.v1.state_pb2 import STEP_STATUS_DONE, STEP_STATUS_SKIPPED
from kitter_console.operator import alerts, keys, menus, robot, step
from kitter_console.operator.start import StartForm
from kitter_console.operator.station import Station
from kitter_console.operator.touch import big
from kitter_console.shell.files import live_picture
from kitter_console.shell.pages import page
from kitter_console.shell.screen import Screen, redrawn


@page("/", "Operator", framed=False)
async def operator(screen: Screen) -> None:
    station = Station(screen)

    def area(classes: str, content: Callable[[Station], object], draw: Callable[[Station], None]) -> None:
        station.redraws.append(
            redrawn(ui.element().classes(classes), partial(draw, station), partial(content, station))
        )

    ui.add_css(Path(__file__).with_name("operator.css").read_text())
    ui.run_javascript(Path(__file__).with_name("fit.js").read_text())
    with ui.element().classes("bench") as bench:
        with ui.element("header").classes("top"):
            area("unit", _unit_heading, _draw_unit_heading)
            big("More", partial(menus.more, station), icon="menu", kind="quiet")
            big("Stop robot", screen.stop_robot, icon="front_hand", kind="danger", key="F10", even_late=True).classes(
                "stop"
            )
        with ui.element("main").classes("work"):
            area("alerts fits", alerts.alerts_of, alerts.draw_alerts)
            start = StartForm(station)
            area("step", step.step_content, step.draw_step)
            area("tray", robot.tray_of, robot.draw_tray)
        with ui.element("aside").classes("side"):
            area("robot", robot.doings_of, robot.draw_doings)
            area("others", step.others_content, step.draw_others)
            with ui.element().classes("view"):
                live_picture()
        with ui.element("footer").classes("keys"):
            keys.add_keys(station, start)

    def mark_age() -> None:
        bench.classes(**{"remove" if station.state_answers else "add": "old"})

    station.redraws += [start.update, mark_age]
    station.watch()


def _unit_heading(station: Station) -> tuple[str, str, int, int]:
    progress = station.progress
    details = (progress.serial, progress.order and f"order {progress.order}", "rework" * bool(progress.rework))
    closed = len(station.steps(STEP_STATUS_DONE, STEP_STATUS_SKIPPED))
    return progress.product, " · ".join(filter(None, details)), closed, len(progress.steps)


def _draw_unit_heading(station: Station) -> None:
    product, details, closed, steps = _unit_heading(station)
    with ui.element().classes("unit-name"):
        ui.label(product or "kitter").classes("product")
        ui.label(details or station.screen.cell_id)
    if steps:
        with ui.element().classes("unit-progress"):
            ui.label(f"{closed} of {steps} steps")
            ui.linear_progress(closed / steps, show_value=False, size="8px").props("instant-feedback rounded")
