"""The robot's half of the page: the tray, what the arm is doing, and why."""

from collections.abc import Awaitable, Callable
from functools import partial

from nicegui import ui

from kitter.progress.phrases import describe_request, describe_withheld, reason_links
from kitter.v1.motion_pb2 import OpenGripperRequest, ParkRequest
from kitter.v1.moves_pb2 import FAULT_PART_IN_GRIPPER
from kitter.v1.state_pb2 import Progress
from kitter_console.operator.station import Station, or_say_why

_PARKED_WITHIN_S = 180.0


def draw_hold(station: Station) -> None:
    robot = station.robot
    if robot is None:
        ui.label("⚠ The motion service cannot be reached").classes("text-base")
    elif robot.hold_id:
        ui.label(f"Held: {robot.hold_reason}").classes("text-base")
        if robot.hold_fault == FAULT_PART_IN_GRIPPER:
            opening = OpenGripperRequest(hold_id=robot.hold_id)
            _button("Open gripper", lambda: station.client.motion.OpenGripper(opening))
        ui.button("Resume", on_click=partial(station.resume, robot.hold_id)).props("no-caps unelevated color=positive")
    elif robot.no_robot:
        ui.label("No robot: please fetch the parts by hand").classes("text-base")
    else:
        ui.label("Robot running").classes("text-base")
        _button("Park to refill", lambda: station.client.motion.Park(ParkRequest(), timeout=_PARKED_WITHIN_S))


def _button(text: str, call: Callable[[], Awaitable[object]]) -> None:
    ui.button(text, on_click=lambda: or_say_why(call())).props("no-caps no-wrap outline color=white")


def draw_tray(station: Station, slots: list[str]) -> None:
    progress = station.progress or Progress()
    bench, names = progress.bench, {part.id: part.name for part in progress.parts}
    with ui.row().classes("w-full no-wrap gap-3"):
        for slot in slots:
            part = bench.tray[slot].part if slot in bench.tray else ""
            coming = bench.request.part if bench.request.target == slot else ""
            with ui.card().classes("panel slot" + " filled" * bool(part)):
                ui.label(slot).classes("eyebrow")
                text = names.get(part, part) or (f"{names.get(coming, coming)} is coming" if coming else "Empty")
                ui.label(text).classes("text-lg font-medium" if part else "quiet text-base")
    if bench.request_id:
        with ui.card().classes("panel"):
            request = bench.request
            asked = f"Please take {names.get(request.part, request.part)} from {request.source} to {request.target}"
            by_hand = station.robot is not None and station.robot.no_robot
            ui.label(asked if by_hand else describe_request(request)).classes("text-base font-medium")
            if bench.request.HasField("reason"):
                ui.label(" → ".join(reason_links(bench.request.reason))).classes("quiet")
    for withheld in progress.withheld:
        ui.label(f"⚠ {describe_withheld(withheld)}").classes("notice")
