"""The unit's half of the page: what to do now, and what has been done."""

from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any

from nicegui import ui

from kitter.progress.phrases import EVIDENCE, because, describe_mistake
from kitter.progress.values import limit_words, values_lacking
from kitter.v1 import state_pb2 as pb
from kitter.v1.events_pb2 import ORIGIN_PREDICTED, ORIGIN_UNSPECIFIED, OperatorActed, Picks
from kitter.v1.recipe_pb2 import SUPPLY_ROBOT, PartCount
from kitter_console.operator.station import Station

_UNSETTLED = (ORIGIN_PREDICTED, ORIGIN_UNSPECIFIED)


def draw_unit(station: Station) -> None:
    progress = station.progress
    if progress is None:
        ui.label("⚠ The state service cannot be reached. This screen will recover by itself.").classes("notice")
    elif not progress.serial:
        _draw_start(station)
    else:
        _UnitView(station, progress).draw()


def unit_content(progress: pb.Progress) -> object:
    """What `draw_unit` shows of it."""
    shown = pb.Progress()
    shown.CopyFrom(progress)
    for field in ("position", "bench", "withheld"):
        shown.ClearField(field)
    return shown, _asked_about(progress), _tasks_to_approve(progress), sorted(progress.bench.tray)


def _asked_about(progress: pb.Progress) -> set[str]:
    return {each.reason.next_step for each in progress.withheld if not each.reason.next_product}


def _tasks_to_approve(progress: pb.Progress) -> dict[str, str]:
    return {each.task.id: each.reason.part for each in progress.withheld if each.HasField("task")}


def _draw_start(station: Station) -> None:
    with ui.card().classes("panel"):
        ui.label("Start a unit").classes("text-2xl")
        products = {"": "As the orders or the serial say"} | {name: name for name in station.products}
        first = "" if station.has_orders else next(iter(station.products), "")
        product = ui.select(products, label="Product", value=first).classes("w-72")
        serial, order, operator = (ui.input(label).classes("w-72") for label in ("Serial", "Work order", "Operator"))
        half_built = ui.checkbox("It is on the fixture, half built")

        async def start() -> None:
            fields = {
                "product": product,
                "serial": serial,
                "order": order,
                "operator": operator,
                "half_built": half_built,
            }
            await station.start_unit(pb.StartUnitRequest(**{name: field.value for name, field in fields.items()}))

        ui.button("Start", on_click=start).props("size=lg no-caps unelevated")
        ui.label("The serial of a finished unit begins its rework.").classes("quiet")


