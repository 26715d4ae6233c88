"""One unit's as-built record, with its frames and its timeline."""

from collections.abc import Iterable, Mapping

from nicegui import ui
from starlette.responses import Response

from kitter.client import AsyncClient
from kitter.errors import BadInput, NotFound
from kitter.knowledge.as_built import known_by, lots_words, values_words
from kitter.progress.names import IDS, Names
from kitter.v1.archive_pb2 import ExportRecordingRequest
from kitter.v1.events_pb2 import StepCompleted, UnitFinished
from kitter.v1.graph_pb2 import GetRecipeRequest, GetUnitRequest
from kitter.v1.units_pb2 import ExportUnitRequest
from kitter_console.engineer.drawing.evidence import snapshot
from kitter_console.engineer.drawing.wording import duration, when
from kitter_console.engineer.recipes.calls import recipe_address
from kitter_console.engineer.units.timeline import draw_timeline
from kitter_console.shell.files import download, download_link, frame_address
from kitter_console.shell.pages import address, file, page
from kitter_console.shell.screen import Screen, sentence
from kitter_console.shell.widgets import heading, notice, panel, stat, tag


@page("/units/unit", "Unit")
async def unit(screen: Screen) -> None:
    graph = screen.client.graph
    found = await graph.GetUnit(GetUnitRequest(serial=screen.query("serial")))
    first, last = found.unit, [found.unit, *found.reworks][-1]
    try:
        recipe = await graph.GetRecipe(GetRecipeRequest(product=first.product, version=first.recipe_version))
        names = Names.of(recipe.recipe)
    except NotFound:  # The record stands on its own.
        names = IDS
    with heading(first.serial):
        download_link("CSV", address("/units/unit.csv", serial=first.serial))
        download_link("Recording", address("/units/unit.mcap", serial=first.serial))
    with ui.row().classes("items-center -mt-3"):
        tag("Scrapped", "bad") if last.scrap_reason else tag("Complete", "good")
        built_to = recipe_address(first.product, first.recipe_version)
        ui.link(f"{first.product}, version {first.recipe_version}", built_to).classes("plain-link")
        if first.order:
            ui.link(f"Order {first.order}", address("/units", order=first.order)).classes("plain-link")
        if first.HasField("timeline"):
            ui.label(f"Started {when(first.timeline.started_at)}").classes("quiet")
    for record in (first, *found.reworks):
        if record.rework:
            ui.label(f"Rework {record.rework}").classes("title mt-4").props("role=heading aria-level=2")
        _draw_build(record, names)


@file("/units/unit.csv")
async def _as_table(client: AsyncClient, query: Mapping[str, str]) -> Response:
    pieces = client.graph.ExportUnit(ExportUnitRequest(serial=_serial(query)))
    return await download(f"{_serial(query)}.csv", (piece.csv async for piece in pieces), "text/csv")


@file("/units/unit.mcap")
async def _as_recording(client: AsyncClient, query: Mapping[str, str]) -> Response:
    pieces = client.archive.ExportRecording(ExportRecordingRequest(serial=_serial(query)))
    return await download(f"{_serial(query)}.mcap", (each.piece async for each in pieces), "application/octet-stream")


def _serial(query: Mapping[str, str]) -> str:
    if not (serial := query.get("serial")):
        raise BadInput("name the unit's serial")
    return serial


def _draw_build(record: UnitFinished, names: Names) -> None:
    if record.scrap_reason:
        notice(f"Scrapped: {record.scrap_reason}", "bad")
    if record.half_built:
        notice("It came to the bench half built, so the order of its first steps is not known.", "note")
    if record.HasField("timeline"):
        timeline = record.timeline
        with ui.row().classes("no-wrap"):
            stat("Cycle time", duration(timeline.cycle_s))
            stat("Operator waited", duration(timeline.waiting_s))
            stat("Paused", duration(timeline.paused_s))
            stat("Robot busy", duration(timeline.robot_busy_s))
            stat("Robot held", duration(timeline.robot_held_s))
        draw_timeline(timeline, names)
    else:
        notice("This record has no timeline: it was stored by an earlier kitter.", "note")
    with panel("As built"):
        with ui.element().classes("record"):
            for title in ("Step", "What went in", "How that is known", "Frames"):
                ui.label(title).classes("quiet font-medium small")
            for step in record.undone:
                _draw_step(step, names, is_undone=True)
            for step in record.steps:
                _draw_step(step, names, is_undone=False)
        for skipped in record.skipped:
            notice(f"Left out: {names.step(skipped)}", "note")
        for mistake in record.mistakes:
            notice(f"Mistake: {mistake.rule}", "warning")
            _draw_frames(mistake.frame_sha256)


def _draw_step(step: StepCompleted, names: Names, *, is_undone: bool) -> None:
    with ui.element():
        ui.label(names.steps.get(step.step, step.step))
        if is_undone:
            tag("Undone", "warning")
    with ui.element():
        for part in step.parts:
            ui.label(names.listing([part]))
            ui.label(f"Lot {lots_words(step, part.part)}").classes("quiet small")
    with ui.element():
        ui.label(sentence(known_by(step)))
        for detail in filter(None, (values_words(step), step.operator and f"Operator {step.operator}")):
            ui.label(detail).classes("quiet small")
    _draw_frames(step.frame_sha256)


def _draw_frames(frames: Iterable[str]) -> None:
    with ui.row().classes("gap-1"):
        for frame in frames:
            snapshot(frame_address(frame), "Frame not kept here").classes("max-h-40")
