"""The step in hand, and the others that are allowed now."""

from functools import partial

from nicegui import ui

from kitter.progress.values import limit_words, values_lacking
from kitter.v1 import state_pb2 as pb
from kitter.v1.events_pb2 import ORIGIN_PREDICTED, ORIGIN_UNSPECIFIED
from kitter.v1.recipe_pb2 import SUPPLY_ROBOT
from kitter_console.operator import menus
from kitter_console.operator.station import Station
from kitter_console.operator.touch import Choice, big, choose
from kitter_console.shell.pages import address
from kitter_console.shell.widgets import notice, tag

_OTHERS_SHOWN = 3
_LONG_TEXT = 80


def step_content(station: Station) -> object:
    progress, entry = station.progress, station.current
    return progress.serial, progress.may_finish, progress.HasField("proposed"), entry, entry and _parts(station, entry)


def draw_step(station: Station) -> None:
    progress, entry = station.progress, station.current
    if not progress.serial:
        return
    is_unsettled = entry is not None and entry.origin in (ORIGIN_PREDICTED, ORIGIN_UNSPECIFIED)
    with ui.element("section").classes("panel card" + " unsettled" * is_unsettled):
        with ui.element().classes("words fits"):
            if entry:
                _draw_instruction(station, entry)
            elif progress.may_finish:
                ui.label("Every step is complete").classes("instruction")
                ui.label("Finish the unit, or reopen a step under More.")
            else:
                ui.label("This unit is half built").classes("instruction")
                ui.label("Say which steps are complete. Nothing is fetched until then.")
        if entry and entry.step.picture_sha256:
            picture = ui.element("img").classes("step-picture").props('alt="The step\'s picture"')
            picture.props["src"] = address("/step-picture.jpg", sha256=entry.step.picture_sha256)


def others_content(station: Station) -> list[pb.StepProgress]:
    current = station.current
    return [entry for entry in station.steps(pb.STEP_STATUS_ALLOWED) if current and entry.step.id != current.step.id]


def draw_others(station: Station) -> None:
    def describe(entry: pb.StepProgress) -> Choice:
        parts = {ORIGIN_UNSPECIFIED: "Its part is not known", ORIGIN_PREDICTED: "Predicted: {}?"}.get(
            entry.origin, "{}"
        )
        caption = parts.format(station.names.listing(entry.parts) if entry.parts else "")
        return Choice(entry.step.text, partial(station.choose, entry.step.id), caption)

    others = [describe(entry) for entry in others_content(station)]
    if not others:
        return
    ui.label("Also allowed now").classes("eyebrow")
    shown = others if len(others) <= _OTHERS_SHOWN else others[: _OTHERS_SHOWN - 1]
    for label, action, caption in shown:
        big(label, action, caption=caption)
    if len(shown) < len(others):
        big(f"{len(others) - len(shown)} more…", partial(choose, "Which step?", others))


def _draw_instruction(station: Station, entry: pb.StepProgress) -> None:
    step = entry.step
    ui.label("Now" + " · optional" * step.optional).classes("eyebrow")
    ui.label(step.text).classes("instruction" + " long" * (len(step.text) > _LONG_TEXT)).props(
        "role=heading aria-level=1"
    )
    for precaution in step.precautions:
        notice(precaution)
    if entry.origin == ORIGIN_PREDICTED:
        tag(f"Not in the recipe: predicted, {entry.prediction.probability:.0%} likely", "predicted")
        ui.label(f"Is it {station.names.listing(entry.parts)}?").classes("question")
    elif entry.origin == ORIGIN_UNSPECIFIED:
        tag("The recipe does not say which part", "predicted")
    else:
        for part, whereabouts in _parts(station, entry):
            _line("settings", part, whereabouts)
    if aids := [*step.tools, *step.materials]:
        _line("build", ", ".join(aids))
    for standard in step.standards:
        _line("rule", standard)
    for limit in step.limits:
        passed = limit.count - values_lacking(limit, entry.values)
        _line("speed", limit_words(limit), f"{passed} of {limit.count} measured")
    with ui.element().classes("offers"):
        if entry.origin == ORIGIN_PREDICTED:
            big("No, another part", partial(menus.choose_part, station, step.id))
            big("Why?", partial(menus.show_grounds, entry.prediction), kind="quiet")
        if step.optional:
            big("Skip", station.word(skip=step.id))
        if station.progress.may_finish:
            big("Finish the unit", station.word(finish=True), kind="go")


def _line(icon: str, text: str, aside: str = "") -> None:
    with ui.element().classes("line"):
        ui.icon(icon)
        ui.label(text)
        if aside:
            ui.label(aside).classes("aside")


def _parts(station: Station, entry: pb.StepProgress) -> list[tuple[str, str]]:
    """Each with where to find it."""
    bench = station.progress.bench
    whereabouts = {part.id: "from your own stock" for part in station.progress.parts if part.supply != SUPPLY_ROBOT}
    if bench.request_id and bench.request.source not in bench.tray:
        whereabouts[bench.request.part] = f"on its way to {bench.request.target}"
    whereabouts |= {contents.part: f"in {slot}" for slot, contents in sorted(bench.tray.items(), reverse=True)}
    return [(f"{each.count} x {station.names.part(each.part)}", whereabouts.get(each.part, "")) for each in entry.parts]
