"""The questions behind the operator's buttons."""

from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any

from nicegui import ui

from kitter.v1 import state_pb2 as pb
from kitter.v1.events_pb2 import OperatorActed, Picks, Prediction
from kitter.v1.recipe_pb2 import SUPPLY_ROBOT, PartCount
from kitter_console.operator.station import Station
from kitter_console.operator.touch import Choice, big, choose, draw_cancel, draw_choices, typed
from kitter_console.shell.dialogs import closing, dialog
from kitter_console.shell.frame import draw_visitor
from kitter_console.shell.screen import show_success
from kitter_console.shell.widgets import on_enter

_PROBLEMS = ("A part is damaged", "The robot did something odd", "The screen is wrong", "The instruction is unclear")
_SCRAP_REASONS = ("A part was damaged in assembly", "A part was faulty", "It was started by mistake")


def wrong_part(station: Station) -> None:
    tray, current = station.progress.bench.tray, station.current
    choices = [
        Choice(station.names.part(tray[slot].part), station.word(reject=slot), f"in {slot}") for slot in sorted(tray)
    ]
    if current and _has_robot_parts(station, current):
        choices.append(Choice("The one in my hand", station.word(bring=current.step.id), "Bring another"))
    hint = "Take it away once you have said so. The robot brings another." if choices else "The tray holds nothing."
    choose("Which part is wrong?", choices, hint)


def bring(station: Station) -> None:
    choices = [
        Choice(station.names.listing(entry.parts), station.word(bring=entry.step.id), entry.step.text)
        for entry in station.steps(pb.STEP_STATUS_ALLOWED)
        if _has_robot_parts(station, entry)
    ]
    choose("Bring me…", choices, "" if choices else "No step that is allowed now needs a part from the robot.")


def choose_part(station: Station, step: str) -> None:
    serial = station.progress.serial

    async def use(part: str) -> None:
        parts = [PartCount(part=part, count=max(1, int(count.value or 1)))] if part else []
        await _say(station, serial, picks=Picks(step=step, parts=parts))

    with dialog(f"Which part does {station.names.step(step)} use?") as asked:
        count = ui.number("How many", value=1, min=1, max=1_000_000, precision=0).props(remove="dense").classes("typed")
        choices = [Choice(station.names.part(part.id), partial(use, part.id)) for part in station.progress.parts]
        draw_choices(asked, [*choices, Choice("No part", partial(use, ""))])
        draw_cancel(asked)


def show_grounds(prediction: Prediction) -> None:
    with dialog("The facts behind the prediction") as shown:
        for fact in prediction.because:
            ui.label(f"{fact.head} → {fact.relation} → {fact.tail}")
        if not prediction.because:
            ui.label("No single chain of facts stands behind it.")
        draw_cancel(shown, "Close")


def half_built(station: Station) -> None:
    progress = station.progress

    async def confirm() -> None:
        await _say(station, progress.serial, progress={"ids": [step for step, box in boxes.items() if box.value]})

    with dialog("Which steps are complete?") as asked:
        ui.label("Those that the camera suggests are ticked.").classes("hint")
        with ui.element().classes("choices"):
            boxes = {
                entry.step.id: ui.checkbox(entry.step.text, value=entry.step.id in progress.proposed.ids).props(
                    "size=lg"
                )
                for entry in progress.steps
            }
        big("These are complete", closing(asked, confirm), kind="go", key="F1")
        draw_cancel(asked)


def report(station: Station) -> None:
    async def send(text: str) -> None:
        await station.client.state.ReportProblem(pb.ReportProblemRequest(text=text))
        show_success("Reported. An engineer can replay this moment.")

    _ask("What is wrong?", _PROBLEMS, "In your own words", "Report", send)


def more(station: Station) -> None:
    serial, still_open = station.progress.serial, (pb.STEP_STATUS_ALLOWED, pb.STEP_STATUS_WAITING)

    def of_steps(question: str, statuses: tuple[Any, ...], action: str, **options: bool) -> None:
        steps = (entry.step for entry in station.steps(*statuses))
        hint = "Where it breaks the recipe, it is recorded as a mistake." * bool(options)
        choose(question, [Choice(step.text, station.word(**{action: step.id}, **options)) for step in steps], hint)

    async def hand_over(name: str) -> None:
        await _say(station, serial, operator=name)
        station.operator = name

    async def scrap(reason: str) -> None:
        await _say(station, serial, scrap=reason)

    closed = (pb.STEP_STATUS_DONE, pb.STEP_STATUS_SKIPPED)
    of_unit = [
        Choice("Hand over", partial(_ask, "Who takes over?", (), "Name or badge", "Hand over", hand_over)),
        Choice("Reopen a step", partial(of_steps, "Which step is not complete?", closed, "undo")),
        Choice("Force a step", partial(of_steps, "Which step is complete?", still_open, "done", anyway=True)),
        Choice("Leave out a step", partial(of_steps, "Which step is left out?", still_open, "skip", anyway=True)),
        Choice("Scrap the unit", partial(_ask, f"Why is {serial} scrapped?", _SCRAP_REASONS, "Reason", "Scrap", scrap)),
    ]
    with dialog("More") as asked:
        draw_choices(asked, [*of_unit * bool(serial), Choice("Engineer's pages", partial(ui.navigate.to, "/live"))])
        draw_visitor(station.screen)
        draw_cancel(asked)


def _ask(question: str, ready: tuple[str, ...], label: str, verb: str, take: Callable[[str], Awaitable[None]]) -> None:
    """Gloves cannot type, so the usual answers are `ready`."""
    with dialog(question) as asked:
        draw_choices(asked, [Choice(answer, partial(take, answer)) for answer in ready])
        with ui.element().classes("typing"):
            words = typed(label).props("autofocus")
            on_enter(words, big(verb, closing(asked, lambda: take(words.value)), kind="primary"))
        draw_cancel(asked)


async def _say(station: Station, serial: str, **action: Any) -> None:
    await station.client.state.Act(pb.ActRequest(acted=OperatorActed(serial=serial, **action)))


def _has_robot_parts(station: Station, entry: pb.StepProgress) -> bool:
    brought = {part.id for part in station.progress.parts if part.supply == SUPPLY_ROBOT}
    return any(each.part in brought for each in entry.parts)
