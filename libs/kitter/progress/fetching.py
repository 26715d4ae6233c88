"""Choose what the robot carries next, and say what is withheld."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from kitter.progress.bench import last_seen_in
from kitter.progress.evidence import surplus_on_fixture
from kitter.progress.lots import lots_in
from kitter.progress.unit import Unit
from kitter.recipes.wire import part_counts
from kitter.v1 import events_pb2 as events

MOST_FAILURES = 3


@dataclass(frozen=True)
class _Need:
    """One delivery that a step needs, or with no part, a step whose parts are not settled."""

    step: str
    part: str = ""
    slot: str = ""
    """Where it already lies, if it does."""


@dataclass
class Plan:
    request: events.PartRequested | None = None
    withheld: list[events.Withheld] = field(default_factory=list)


def plan_fetching(unit: Unit, bench: events.Bench, expected: Sequence[str]) -> Plan:
    """Keep the tray filled with the first deliveries that the steps need, taken in the `expected` order."""
    plan = Plan()
    horizon = expected[:1] if unit.started.reactive else expected
    if horizon and (surplus := surplus_on_fixture(unit, bench)):
        contradiction = _withhold(unit, bench, _Need(horizon[0]), events.WITHHOLD_CAUSE_CONTRADICTION)
        contradiction.surplus.extend(part_counts(dict(sorted(surplus.items()))))
        plan.withheld.append(contradiction)
        horizon = [unit.asked_for] if unit.asked_for else []  # An operator's word wins.

    needs = list(_needs(unit, bench, horizon))
    wanted: list[_Need] = []
    for need in needs:
        if len(wanted) == len(unit.started.slots):
            break
        if not (cause := _obstacle(unit, bench, need)):
            wanted.append(need)
        elif all((each.cause, each.reason.next_step) != (cause, need.step) for each in plan.withheld):
            plan.withheld.append(_withhold(unit, bench, need, cause))

    missing = next((need for need in wanted if not need.slot), None)
    if missing is None or not bench.epoch or bench.request_id:
        return plan
    free_slots = [slot for slot in unit.started.slots if slot in bench.places and slot not in bench.tray]
    if free_slots:
        purpose = events.PURPOSE_NEEDED if missing.step == expected[0] else events.PURPOSE_AHEAD
        plan.request = _request(unit, bench, missing.part, purpose, free_slots[0])
        plan.request.reason.CopyFrom(_reason(unit, bench, missing))
    elif slot := _slot_to_free(unit, bench, needs, wanted, urgent=missing.step == wanted[0].step):
        plan.request = _request(unit, bench, bench.tray[slot].part, events.PURPOSE_RETURN, slot)
    return plan


def _needs(unit: Unit, bench: events.Bench, steps: Sequence[str]) -> Iterator[_Need]:
    """Each delivery that `steps` need beyond what the operator holds, matched with what lies in the tray."""
    spare = unit.at_hand()
    unclaimed = {slot: bench.tray[slot].part for slot in unit.started.slots if slot in bench.tray}
    for step in steps:
        if step not in unit.parts:
            yield _Need(step)
        for part, count in unit.robot_parts(step).items():
            per_delivery = unit.started.sourcing[part].parts_per_delivery
            deliveries = max(0, -((spare[part] - count) // per_delivery))
            spare[part] += deliveries * per_delivery - count
            for _ in range(min(deliveries, len(unit.started.slots))):  # More would not fit the tray at once.
                slot = next((slot for slot, held in unclaimed.items() if held == part), "")
                unclaimed.pop(slot, None)
                yield _Need(step, part, slot)


def _obstacle(unit: Unit, bench: events.Bench, need: _Need) -> events.WithholdCause.ValueType | None:
    if not need.part:
        return (
            events.WITHHOLD_CAUSE_UNCONFIRMED if unit.likely_parts(need.step) else events.WITHHOLD_CAUSE_PARTS_UNKNOWN
        )
    if need.slot or need.part == bench.request.part:  # The bin's last part may be in the gripper.
        return None
    source = unit.started.sourcing[need.part].bin
    if source in bench.places and not last_seen_in(bench, [source])[need.part]:
        return events.WITHHOLD_CAUSE_BIN_EMPTY
    return events.WITHHOLD_CAUSE_DELIVERY_FAILING if unit.failures[source] >= MOST_FAILURES else None


def _slot_to_free(unit: Unit, bench: events.Bench, needs: list[_Need], wanted: list[_Need], urgent: bool) -> str | None:
    """A return costs a whole move: make it for a part that this unit never needs, or to let the next step's in."""
    needed_at = {need.slot: index for index, need in enumerate(needs)}
    kept = {need.slot for need in wanted}
    slots = [
        slot
        for slot in unit.started.slots
        if slot in bench.tray
        and bench.tray[slot].part in unit.started.sourcing
        and unit.failures[slot] < MOST_FAILURES
        and slot not in kept
        and (urgent or slot not in needed_at)
    ]
    return max(slots, key=lambda slot: needed_at.get(slot, len(needs)), default=None)


def _request(
    unit: Unit, bench: events.Bench, part: str, purpose: events.Purpose.ValueType, slot: str
) -> events.PartRequested:
    sourcing = unit.started.sourcing[part]
    source, target = (slot, sourcing.bin) if purpose == events.PURPOSE_RETURN else (sourcing.bin, slot)
    return events.PartRequested(
        serial=unit.serial,
        part=part,
        source=source,
        target=target,
        purpose=purpose,
        task=sourcing.task,
        epoch=bench.epoch,
        life_s=unit.started.request_life_s,
        lots=lots_in(bench, source),
    )


def _withhold(unit: Unit, bench: events.Bench, need: _Need, cause: events.WithholdCause.ValueType) -> events.Withheld:
    return events.Withheld(serial=unit.serial, cause=cause, reason=_reason(unit, bench, need))


def _reason(unit: Unit, bench: events.Bench, need: _Need) -> events.ReasonChain:
    return events.ReasonChain(
        seen=part_counts(dict(sorted(last_seen_in(bench, unit.started.fixture).items()))),
        current_step=unit.current_step,
        next_step=need.step,
        part=need.part or next(iter(unit.likely_parts(need.step)), ""),
        origin=unit.origin(need.step),
        prediction=unit.predictions.get(need.step),
    )
