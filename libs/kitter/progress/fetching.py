"""Choose what the robot carries next, and say what is withheld."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import islice
from typing import NamedTuple

from kitter.progress.bench import Bench
from kitter.progress.evidence import surplus_on_fixture
from kitter.progress.needs import NOW, Need, deliveries_left, needs_of, savings_by_step
from kitter.progress.state import State
from kitter.progress.unit import Unit
from kitter.recipes.wire import part_counts
from kitter.v1 import events_pb2 as events
from kitter.v1.observations_pb2 import UNSEEN_ARM, UNSEEN_HAND, UNSEEN_UNSPECIFIED

MOST_FAILURES = 3
LEAST_GAIN_OF_A_SWAP = 0.25
"""In fetches. A part that the unit still needs goes back only for one that saves so much more."""
_MOST_GAPS_ASKED = 4
_PASSING = (UNSEEN_UNSPECIFIED, UNSEEN_HAND, UNSEEN_ARM)


class Obstacle(NamedTuple):
    cause: events.WithholdCause.ValueType
    need: Need
    place: str = ""


class Plan(NamedTuple):
    move: tuple[Need | None, str] | None
    """What to fetch and to which slot; or with no need, the slot to empty."""
    obstacles: list[Obstacle]


def plan_fetching(state: State, unit: Unit) -> Plan:
    """Keep the tray filled with the deliveries that save the most waiting, and free of what is no longer needed."""
    bench = state.bench
    if unit.awaits_progress:
        return Plan(None, [Obstacle(events.WITHHOLD_CAUSE_HALF_BUILT, Need(""))])
    savings = savings_by_step(unit)
    obstacles = list(_questions(state, unit, savings)) if state.unapproved or unit.gaps else []
    if contradicted := bool(savings and surplus_on_fixture(unit)):
        obstacles.append(Obstacle(events.WITHHOLD_CAUSE_CONTRADICTION, Need(next(iter(savings)))))
        savings = {unit.asked_for: NOW} if unit.asked_for else {}  # An operator's word wins.

    wanted: list[Need] = []
    blocked = 0
    sees_the_end = not contradicted and not unit.started.reactive and len(savings) == len(unit.course.open)
    for need in needs_of(unit, bench, savings, and_next_unit=sees_the_end):
        if len(wanted) + (blocked if need.next_product else 0) >= len(unit.slots):
            break
        if not need.slot and (not need.part or need.part in state.unapproved):
            blocked += 1
        elif not need.slot and (obstacle := _obstacle_at_bin(bench, unit, need)):
            blocked += 1
            obstacles.append(obstacle)
        else:
            wanted.append(need)

    missing = next((need for need in wanted if not need.slot), None)
    free = [slot for slot in unit.slots if slot not in bench.tray]
    usable = [slot for slot in free if slot in bench.counts and not _trouble_at(slot, unit, bench)] if missing else []
    if missing and not usable:
        obstacles += [Obstacle(cause, missing, slot) for slot in free if (cause := _trouble_at(slot, unit, bench))]
    if not bench.epoch or bench.request_id or unit.paused or (contradicted and not missing):
        return Plan(None, obstacles)
    if missing and usable:
        return Plan((missing, min(usable, key=lambda slot: slot in bench.unseen)), obstacles)
    slot = _slot_to_empty(state, unit, savings, wanted, missing)
    return Plan((None, slot) if slot else None, obstacles)


def _questions(state: State, unit: Unit, steps: Iterable[str]) -> Iterator[Obstacle]:
    """What only a person can settle is asked from the unit's start, and not once its part is due."""
    for step in islice(filter(unit.gaps.__contains__, steps), _MOST_GAPS_ASKED):
        cause = events.WITHHOLD_CAUSE_UNCONFIRMED if unit.likely_parts(step) else events.WITHHOLD_CAUSE_PARTS_UNKNOWN
        yield Obstacle(cause, Need(step))
    place = unit.forecaster.usual_place
    uses = ((step, part) for part in state.unapproved for step in unit.users.get(part, set()) & unit.course.open)
    first_uses: dict[str, str] = {}
    for step, part in sorted(uses, key=lambda use: (place[use[0]], use[1])):
        if first_uses.setdefault(part, step) == step:
            yield Obstacle(events.WITHHOLD_CAUSE_UNAPPROVED, Need(step, part=part))


