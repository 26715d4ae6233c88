"""Check a person's command against the unit as it is now, which may no longer be what their screen showed."""

import math
from collections import Counter
from collections.abc import Collection, Iterable

from kitter.errors import BadInput, Refused, unknown_name
from kitter.files.names import check_text
from kitter.progress.mistakes import mistakes_of_done, mistakes_of_skip
from kitter.progress.state import State
from kitter.progress.unit import Unit
from kitter.progress.values import limit_for, values_lacking
from kitter.progress.view import expected_order
from kitter.recipes.wire import counts_of
from kitter.v1.events_pb2 import Measured, MistakeFound, OperatorActed, Picks, Refilled
from kitter.v1.transfer_pb2 import Task
from kitter.vision.withholding import ADVICE

MAX_VALUES = 5_000
"""Of one unit, whose record has to fit one message of the log."""
_BEFORE_PROGRESS = ("progress", "picks", "scrap", "paused", "operator")


def check_idle(state: State) -> None:
    if state.unit:
        raise Refused(f"unit {state.unit.serial} is under way; finish or scrap it first")


def check_fixture(state: State, places: Collection[str], *, half_built: bool) -> None:
    """For a new unit."""
    if not state.bench.all_visible(places):
        advice = (f": {ADVICE[cause]}" for place in places if (cause := state.bench.unseen.get(place)) in ADVICE)
        raise Refused(f"the camera cannot see the whole fixture{next(advice, '')}")
    if not half_built and (seen := state.bench.last_seen_in(places)):
        raise Refused(
            f"the fixture is not empty: it holds {', '.join(sorted(seen))}; clear it, or start the unit as half built"
        )


def check_refill(refilled: Refilled, bins: Collection[str]) -> None:
    if refilled.bin not in bins:
        raise BadInput(unknown_name("bin", refilled.bin, bins))
    check_given("lot", refilled.lot)


def check_word(state: State, acted: OperatorActed) -> None:
    unit, action = _under_way(state, acted.serial), acted.WhichOneof("action")
    if unit.awaits_progress and action not in (*_BEFORE_PROGRESS, None):
        raise Refused("first confirm how far the half-built unit is")
    match action:
        case "done":
            _check_known(unit, acted.done)
            _check_meant(mistakes_of_done(unit, acted.done), acted)
        case "skip":
            _check_open(unit, acted.skip)
            _check_meant(mistakes_of_skip(unit, acted.skip), acted)
        case "bring":
            _check_known(unit, acted.bring)
            if earlier := unit.course.awaited_by(acted.bring):
                raise Refused(f"step {acted.bring!r} has to wait for {', '.join(earlier)}")
        case "undo" if acted.undo not in unit.completed and acted.undo not in unit.left_out:
            _check_step(unit, acted.undo)
            raise Refused(f"step {acted.undo!r} is not complete, so it cannot be undone")
        case "picks":
            _check_picks(unit, acted.picks)
        case "progress":
            _check_progress(unit, acted.progress.ids)
        case "reject" if acted.reject not in unit.slots:
            raise BadInput(unknown_name("slot", acted.reject, unit.slots))
        case "reject" if acted.reject not in state.bench.tray or acted.reject in unit.rejected:
            raise Refused(f"{acted.reject} holds nothing to reject; for a part already taken, ask for the step's parts")
        case "paused" if acted.paused == unit.paused:
            raise Refused(f"the unit is {'already' if unit.paused else 'not'} paused")
        case "finish" if acted.finish and not unit.course.only_optional_open:
            required = unit.course.in_written_order(unit.course.open - unit.course.optional)
            raise Refused(f"step {required[0]!r} is not complete; do it or skip it, or scrap the unit")
        case "finish" if not acted.finish:
            raise BadInput("the command has no action")
        case "scrap":
            check_given("reason for scrapping the unit", acted.scrap)
        case "operator":
            check_given("operator's name or badge", acted.operator)
        case None:
            raise BadInput("the command has no action")


