"""Tell state what the store knows for a new unit, and keep erased habits out of it."""

import json
from collections import Counter
from collections.abc import Iterator

from kitter.errors import Refused
from kitter.knowledge.orders import Due, next_units
from kitter.knowledge.releases import released
from kitter.knowledge.store import Batch, Store
from kitter.knowledge.units import history, newest_units
from kitter.v1.events_pb2 import PastBuild, StepCompleted, UnitFinished
from kitter.v1.graph_pb2 import GetBriefingRequest, GetBriefingResponse, Record
from kitter.v1.recipe_pb2 import Recipe

HABIT_BUILDS = 100
HABIT_BYTES = 200_000
"""Habits travel in UnitStarted, which has to fit one message of the log."""
_OTHER_UNITS_READ = 300
_ERASURE = "erasure"


def briefing(store: Store, request: GetBriefingRequest) -> GetBriefingResponse:
    if request.serial and (records := history(store, request.serial)):
        return _for_rework(store, records, request)
    due, following = next_units(store, request.cell, request.product, request.serial, request.order)
    answer = _for_new_unit(store, due)
    if following:
        answer.following.CopyFrom(_for_new_unit(store, following))
    return answer


def erase_habits(store: Store, operator: str) -> int:
    """The erasure names the units and not the person, and needs no clock. Returns how many it names."""
    erased = _erased(store)
    serials = [
        unit.serial
        for unit in newest_units(store, None)
        if unit.serial not in erased and operator in {unit.operator, *(step.operator for step in unit.steps)}
    ]
    if serials:
        body = json.dumps(serials).encode()
        store.write(Batch(records=[Record(kind=_ERASURE, key=serials[0], group=_ERASURE, body=body)]))
    return len(serials)


def _for_new_unit(store: Store, due: Due) -> GetBriefingResponse:
    recipe = released(store, due.product)
    units = newest_units(store, due.product, HABIT_BUILDS)
    same_order = (unit for unit in units if (unit.order, unit.recipe_version) == (due.order, recipe.version))
    return GetBriefingResponse(
        recipe=recipe,
        serial=due.serial,
        serial_is_ordered=due.serial_is_ordered,
        order=due.order,
        habits=reversed(list(_habits(store, recipe, units))),
        confirmed=next((unit.confirmed for unit in same_order if due.order and not unit.scrap_reason), ()),
    )


def _for_rework(store: Store, records: list[UnitFinished], request: GetBriefingRequest) -> GetBriefingResponse:
    first = records[0]
    if request.product not in ("", first.product):
        raise Refused(f"the serial {first.serial!r} belongs to a {first.product}")
    if request.order not in ("", first.order):
        raise Refused(f"the serial {first.serial!r} belongs to a unit that is not of the order {request.order!r}")
    standing: dict[str, StepCompleted] = {}
    for record in records:
        for undone in record.undone:
            standing.pop(undone.step, None)
        standing.update((step.step, step) for step in record.steps)
    return GetBriefingResponse(
        recipe=released(store, first.product, first.recipe_version),
        serial=first.serial,
        order=first.order,
        confirmed=records[-1].confirmed,
        rework=len(records),
        earlier=standing.values(),
    )


def _habits(store: Store, recipe: Recipe, units: list[UnitFinished]) -> Iterator[PastBuild]:
    """The product's own builds, newest first. While they are few, then those with the most steps in common."""
    steps, erased = {step.id for step in recipe.steps}, _erased(store)
    others = newest_units(store, None, _OTHER_UNITS_READ) if len(units) < HABIT_BUILDS else []
    builds = [
        _past_build(unit, steps, recipe.product)
        for unit in (*units, *(other for other in others if other.product != recipe.product))
        if unit.serial not in erased and not unit.half_built
    ]
    builds.sort(key=lambda build: (build.other_product, (build.other_steps - len(build.steps)) * build.other_product))
    room = HABIT_BYTES
    for build in builds[:HABIT_BUILDS]:
        if len(build.steps) > build.other_product and (room := room - build.ByteSize()) >= 0:
            yield build


def _past_build(unit: UnitFinished, steps: set[str], product: str) -> PastBuild:
    operators = Counter(step.operator or unit.operator for step in unit.steps)
    return PastBuild(
        operator=max(operators, key=operators.__getitem__, default=""),
        steps=[completed.step for completed in unit.steps if completed.step in steps],
        other_product=unit.product != product,
        other_steps=sum(completed.step not in steps for completed in unit.steps),
    )


def _erased(store: Store) -> set[str]:
    return {serial for record in store.newest_records(_ERASURE, _ERASURE) for serial in json.loads(record.body)}
