"""Fold the log into the state of the cell."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from math import inf

from kitter.progress.acts import reading_key, take_value, take_word
from kitter.progress.bench import UNKNOWN_LOT, Bench
from kitter.progress.evidence import fixture_shows
from kitter.progress.mistakes import key_of, seen_mistakes
from kitter.progress.timeline import Stopwatch
from kitter.progress.unit import Unit
from kitter.v1 import events_pb2 as events
from kitter.v1 import moves_pb2 as moves
from kitter.v1.observations_pb2 import Observed
from kitter.v1.transfer_pb2 import STANDING_APPROVED, STANDING_PROVEN, STANDING_UNAPPROVED, Standing

# These say nothing about whether the part can be fetched.
_PASSING_FAULTS = {
    *(moves.FAULT_HELD, moves.FAULT_STALE_EPOCH, moves.FAULT_EXPIRED, moves.FAULT_STOPPED),
    *(moves.FAULT_CANCELLED, moves.FAULT_REFILLING, moves.FAULT_NOT_FETCHED),
}
# Only a person's word ends these, so each is said once.
_STANDING_CAUSES = {
    *(events.WITHHOLD_CAUSE_UNCONFIRMED, events.WITHHOLD_CAUSE_PARTS_UNKNOWN, events.WITHHOLD_CAUSE_UNAPPROVED),
}


@dataclass
class State:
    position: int = 0
    now_s: float = 0.0
    """The time of the last event."""
    bench: Bench = field(default_factory=Bench)
    unit: Unit | None = None
    stopwatch: Stopwatch = field(init=False, repr=False, compare=False)
    """Set with `unit`."""
    slots: Sequence[str] = ()
    sourcing: dict[str, events.Sourcing] = field(default_factory=dict)
    """Like `slots`, that of this unit or the last, with each task's standing as it is now."""
    unapproved: set[str] = field(default_factory=set)
    """The parts whose tasks await approval."""
    frame_sha256: Sequence[str] = ()
    """The frames behind the last change of a count."""
    event_ids: set[str] = field(default_factory=set)
    """Since the last unit began. Likewise `readings`."""
    readings: dict[tuple[str, str, float], tuple[str, bool]] = field(default_factory=dict)
    """Each value's step and whether it passed, for a tool that asks again."""


def apply(state: State, event: events.Event) -> None:
    """Advance `state` over `event`, in place. A repeat, or one that does not fit the unit, is passed over."""
    state.position, event_id = event.position, event.id
    if event_id in state.event_ids if event_id else event.WhichOneof("kind") is None:
        return  # An entry that is no event has no time either, and must not move the clock.
    state.event_ids.add(event_id)
    state.now_s, bench, unit = event.time_s, state.bench, state.unit
    match kind := event.WhichOneof("kind"):
        case "observed":
            _observe(state, event.observed)
        case "ticked":
            if unit and unit.doubts_anew:
                unit.set_clock_back(state.now_s)
            _notice_hands(state)
        case "unit_started":
            _start(state, event)
            state.event_ids, state.readings = {event_id}, {}
        case "refilled":
            bench.refill(event.refilled)
            if unit:
                unit.failures.pop(event.refilled.bin, None)
        case "move_ended" if bench.request_id and event.move_ended.request_id == bench.request_id:
            _time(state, event, kind)
            _end_request(state, event.move_ended)
        case "setup_changed":
            for name in event.setup_changed.emptied_bins:
                bench.bin_lots.pop(name, None)
        case "robot_held":
            _time(state, event, kind)
            bench.epoch = ""
        case "robot_resumed":
            _time(state, event, kind)
            bench.epoch = event.robot_resumed.epoch
            # The clock may have restarted, so read the tray afresh.
            bench.tray = {slot: contents._replace(unseen_since_s=0.0) for slot, contents in bench.tray.items()}
            _notice_hands(state)
        case "task_approved":
            _raise_standing(state, event.task_approved.task.id, STANDING_UNAPPROVED, STANDING_APPROVED)
        case str() if unit and getattr(getattr(event, kind), "serial", None) == unit.serial:
            _time(state, event, kind)
            _advance(state, unit, event, kind)


def announcement(cause: events.WithholdCause.ValueType, step: str, part: str, unseen: int) -> tuple[int, str]:
    """What two Withheld events have in common if they say the same. A lost camera is one piece of news."""
    about_part = cause in (events.WITHHOLD_CAUSE_BIN_EMPTY, events.WITHHOLD_CAUSE_UNAPPROVED)
    return cause, str(unseen) if cause == events.WITHHOLD_CAUSE_UNSEEN else part if about_part else step


