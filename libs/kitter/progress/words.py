"""Check a person's command against the unit as it is now, which may no longer be what their screen showed."""

from collections import Counter
from collections.abc import Collection

from kitter.errors import BadInput, Refused, unknown_name
from kitter.progress.bench import all_visible, last_seen_in
from kitter.progress.state import State
from kitter.progress.unit import Unit
from kitter.recipes.wire import counts_of
from kitter.v1.events_pb2 import OperatorActed, Picks, Refilled

MAX_TEXT = 200


def check_start(state: State, fixture: list[str]) -> None:
    if state.unit:
        raise Refused(f"unit {state.unit.serial} is under way; finish or scrap it first")
    if not all_visible(state.bench, fixture):
        raise Refused("the camera cannot see the whole fixture")
    if seen := last_seen_in(state.bench, fixture):
        raise Refused(f"the fixture is not empty: it holds {', '.join(sorted(seen))}")


def check_text(what: str, text: str) -> None:
    if len(text) > MAX_TEXT or not text.isprintable():
        raise BadInput(f"the {what} must be one line of at most {MAX_TEXT} characters")


def check_refill(refilled: Refilled, bins: Collection[str]) -> None:
    if refilled.bin not in bins:
        raise BadInput(unknown_name("bin", refilled.bin, bins))
    if not refilled.lot:
        raise BadInput("give the lot of the refill")
    check_text("lot", refilled.lot)


def check_word(state: State, acted: OperatorActed) -> None:
    unit = state.unit
    if unit is None or unit.serial != acted.serial:
        raise Refused(f"unit {acted.serial!r} is not the one under way")
    match acted.WhichOneof("action"):
        case "done":
            _check_ready(unit, acted.done)
        case "bring":
            _check_ready(unit, acted.bring)
        case "undo" if not acted.undo or acted.undo != unit.current_step:
            raise Refused(f"only the step completed last can be undone, and that is not {acted.undo!r}")
        case "picks":
            _check_picks(unit, acted.picks)
        case "scrap" if not acted.scrap.strip():
            raise BadInput("give the reason for scrapping the unit")
        case "scrap":
            check_text("reason", acted.scrap)
        case None:
            raise BadInput("the command has no action")


def _check_open(unit: Unit, step: str) -> None:
    if step not in unit.steps:
        raise BadInput(unknown_name("step", step, unit.steps))
    if step in unit.completed:
        raise Refused(f"step {step!r} is already complete")


def _check_ready(unit: Unit, step: str) -> None:
    _check_open(unit, step)
    if earlier := sorted(unit.after[step] - unit.completed.keys()):
        raise Refused(f"step {step!r} has to wait for {', '.join(earlier)}")
    if step not in unit.parts:
        raise Refused(f"first confirm which parts step {step!r} uses")


def _check_picks(unit: Unit, picks: Picks) -> None:
    _check_open(unit, picks.step)
    if not unit.steps[picks.step].parts_unknown:
        raise Refused(f"the recipe already gives the parts of step {picks.step!r}")
    left = Counter({part.id: part.quantity for part in unit.started.recipe.parts})
    for step, parts in unit.parts.items():
        if step != picks.step:
            left.subtract(parts)
    if len(counts_of(picks.parts)) < len(picks.parts):
        raise BadInput("a part is listed twice")
    for each in picks.parts:
        if each.part not in left:
            raise BadInput(unknown_name("part", each.part, left))
        if not 0 < each.count <= left[each.part]:
            raise Refused(f"the bill has {left[each.part]} of {each.part!r} left, so the step cannot use {each.count}")
