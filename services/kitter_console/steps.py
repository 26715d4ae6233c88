"""The unit's half of the page: what to do now, and what has been done."""

from functools import partial

from nicegui import ui

from kitter.progress.phrases import EVIDENCE, because
from kitter.v1.events_pb2 import ORIGIN_PREDICTED, ORIGIN_UNSPECIFIED, OperatorActed, Picks
from kitter.v1.recipe_pb2 import SUPPLY_ROBOT, PartCount
from kitter.v1.state_pb2 import STEP_STATUS_ALLOWED, STEP_STATUS_DONE, Progress, StartUnitRequest, StepProgress
from kitter_console.station import Station


def draw_unit(station: Station) -> None:
    progress = station.progress
    if progress is None:
        ui.label("⚠ The state service cannot be reached. This screen will recover by itself.").classes("notice")
    elif not progress.serial:
        _draw_start(station)
    else:
        done = [entry for entry in progress.steps if entry.status == STEP_STATUS_DONE]
        with ui.row().classes("w-full items-baseline justify-between"):
            ui.label(f"{progress.product} · {progress.serial}").classes("text-lg font-medium")
            ui.label(f"{len(done)} of {len(progress.steps)} steps").classes("quiet")
        ui.linear_progress(len(done) / len(progress.steps), show_value=False, size="6px").props("instant-feedback")
        allowed = [entry for entry in progress.steps if entry.status == STEP_STATUS_ALLOWED]
        for entry in allowed:
            _draw_step(station, progress, entry, first=entry is allowed[0])
        with ui.row().classes("w-full items-center no-wrap"):
            last = f"✓ {done[-1].step.text}: {EVIDENCE.get(done[-1].evidence)}" if done else ""
            ui.label(last).classes("quiet grow")
            if done:
                _act_button(station, "Undo", OperatorActed(serial=progress.serial, undo=done[-1].step.id)).props("flat")
            with ui.dropdown_button("Scrap").props("flat no-caps"):
                scrap = OperatorActed(serial=progress.serial, scrap="scrapped at the console")
                _act_button(station, "Yes, scrap this unit", scrap).props("flat color=negative")


def _draw_start(station: Station) -> None:
    with ui.card().classes("panel"):
        ui.label("Start a unit").classes("text-2xl")
        product = ui.select(station.products, label="Product", value=next(iter(station.products), None)).classes("w-72")
        serial, order, operator = (ui.input(label).classes("w-72") for label in ("Serial", "Work order", "Operator"))

        async def start() -> None:
            fields = {"product": product, "serial": serial, "order": order, "operator": operator}
            await station.start_unit(StartUnitRequest(**{name: field.value for name, field in fields.items()}))

        ui.button("Start", on_click=start).props("size=lg no-caps unelevated")


def _draw_step(station: Station, progress: Progress, entry: StepProgress, *, first: bool) -> None:
    parts = {part.id: part for part in progress.parts}
    listed = ", ".join(f"{each.count} x {parts[each.part].name}" for each in entry.parts)
    step, serial, size = entry.step, progress.serial, "size=lg" if first else "size=md outline"
    with ui.card().classes("panel" + " suggested" * (entry.origin == ORIGIN_PREDICTED)):
        ui.label("Next" if first else "Also allowed").classes("eyebrow")
        ui.label(step.text).classes("text-3xl font-medium" if first else "text-lg")
        for precaution in step.precautions:
            ui.label(f"⚠ {precaution}").classes("notice")
        if entry.origin in (ORIGIN_PREDICTED, ORIGIN_UNSPECIFIED):
            if entry.origin == ORIGIN_PREDICTED:
                ui.label(f"Suggested: {listed}").classes("text-xl")
                ui.label(because(entry.prediction)).classes("quiet")
                confirm = OperatorActed(serial=serial, picks=Picks(step=step.id, parts=entry.parts))
                _act_button(station, "Confirm", confirm).props(size)
            _draw_part_choice(station, progress, step.id)
            return
        with ui.row().classes("w-full items-center no-wrap"):
            ui.label(" · ".join(filter(None, (listed, ", ".join(step.tools))))).classes("quiet grow text-base")
            if any(parts[each.part].supply == SUPPLY_ROBOT for each in entry.parts):
                _act_button(station, "Bring parts", OperatorActed(serial=serial, bring=step.id)).props(
                    f"{size} outline"
                )
            _act_button(station, "Done", OperatorActed(serial=serial, done=step.id)).props(size)


def _draw_part_choice(station: Station, progress: Progress, step: str) -> None:
    with ui.row().classes("items-center"):
        names = {"": "No part"} | {part.id: part.name for part in progress.parts}
        part = ui.select(names, label="Say which part it uses").classes("w-64")
        count = ui.number("How many", value=1, min=1, max=1_000_000, precision=0).classes("w-24")

        async def choose() -> None:
            parts = [PartCount(part=part.value, count=max(1, int(count.value or 1)))] if part.value else []
            await station.act(OperatorActed(serial=progress.serial, picks=Picks(step=step, parts=parts)))

        button = ui.button("Use this", on_click=choose).props("outline no-caps")
        button.bind_enabled_from(part, "value", lambda chosen: chosen is not None)


def _act_button(station: Station, label: str, acted: OperatorActed) -> ui.button:
    return ui.button(label, on_click=partial(station.act, acted)).props("no-caps no-wrap unelevated")
