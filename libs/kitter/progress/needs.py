"""List the deliveries that are wanted, by the waiting that they would save."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from kitter.progress.bench import Bench
from kitter.progress.unit import Unit

NOW = float("inf")
"""The saving for a step that the operator has begun or asked for."""


class Need(NamedTuple):
    """One delivery that a step needs, or with no part, a step whose parts are not settled."""

    step: str
    saving: float = 0.0
    part: str = ""
    slot: str = ""
    """Where it already lies, if it does."""
    next_product: str = ""
    """Set where it is for the next unit."""


def step_in_hand(unit: Unit) -> str | None:
    """The step that the operator has asked for, or whose parts they have just taken."""
    if unit.asked_for:
        return unit.asked_for
    begun = unit.allowed_users(unit.hands.fresh) if unit.hands.fresh else None
    return unit.likeliest(begun) if begun else None


def savings_by_step(unit: Unit) -> Mapping[str, float]:
    """The open steps within reach, the most urgent first."""
    in_hand = step_in_hand(unit)
    if in_hand and unit.started.reactive:
        return {in_hand: NOW}
    if unit.started.reactive:
        return {unit.likeliest(unit.course.allowed): NOW} if unit.course.allowed else {}
    savings = unit.forecaster.outlook(unit.completed, unit.operator, in_hand).savings
    return {in_hand: NOW, **savings} if in_hand else savings


def needs_of(unit: Unit, bench: Bench, savings: Mapping[str, float], *, and_next_unit: bool) -> Iterator[Need]:
    """Each delivery that the steps need beyond what the operator holds, matched with what lies in the tray."""
    unclaimed = [
        (bench.tray[slot].part, slot) for slot in unit.slots if slot in bench.tray and slot not in unit.rejected
    ]
    spare: dict[str, int] = {}

    def claim(part: str) -> str:
        for index, (held, _) in enumerate(unclaimed):
            if held == part:
                return unclaimed.pop(index)[1]
        return ""

    for step, saving in savings.items():
        if step in unit.gaps:
            yield Need(step, saving)
        for part, count in unit.robot_parts[step].items():
            held, per_delivery = spare.get(part, unit.hands.holding(part)), unit.per_delivery[part]
            deliveries = max(0, -((held - count) // per_delivery))
            spare[part] = held + deliveries * per_delivery - count
            for _ in range(min(deliveries, len(unit.slots))):  # More would not fit the tray at once.
                yield Need(step, saving, part, claim(part))
    for first in unit.started.following if and_next_unit else ():
        yield Need(first.step, 0.0, first.part, claim(first.part), first.product)


def deliveries_left(unit: Unit, part: str) -> int:
    """The most that the unit can still need, with those in the tray."""
    is_settled = unit.course.open.isdisjoint(unit.gaps)
    count = unit.still_needed[part] if is_settled else unit.bill.get(part, 0) - unit.fixture.installed[part]
    return max(0, -((unit.hands.holding(part) - count) // unit.per_delivery[part]))