def _start(state: State, event: events.Event) -> None:
    started = event.unit_started
    state.unit, state.bench = None, Bench.from_message(started.bench)
    state.slots, state.sourcing, state.frame_sha256 = tuple(started.slots), dict(started.sourcing), ()
    state.unapproved = {part for part, each in state.sourcing.items() if each.task.standing == STANDING_UNAPPROVED}
    _notice_hands(state)  # What happened before the unit is nobody's doing.
    state.unit = Unit(started)
    state.stopwatch = Stopwatch(event, state.unit, state.bench)
    _look_at_fixture(state, state.unit)


def _time(state: State, event: events.Event, kind: str) -> None:
    if state.unit:
        state.stopwatch.note(event, kind)


def _advance(state: State, unit: Unit, event: events.Event, kind: str) -> None:
    match kind:
        case "part_requested":
            state.bench.request_id, state.bench.request = event.id, event.part_requested
        case "step_completed" if event.step_completed.step in unit.course.open:
            unit.complete(event.step_completed)
            unit.announced = {each for each in unit.announced if each[0] in _STANDING_CAUSES}
        case "operator_acted":
            take_word(unit, event.operator_acted)
            unit.overruled = {step for step in unit.overruled if fixture_shows(unit, step)}
            unit.rejected &= state.bench.tray.keys()
        case "measured" if event.measured.step in unit.course.open:
            state.readings[reading_key(event.measured)] = event.measured.step, take_value(unit, event.measured)
        case "withheld":
            withheld = event.withheld
            reason = withheld.reason
            unit.announced.add(announcement(withheld.cause, reason.next_step, reason.part, withheld.unseen))
        case "mistake_found":
            unit.mistakes.append(event.mistake_found)
            if event.mistake_found in unit.admitted:
                unit.admitted.remove(event.mistake_found)
            else:
                unit.flagged.add(key_of(event.mistake_found))
        case "unit_finished":
            state.unit = None


def _observe(state: State, observed: Observed) -> None:
    bench, unit = state.bench, state.unit
    if 0 < observed.frame_time_s < bench.frame_time_s <= state.now_s:
        return  # A newer frame has been seen. Were the clock restarted, that one would lie in the future.
    changed = bench.observe(observed)
    if frames := observed.frame_sha256:
        state.frame_sha256 = frames[:]
    if not changed.isdisjoint(state.slots) or bench.awaits_a_frame:
        _notice_hands(state)
    if unit and not changed.isdisjoint(unit.fixture_places):
        _look_at_fixture(state, unit)


def _look_at_fixture(state: State, unit: Unit) -> None:
    places = unit.fixture_places
    unit.fixture.look(state.bench.last_seen_in(places), state.now_s, visible=state.bench.all_visible(places))
    if unit.overruled:
        unit.overruled = {step for step in unit.overruled if fixture_shows(unit, step)}
    if unit.flagged:
        unit.flagged &= set(map(key_of, seen_mistakes(unit, inf)))


def _notice_hands(state: State) -> None:
    unit = state.unit
    for slot, (part, lots, _), deliveries in state.bench.reconcile_tray(state.slots, state.now_s):
        if unit is None:
            continue
        unit.failures.pop(slot, None)
        if slot in unit.rejected:
            unit.rejected.remove(slot)
        elif part in unit.per_delivery and deliveries > 0:
            state.stopwatch.note_taking(slot, part, state.now_s)
            unit.hands.take(part, unit.per_delivery[part], lots or [UNKNOWN_LOT], state.now_s)
        elif part in unit.per_delivery:
            unit.hands.put_back(part, unit.per_delivery[part], unit.fixture.installed[part])


def _end_request(state: State, ended: moves.MoveEnded) -> None:
    request = state.bench.request
    if ended.outcome == moves.OUTCOME_DELIVERED and request.task.standing == STANDING_APPROVED:
        _raise_standing(state, request.task.id, STANDING_APPROVED, STANDING_PROVEN)
    if (unit := state.unit) and ended.outcome == moves.OUTCOME_DELIVERED:
        unit.failures.pop(request.source, None)
        unit.failures.pop(request.target, None)
        unit.rejected.discard(request.source)
    elif unit and ended.fault not in _PASSING_FAULTS:
        slot_is_full = ended.fault == moves.FAULT_TARGET_OCCUPIED and request.target in unit.slots
        unit.failures[request.target if slot_is_full else request.source] += 1
    state.bench.end_request(ended)
    _notice_hands(state)


def _raise_standing(state: State, task: str, before: Standing.ValueType, after: Standing.ValueType) -> None:
    for part, sourcing in state.sourcing.items():
        if (sourcing.task.id, sourcing.task.standing) == (task, before):
            state.sourcing[part] = events.Sourcing.FromString(sourcing.SerializeToString())  # The event stays as it is.
            state.sourcing[part].task.standing = after
            state.unapproved.discard(part)
