"""The tray, what the robot is doing, and why."""

from functools import partial
from typing import NamedTuple

from nicegui import ui

from kitter.progress.phrases import explain_request
from kitter.v1.layout_pb2 import PLACE_KIND_SLOT
from kitter.v1.motion_pb2 import OpenGripperRequest
from kitter.v1.moves_pb2 import FAULT_PART_IN_GRIPPER
from kitter_console.operator.station import Station
from kitter_console.operator.touch import big
from kitter_console.shell.screen import sentence


class Slot(NamedTuple):
    name: str
    look: str
    icon: str
    part: str
    remark: str = ""


class Doings(NamedTuple):
    what: str
    why: str = ""
    needs_care: bool = False
    hold_to_open: str = ""
    """The hold, if it is about a part that has to be taken from the gripper."""


def tray_of(station: Station) -> list[Slot]:
    return [_slot(station, place.name) for place in station.places(PLACE_KIND_SLOT)]


def draw_tray(station: Station) -> None:
    for slot in tray_of(station):
        with ui.element().classes(f"slot {slot.look}"):
            ui.label(slot.name).classes("eyebrow")
            ui.label(slot.part).classes("slot-part")
            if slot.remark:
                with ui.element().classes("line"):
                    ui.icon(slot.icon)
                    ui.label(slot.remark)


def doings_of(station: Station) -> Doings:
    robot, bench = station.robot, station.progress.bench
    if robot is None:
        return Doings("No connection to the robot", "Fetch the parts by hand until it is back.", needs_care=True)
    if robot.hold_id:
        to_open = robot.hold_id if robot.hold_fault == FAULT_PART_IN_GRIPPER else ""
        return Doings("The robot is held", sentence(robot.hold_reason), needs_care=True, hold_to_open=to_open)
    if not bench.request_id:
        is_full = bench.tray and len(bench.tray) == len(station.places(PLACE_KIND_SLOT))
        return Doings(robot.activity, "The tray is full." if is_full else "No part is asked for now.")
    request = bench.request
    what, why = explain_request(request, station.names)
    if robot.no_robot:
        return Doings(f"Please take {station.names.part(request.part)} from {request.source} to {request.target}", why)
    return Doings(robot.activity, f"Then: {what}.") if robot.waits_for_hands else Doings(what, why)


def draw_doings(station: Station) -> None:
    doings = doings_of(station)
    with ui.element("section").classes("panel fits" + " warning" * doings.needs_care).props("role=status"):
        if not doings.needs_care:
            ui.label("No robot" if station.robot and station.robot.no_robot else "Robot").classes("eyebrow")
        with ui.element().classes("line what"):
            if doings.needs_care:
                ui.icon("warning")
            ui.label(doings.what)
        ui.label(doings.why).classes("why")
        if doings.hold_to_open:
            opening = OpenGripperRequest(hold_id=doings.hold_to_open)
            big("Open gripper", partial(station.client.motion.OpenGripper, opening), kind="primary")


def _slot(station: Station, name: str) -> Slot:
    bench, current = station.progress.bench, station.current
    request = bench.request
    if name in bench.tray:
        part = bench.tray[name].part
        if bench.request_id and request.source == name:
            return Slot(name, "filled", "undo", station.names.part(part), "Going back")
        if current and any(each.part == part for each in current.parts):
            return Slot(name, "wanted", "pan_tool_alt", station.names.part(part), "Take this")
        return Slot(name, "filled", "schedule", station.names.part(part), "For later")
    if bench.request_id and request.target == name:
        return Slot(name, "coming", "precision_manufacturing", station.names.part(request.part), "On its way")
    return Slot(name, "vacant", "", "Empty")
