"""Fold the log into the state of the cell."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from kitter.progress.bench import end_request, observe, reconcile_tray
from kitter.progress.evidence import fixture_shows
from kitter.progress.lots import refill
from kitter.progress.unit import Unit
from kitter.recipes.wire import counts_of
from kitter.v1 import events_pb2 as events
from kitter.v1 import moves_pb2

# These say nothing about whether the part can be fetched.
_PASSING_FAULTS = {moves_pb2.FAULT_HELD, moves_pb2.FAULT_STALE_EPOCH, moves_pb2.FAULT_EXPIRED, moves_pb2.FAULT_STOPPED}


@dataclass
class State:
    position: int = 0
    bench: events.Bench = field(default_factory=events.Bench)
    unit: Unit | None = None
    started: events.UnitStarted = field(default_factory=events.UnitStarted)
    """The start of this unit or the last, which also describes the tray between units."""
    frame_sha256: Sequence[str] = ()
    """The frames behind the last change of a count."""


def apply(state: State, event: events.Event) -> None:
    """Advance `state` over `event`, in place. An event that does not fit the open unit changes only the position."""
    state.position = event.position
    bench = state.bench
    match event.WhichOneof("kind"):
        case "unit_started":
            state.unit = Unit(event.unit_started)
            state.started = event.unit_started
            state.frame_sha256 = ()
            bench.CopyFrom(event.unit_started.bench)
            _notice_hands(state, event.time_s, credit=False)  # What was there before the unit is nobody's doing.
        case "unit_finished":
            state.unit = None
        case "observed":
            observe(bench, event.observed)
            state.frame_sha256 = tuple(event.observed.frame_sha256) or state.frame_sha256
            _notice_hands(state, event.time_s)
            if unit := state.unit:
                unit.overruled = {step for step in unit.overruled if fixture_shows(unit, bench, step)}
        case "refilled":
            refill(bench, event.refilled)
        case "ticked":
            _notice_hands(state, event.time_s)
        case "part_requested":
            bench.request_id = event.id
            bench.request.CopyFrom(event.part_requested)
        case "move_ended" if bench.request_id and event.move_ended.request_id == bench.request_id:
            if state.unit:
                _count_failure(state.unit, bench.request.source, event.move_ended)
            end_request(bench, event.move_ended)
            _notice_hands(state, event.time_s)
        case "robot_held":
            bench.epoch = ""
        case "robot_resumed":
            bench.epoch = event.robot_resumed.epoch
            for contents in bench.tray.values():  # The clock may have restarted, so read the tray afresh.
                contents.unseen_since_s = 0
            _notice_hands(state, event.time_s)
        case "step_completed" if state.unit:
            _complete(state.unit, event.step_completed)
        case "operator_acted" if state.unit:
            _take_word(state.unit, event.operator_acted)
        case "withheld" if state.unit:
            state.unit.announced.add((event.withheld.cause, event.withheld.reason.next_step))


def _notice_hands(state: State, now_s: float, *, credit: bool = True) -> None:
    unit = state.unit
    for part, deliveries, lots in reconcile_tray(state.bench, state.started.slots, now_s):
        if not credit or unit is None or part not in unit.started.sourcing:
            continue
        unit.taken[part] = max(0, unit.taken[part] + deliveries * unit.started.sourcing[part].parts_per_delivery)
        unit.lots_at_hand[part].update(lots)
        if deliveries > 0:
            unit.just_taken.add(part)
        else:
            unit.just_taken.discard(part)


def _count_failure(unit: Unit, source: str, ended: moves_pb2.MoveEnded) -> None:
    if ended.outcome == moves_pb2.OUTCOME_DELIVERED:
        unit.failures[source] = 0
    elif ended.fault not in _PASSING_FAULTS:
        unit.failures[source] += 1


def _complete(unit: Unit, completed: events.StepCompleted) -> None:
    if completed.step not in unit.steps or completed.step in unit.completed:
        return
    parts = counts_of(completed.parts)
    unit.completed[completed.step] = completed
    unit.installed.update(parts)
    for part in parts:
        # What did not come from the tray came from somewhere else, and is no debt on later deliveries.
        unit.taken[part] = max(unit.taken[part], unit.installed[part])
        if unit.taken[part] == unit.installed[part]:
            unit.lots_at_hand[part].clear()
    unit.just_taken -= parts.keys()
    unit.overruled.discard(completed.step)
    unit.announced.clear()
    unit.touched = unit.asked_for = None


def _take_word(unit: Unit, acted: events.OperatorActed) -> None:
    if acted.serial != unit.serial:
        return
    match acted.WhichOneof("action"):
        case "done" if acted.done in unit.parts and acted.done not in unit.completed:
            unit.touched = acted.done
        case "undo" if acted.undo in unit.completed:
            undone = unit.completed.pop(acted.undo)
            unit.installed -= counts_of(undone.parts)
            for each in undone.lots:
                unit.lots_at_hand[each.part].add(each.lot)
            unit.overruled.add(acted.undo)
            unit.asked_for = None
        case "bring" if acted.bring in unit.steps:
            unit.asked_for = acted.bring
            unit.failures.clear()
            for part in unit.robot_parts(acted.bring):
                unit.taken[part] = unit.installed[part]
                unit.just_taken.discard(part)
        case "picks" if acted.picks.step in unit.steps:
            unit.parts[acted.picks.step] = counts_of(acted.picks.parts)
        case "scrap":
            unit.scrap_reason = acted.scrap
