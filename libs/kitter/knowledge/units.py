"""Keep finished units, brief new ones from them, and trace parts and lots."""

from collections.abc import Iterator

from kitter.errors import BadInput, NotFound, Refused
from kitter.knowledge.additions import changes
from kitter.knowledge.facts import link_of, proposal
from kitter.knowledge.merges import Merges
from kitter.knowledge.releases import released
from kitter.knowledge.store import Store
from kitter.recipes.facts import PICKS, step_entity
from kitter.v1.events_pb2 import Event, PastBuild, Prediction, StepCompleted, UnitFinished
from kitter.v1.graph_pb2 import Fact, GetBriefingResponse, Record

UNIT = "unit"
HABIT_BUILDS = 100
HABIT_STEPS = 10_000
"""Habits travel in UnitStarted, which has to fit one message of the log."""


def keep_unit(store: Store, cell: str, event: Event) -> None:
    """Store a UnitFinished event together with its position in the cell's log."""
    unit = event.unit_finished
    if store.record(UNIT, unit.serial):
        if store.log_positions().get(cell) == event.position:
            return  # An earlier try was stored, though its answer was lost.
        raise Refused(f"the store already has another unit with the serial {unit.serial!r}")
    holds = {each.part for step in unit.steps for each in step.parts}
    holds |= {_lot_entity(each.lot) for step in unit.steps for each in step.lots if each.lot}
    batch = changes(store, list(_proposals(unit)))
    batch.records.append(
        Record(kind=UNIT, key=unit.serial, group=unit.product, body=unit.SerializeToString(), holds=sorted(holds))
    )
    batch.log_positions[cell] = event.position
    store.write(batch)


def as_built(store: Store, serial: str) -> UnitFinished:
    record = store.record(UNIT, serial)
    if record is None:
        raise NotFound(f"no finished unit has the serial {serial!r}")
    return UnitFinished.FromString(record.body)


def briefing(store: Store, product: str, serial: str, order: str) -> GetBriefingResponse:
    if store.record(UNIT, serial):
        raise Refused(f"the serial {serial!r} belongs to a finished unit")
    recipe = released(store, product)
    count = min(HABIT_BUILDS, HABIT_STEPS // len(recipe.steps))
    units = [UnitFinished.FromString(record.body) for record in store.newest_records(UNIT, product, count)]
    same_order = (unit for unit in units if order and (unit.order, unit.recipe_version) == (order, recipe.version))
    return GetBriefingResponse(
        recipe=recipe,
        habits=[
            PastBuild(operator=unit.operator, steps=[completed.step for completed in unit.steps])
            for unit in reversed(units)
        ],
        confirmed=next((unit.confirmed for unit in same_order if not unit.scrap_reason), ()),
    )


def units_holding(store: Store, part: str, lot: str) -> list[UnitFinished]:
    """A recall must miss no unit, so a part of an unknown lot counts as perhaps of this one."""
    if not part and not lot:
        raise BadInput("name a part, a lot, or both")
    parts = {part} if part else set()
    if not part:
        steps = (step for unit in _holding(store, {_lot_entity(lot)}) for step in unit.steps)
        parts = {each.part for step in steps for each in step.lots if each.lot == lot}
    parts = set(Merges.stored(store).names(parts))
    units = _holding(store, parts)
    for unit in units:
        traced = [step for whole in unit.steps if (step := _traced(whole, parts, lot)).parts]
        for field in ("steps", "confirmed", "predictions"):
            unit.ClearField(field)
        unit.steps.extend(traced)
    return [unit for unit in units if unit.steps]


def _traced(step: StepCompleted, parts: set[str], lot: str) -> StepCompleted:
    traced = StepCompleted(step=step.step, evidence=step.evidence)
    for used in step.parts:
        lots = [each for each in step.lots if each.part == used.part]
        if used.part in parts and (not lot or not lots or any(each.lot in (lot, "") for each in lots)):
            traced.parts.append(used)
            traced.lots.extend(lots)
    return traced


def _holding(store: Store, entities: set[str]) -> list[UnitFinished]:
    return [UnitFinished.FromString(record.body) for record in store.records(holding=entities)]


def _lot_entity(lot: str) -> str:
    return f"lot:{lot}"


def _proposals(unit: UnitFinished) -> Iterator[Fact]:
    """What a person confirmed at the bench holds for their work order. It becomes a fact only through review."""
    predictions = {prediction.step: prediction for prediction in unit.predictions}
    for picks in unit.confirmed:
        prediction = predictions.get(picks.step, Prediction())
        for each in picks.parts:
            predicted = prediction.suggestion.part == each.part
            yield proposal(
                (step_entity(unit.product, picks.step), PICKS, each.part),
                source=f"unit:{unit.serial}",
                confidence=prediction.probability if predicted else 0,
                because=map(link_of, prediction.because) if predicted else (),
                count=each.count,
                head_type="step",
                tail_type="component",
            )
