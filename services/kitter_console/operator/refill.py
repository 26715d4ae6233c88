"""Refilling a bin: the robot parks, and the operator says which lot went in."""

from functools import partial

from nicegui import ui

from kitter.v1.events_pb2 import Refilled
from kitter.v1.layout_pb2 import PLACE_KIND_BIN, Place
from kitter.v1.motion_pb2 import ParkRequest
from kitter.v1.state_pb2 import RecordRefillRequest
from kitter_console.operator.station import Station
from kitter_console.operator.touch import Choice, big, draw_cancel, draw_choices, typed
from kitter_console.shell.dialogs import closing, dialog
from kitter_console.shell.screen import keep, redrawn, show_success
from kitter_console.shell.widgets import notice, on_enter

_PARKED_WITHIN_S = 180.0


def refill(station: Station, part: str = "") -> None:
    async def park() -> None:
        await station.client.motion.Park(ParkRequest(), timeout=_PARKED_WITHIN_S)

    def count(place: Place) -> int:
        return sum(station.progress.bench.places[place.name].counts.values()) if is_seen(place) else 0

    def is_seen(place: Place) -> bool:
        return place.name in station.progress.bench.places

    if _arm_may_move(station):
        keep(park())
    bins = sorted(station.places(PLACE_KIND_BIN), key=count)
    if meant := next((place for place in bins if place.part == part), None):
        return _ask_lot(station, meant)
    with dialog("Which bin?") as asked:
        _draw_parking(station, asked)
        choices = [
            Choice(
                station.names.part(each.part), partial(_ask_lot, station, each), f"{count(each)} left" * is_seen(each)
            )
            for each in bins
        ]
        draw_choices(asked, choices)
        draw_cancel(asked, "Close")
    return None


def _ask_lot(station: Station, place: Place) -> None:
    async def record() -> None:
        refilled = Refilled(bin=place.name, lot=lot.value, only=only.value)
        await station.client.state.RecordRefill(RecordRefillRequest(refilled=refilled))
        show_success(f"Lot {lot.value.strip()} is recorded for {place.name}")

    with dialog(f"Refill {station.names.part(place.part)}") as asked:
        _draw_parking(station, asked)
        only = ui.checkbox("No older part is left in the bin").props("size=lg")
        with ui.element().classes("typing"):
            lot = typed("Scan or type the lot").props("autofocus")
            on_enter(lot, big("Record the lot", closing(asked, record), kind="primary", key="F1"))
        draw_cancel(asked, "Close")


def _draw_parking(station: Station, asked: ui.dialog) -> None:
    def draw() -> None:
        if _arm_may_move(station):
            notice("The robot is still moving. Wait until it has parked.")
        elif station.robot and station.robot.hold_id:
            notice("The robot is held. Press Resume when you have finished.", "good")

    redraw = redrawn(ui.element().classes("hint"), draw, partial(_arm_may_move, station))
    redraw()
    station.redraws.append(redraw)
    asked.on("before-hide", lambda: station.redraws.remove(redraw))


def _arm_may_move(station: Station) -> bool:
    return station.robot is not None and not (station.robot.hold_id or station.robot.no_robot)