def _obstacle_at_bin(bench: Bench, unit: Unit, need: Need) -> Obstacle | None:
    if bench.request_id and need.part == bench.request.part:  # The bin's last part may be in the gripper.
        return None
    source = unit.bins[need.part]
    if source in bench.counts and need.part not in bench.counts[source]:
        return Obstacle(events.WITHHOLD_CAUSE_BIN_EMPTY, need)
    return Obstacle(cause, need, source) if (cause := _trouble_at(source, unit, bench)) else None


def _trouble_at(place: str, unit: Unit, bench: Bench) -> events.WithholdCause.ValueType | None:
    if bench.unseen.get(place, UNSEEN_UNSPECIFIED) not in _PASSING:
        return events.WITHHOLD_CAUSE_UNSEEN
    return events.WITHHOLD_CAUSE_DELIVERY_FAILING if unit.failures.get(place, 0) >= MOST_FAILURES else None


def _slot_to_empty(
    state: State, unit: Unit, savings: Mapping[str, float], wanted: list[Need], missing: Need | None
) -> str | None:
    """First what this unit no longer needs. A part that it does need costs two more moves, and seldom goes back."""
    bench, kept = state.bench, {need.slot for need in wanted}
    slots = [
        slot
        for slot in unit.slots
        if slot in bench.tray
        and slot not in kept
        and slot not in unit.rejected
        and (part := bench.tray[slot].part) in unit.bins
        and part not in state.unapproved
        and not _trouble_at(slot, unit, bench)
    ]
    for_next_unit = [] if missing else [first.part for first in unit.started.following] if slots else []
    for slot in reversed(slots):
        part = bench.tray[slot].part
        in_tray = sum(contents.part == part for contents in bench.tray.values())
        if in_tray > deliveries_left(unit, part) + for_next_unit.count(part):
            return slot
    if not slots or not missing or missing.next_product:
        return None
    worth = {
        need.slot: (need.saving, -turn) for turn, need in enumerate(needs_of(unit, bench, savings, and_next_unit=False))
    }
    slot = min(reversed(slots), key=lambda slot: worth.get(slot, (0.0, -NOW)))
    return slot if missing.saving - worth.get(slot, (0.0,))[0] >= LEAST_GAIN_OF_A_SWAP else None


def request_for(state: State, unit: Unit, need: Need | None, slot: str) -> events.PartRequested:
    part = need.part if need else state.bench.tray[slot].part
    source, target = (unit.bins[part], slot) if need else (slot, unit.bins[part])
    return events.PartRequested(
        serial=unit.serial,
        part=part,
        source=source,
        target=target,
        purpose=_purpose(unit, need),
        task=state.sourcing[part].task,
        epoch=state.bench.epoch,
        life_s=unit.started.request_life_s,
        reason=_reason(unit, need) if need else None,
        lots=state.bench.lots_in(source),
    )


def withheld_for(state: State, unit: Unit, obstacle: Obstacle) -> events.Withheld:
    cause, need, place = obstacle
    return events.Withheld(
        serial=unit.serial,
        cause=cause,
        reason=_reason(unit, need),
        surplus=part_counts(surplus_on_fixture(unit)) if cause == events.WITHHOLD_CAUSE_CONTRADICTION else (),
        task=state.sourcing[need.part].task if cause == events.WITHHOLD_CAUSE_UNAPPROVED else None,
        place=place,
        unseen=state.bench.unseen[place] if cause == events.WITHHOLD_CAUSE_UNSEEN else UNSEEN_UNSPECIFIED,
    )


def _purpose(unit: Unit, need: Need | None) -> events.Purpose.ValueType:
    if need is None:
        return events.PURPOSE_RETURN
    if need.next_product:
        return events.PURPOSE_NEXT_UNIT
    return events.PURPOSE_NEEDED if need.saving == NOW or unit.course.allowed == {need.step} else events.PURPOSE_AHEAD


def _reason(unit: Unit, need: Need) -> events.ReasonChain:
    reason = events.ReasonChain(
        seen=part_counts(dict(sorted(unit.fixture.seen.items()))),
        current_step=unit.current_step,
        next_step=need.step,
        part=need.part,
        origin=events.ORIGIN_RECIPE if need.next_product else events.ORIGIN_UNSPECIFIED,
        next_product=need.next_product,
    )
    if need.step and not need.next_product:
        reason.part, reason.origin = need.part or next(iter(unit.likely_parts(need.step)), ""), unit.origin(need.step)
        if need.step in unit.predictions:
            reason.prediction.CopyFrom(unit.predictions[need.step])
    return reason