class _UnitView:
    def __init__(self, station: Station, progress: pb.Progress) -> None:
        self._station = station
        self._progress = progress
        self._parts = {part.id: part for part in progress.parts}

    def draw(self) -> None:
        progress, done = self._progress, self._steps(pb.STEP_STATUS_DONE)
        with ui.row().classes("w-full items-baseline justify-between"):
            title = f"{progress.product} · {progress.serial}" + " · rework" * bool(progress.rework)
            ui.label(title).classes("text-lg font-medium")
            ui.label(f"{len(done)} of {len(progress.steps)} steps").classes("quiet")
        ui.linear_progress(len(done) / len(progress.steps), show_value=False, size="6px").props("instant-feedback")
        for mistake in progress.mistakes:
            ui.label(f"✗ {describe_mistake(mistake)}").classes("notice mistake")
        if progress.paused:
            with ui.card().classes("panel"):
                ui.label("⏸ Paused").classes("text-3xl font-medium")
                self._button("Go on", paused=False).props("size=lg")
        elif progress.HasField("proposed"):
            self._draw_proposal()
        else:
            self._draw_work()
        with ui.row().classes("w-full items-center no-wrap"):
            last = f"✓ {done[-1].step.text}: {EVIDENCE.get(done[-1].evidence)}" if done else ""
            ui.label(last).classes("quiet grow")
            if done:
                self._button("Undo", undo=done[-1].step.id).props("flat")
        self._draw_menus()

    def _steps(self, *statuses: pb.StepStatus.ValueType) -> list[pb.StepProgress]:
        return [entry for entry in self._progress.steps if entry.status in statuses]

    def _draw_proposal(self) -> None:
        with ui.card().classes("panel suggested"):
            ui.label("Which steps are complete?").classes("text-2xl")
            proposed = self._progress.proposed.ids
            boxes = {e.step.id: ui.checkbox(e.step.text, value=e.step.id in proposed) for e in self._progress.steps}

            async def confirm() -> None:
                await self._act(progress={"ids": [step for step, box in boxes.items() if box.value]})

            ui.button("These are complete", on_click=confirm).props("size=lg no-caps unelevated")

    def _draw_work(self) -> None:
        progress, asked = self._progress, _asked_about(self._progress)
        for task, part in _tasks_to_approve(progress).items():
            approve = partial(self._station.approve, progress.serial, task)
            ui.button(f"Approve the robot's actions for {part}", on_click=approve).props("no-caps outline")
        for index, entry in enumerate(self._steps(pb.STEP_STATUS_ALLOWED)):
            self._draw_step(entry, "Also allowed" if index else "Next")
        for entry in self._steps(pb.STEP_STATUS_WAITING):
            if entry.origin in _UNSETTLED and entry.step.id in asked:
                self._draw_step(entry, "Later")
        if progress.may_finish:
            self._button("Finish the unit", finish=True).props("size=lg color=positive")

    def _draw_step(self, entry: pb.StepProgress, when: str) -> None:
        listed = ", ".join(f"{each.count} x {self._parts[each.part].name}" for each in entry.parts)
        step, size = entry.step, "size=lg" if when == "Next" else "size=md outline"
        with ui.card().classes("panel" + " suggested" * (entry.origin == ORIGIN_PREDICTED)):
            ui.label(when + " · optional" * step.optional).classes("eyebrow")
            ui.label(step.text).classes("text-3xl font-medium" if when == "Next" else "text-lg")
            for precaution in step.precautions:
                ui.label(f"⚠ {precaution}").classes("notice")
            for limit in step.limits:
                passed = limit.count - values_lacking(limit, entry.values)
                ui.label(f"{limit_words(limit)}: {passed} of {limit.count} measured").classes("text-lg")
            if entry.origin == ORIGIN_PREDICTED:
                ui.label(f"Suggested: {listed}").classes("text-xl")
                ui.label(because(entry.prediction)).classes("quiet")
                self._button("Confirm", picks=Picks(step=step.id, parts=entry.parts)).props(size)
            if entry.origin in _UNSETTLED:
                self._draw_part_choice(step.id)
                return
            with ui.row().classes("w-full items-center no-wrap"):
                ui.label(" · ".join(filter(None, (listed, ", ".join(step.tools))))).classes("quiet grow text-base")
                if any(self._parts[each.part].supply == SUPPLY_ROBOT for each in entry.parts):
                    self._button("Bring parts", bring=step.id).props(f"{size} outline")
                if step.optional:
                    self._button("Skip", skip=step.id).props(f"{size} outline")
                if not step.limits:
                    self._button("Done", done=step.id).props(size)

    def _draw_part_choice(self, step: str) -> None:
        with ui.row().classes("items-center"):
            names = {"": "No part"} | {part.id: part.name for part in self._progress.parts}
            part = ui.select(names, label="Say which part it uses").classes("w-64")
            count = ui.number("How many", value=1, min=1, max=1_000_000, precision=0).classes("w-24")

            async def choose() -> None:
                parts = [PartCount(part=part.value, count=max(1, int(count.value or 1)))] if part.value else []
                await self._act(picks=Picks(step=step, parts=parts))

            button = ui.button("Use this", on_click=choose).props("outline no-caps")
            button.bind_enabled_from(part, "value", lambda chosen: chosen is not None)

    def _draw_menus(self) -> None:
        closed = self._steps(pb.STEP_STATUS_DONE, pb.STEP_STATUS_SKIPPED)
        still_open = self._steps(pb.STEP_STATUS_ALLOWED, pb.STEP_STATUS_WAITING)
        menus: dict[str, list[tuple[str, dict[str, Any]]]] = {
            "Reopen": [(entry.step.text, {"undo": entry.step.id}) for entry in closed],
            "Wrong part": [(f"In {slot}", {"reject": slot}) for slot in sorted(self._progress.bench.tray)],
            "Force": [(entry.step.text, {"done": entry.step.id, "anyway": True}) for entry in still_open],
            "Leave out": [(entry.step.text, {"skip": entry.step.id, "anyway": True}) for entry in still_open],
            "Scrap": [("Yes, scrap this unit", {"scrap": "scrapped at the console"})],
        }
        with ui.row().classes("w-full items-center gap-0"):
            if not self._progress.paused:
                self._button("Pause", paused=True).props("flat")
            _ask("Hand over", "Name or badge", lambda name: self._act(operator=name))
            _ask("Report a problem", "What is wrong?", self._station.report_problem)
            for title, items in menus.items():
                with ui.dropdown_button(title, auto_close=True).props("flat no-caps").set_enabled(bool(items)):
                    for label, action in items:
                        ui.item(label, on_click=partial(self._act, **action))

    def _button(self, label: str, **action: Any) -> ui.button:
        return ui.button(label, on_click=partial(self._act, **action)).props("no-caps no-wrap unelevated")

    async def _act(self, **action: Any) -> None:
        await self._station.act(OperatorActed(serial=self._progress.serial, **action))


def _ask(title: str, question: str, answered: Callable[[str], Awaitable[None]]) -> None:
    """The dialog belongs to the page, so that a step that completes meanwhile does not close it."""

    async def ask() -> None:
        with ui.context.client.content, ui.dialog() as dialog, ui.card():
            answer = ui.input(question).props("autofocus").classes("w-72")
            answer.on("keydown.enter", lambda: dialog.submit(answer.value))
            ui.button("OK", on_click=lambda: dialog.submit(answer.value)).props("no-caps unelevated")
        if text := await dialog:
            with dialog:
                await answered(text)
        dialog.delete()

    ui.button(title, on_click=ask).props("flat no-caps no-wrap")
