"""The robot's half of the page: the tray, what the arm is doing, and why."""

from functools import partial

from nicegui import ui

from kitter.progress.phrases import describe_request, describe_withheld, reason_links
from kitter.v1.state_pb2 import Progress
from kitter_console.station import Station


def draw_hold(station: Station) -> None:
    robot = station.robot
    if robot is None:
        ui.label("⚠ The motion service cannot be reached").classes("text-base")
    elif robot.hold_id:
        ui.label(f"⏸ Held: {robot.hold_reason}").classes("text-base")
        ui.button("Resume", on_click=partial(station.resume, robot.hold_id)).props("no-caps unelevated color=positive")
    else:
        ui.label("Robot running").classes("text-base")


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
            ui.label(describe_request(bench.request)).classes("text-base font-medium")
            if bench.request.HasField("reason"):
                ui.label(" → ".join(reason_links(bench.request.reason))).classes("quiet")
    for withheld in progress.withheld:
        ui.label(f"⚠ {describe_withheld(withheld)}").classes("notice")