def approval(state: State, serial: str, task: str) -> tuple[Task, str]:
    """The task with that id, and who is at the bench."""
    unit = _under_way(state, serial)
    for part in state.unapproved:
        if state.sourcing[part].task.id == task:
            return state.sourcing[part].task, unit.operator
    raise Refused(f"the task {task!r} does not await approval")


def place_value(state: State, reading: Measured) -> Measured:
    """The reading with its unit and step. A step that is not yet allowed takes it too: the camera may be behind."""
    if state.unit is None:
        raise Refused("no unit is under way")
    unit = _under_way(state, reading.serial or state.unit.serial)
    for what in ("quantity", "unit", "tool", "id"):
        check_text(what, getattr(reading, what))
    if not math.isfinite(reading.value):
        raise BadInput(f"the value must be a number, not {reading.value}")
    if unit.paused or unit.awaits_progress:
        raise Refused("the unit is paused" if unit.paused else "first confirm how far the half-built unit is")
    if sum(map(len, unit.values.values())) >= MAX_VALUES:
        raise Refused(f"the unit already has {MAX_VALUES:,} values")
    if reading.step:
        _check_open(unit, reading.step)
    for step in [reading.step] if reading.step else expected_order(unit):
        limit = limit_for(unit.steps[step], reading.quantity.strip())
        if limit and values_lacking(limit, unit.values.get(step, ())):
            if _spelling(reading.unit) != _spelling(limit.unit):
                raise BadInput(f"step {step!r} takes its {limit.quantity} in {limit.unit!r}, not in {reading.unit!r}")
            placed = Measured(serial=unit.serial, step=step, quantity=limit.quantity, unit=limit.unit)
            placed.value, placed.tool, placed.id = reading.value, reading.tool, reading.id
            return placed
    subject = f"step {reading.step!r} does not wait" if reading.step else "no open step waits"
    raise Refused(f"{subject} for a value of {reading.quantity!r}")


def _spelling(unit: str) -> str:
    """`N·m` is `Nm`. Letter case is kept, since `mN` is not `MN`."""
    return unit.translate(dict.fromkeys(map(ord, " .·⋅*-")))


def _under_way(state: State, serial: str) -> Unit:
    if state.unit is None or state.unit.serial != serial:
        raise Refused(f"unit {serial!r} is not the one under way")
    return state.unit


def check_given(what: str, text: str) -> None:
    if not text.strip():
        raise BadInput(f"give the {what}")
    check_text(what, text.strip())


def _check_meant(mistakes: Iterable[MistakeFound], acted: OperatorActed) -> None:
    if not acted.anyway and (rules := [mistake.rule for mistake in mistakes]):
        raise Refused(f"{'; '.join(rules)}. To overrule the recipe, say so with 'anyway'; it is recorded as a mistake")


def _check_step(unit: Unit, step: str) -> None:
    if step not in unit.steps:
        raise BadInput(unknown_name("step", step, unit.steps))


def _check_open(unit: Unit, step: str) -> None:
    _check_step(unit, step)
    if step not in unit.course.open:
        raise Refused(f"step {step!r} {'is already complete' if step in unit.completed else 'was skipped'}")


def _check_known(unit: Unit, step: str) -> None:
    _check_open(unit, step)
    if step in unit.gaps:
        raise Refused(f"first confirm which parts step {step!r} uses")


def _check_progress(unit: Unit, steps: Collection[str]) -> None:
    if not unit.awaits_progress:
        raise Refused("the unit's progress is already known")
    said = set(steps)
    for step in steps:
        _check_known(unit, step)
        if earlier := unit.course.in_written_order(unit.course.needs[step] - said):
            raise Refused(f"step {step!r} cannot be complete without {', '.join(earlier)}")


def _check_picks(unit: Unit, picks: Picks) -> None:
    _check_open(unit, picks.step)
    if not unit.steps[picks.step].parts_unknown:
        raise Refused(f"the recipe already gives the parts of step {picks.step!r}")
    left = Counter(unit.bill)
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
