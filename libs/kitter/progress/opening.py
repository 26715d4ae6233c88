"""Say with which deliveries a unit is likely to begin, so that the unit before can have them fetched."""

from itertools import islice

from kitter.progress.bench import Bench
from kitter.progress.needs import needs_of, savings_by_step
from kitter.progress.unit import Unit
from kitter.v1.events_pb2 import FirstPart, UnitStarted


def first_parts(started: UnitStarted) -> list[FirstPart]:
    unit = Unit(started)
    needs = (need for need in needs_of(unit, Bench(), savings_by_step(unit), and_next_unit=False) if need.part)
    product = started.recipe.product
    return [FirstPart(product=product, step=need.step, part=need.part) for need in islice(needs, len(unit.slots))]
