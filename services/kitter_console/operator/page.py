"""Lay out the page, and redraw each part of it when what it shows has changed."""

import time
from collections.abc import Callable
from functools import partial

from nicegui import background_tasks, ui

from kitter.v1.state_pb2 import Progress
from kitter_console.operator.robot import draw_hold, draw_tray
from kitter_console.operator.station import Station
from kitter_console.operator.steps import draw_unit, unit_content
from kitter_console.shell import files  # noqa
from kitter_console.shell.pages import page
from kitter_console.shell.screen import Screen

_PICTURE_EVERY_S = 0.5


@page("/", "Operator", framed=False)
async def operator(screen: Screen) -> None:
    station, slots = Station(screen.client), []

    def shown() -> Progress:
        return station.progress or Progress()

    ui.colors(primary="#1f5fbf", negative="#c62828", positive="#1b7f4b")
    with ui.row().classes("items-center no-wrap bg-slate-900 px-6 py-3"):
        ui.label("kitter").classes("text-2xl font-bold grow")
        hold = _redrawn(
            ui.row().classes("items-center no-wrap"),
            partial(draw_hold, station),
            lambda: station.robot and station.robot.hold_id,
        )
        ui.button("Stop robot", on_click=station.stop).props("no-caps no-wrap unelevated color=negative size=lg")
    with ui.element().classes("halves"):
        unit = _redrawn(
            ui.column(),
            partial(draw_unit, station),
            lambda: station.progress and (unit_content(shown()), station.products, station.has_orders),
        )
        with ui.column():
            picture = ui.interactive_image().classes("picture")
            tray = _redrawn(
                ui.column().classes("w-full"),
                partial(draw_tray, station, slots),
                lambda: (dict(shown().bench.tray), shown().bench.request_id, list(shown().withheld)),
            )
    ui.timer(_PICTURE_EVERY_S, lambda: picture.set_source(f"/camera.jpg?at={time.monotonic_ns()}"))

    def progressed() -> None:
        unit()
        tray()

    for watching in (station.watch_progress(progressed), station.watch_robot(hold)):
        ui.context.client.on_delete(partial(background_tasks.create(watching).cancel, None))


def _redrawn(container: ui.element, draw: Callable[[], None], content: Callable[[], object]) -> Callable[[], None]:
    """Return a function that draws again only if `content` differs, so that no button vanishes under a finger."""
    drawn: object = object()

    def redraw() -> None:
        nonlocal drawn
        if (now := content()) != drawn:
            drawn = now
            container.clear()
            with container:
                draw()

    return redraw
