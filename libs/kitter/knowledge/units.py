"""Keep finished units and their rework, and trace parts and lots."""

from collections.abc import Iterable, Iterator

from kitter.errors import BadInput, NotFound, Refused
from kitter.knowledge.additions import changes
from kitter.knowledge.facts import link_of, proposal
from kitter.knowledge.merges import Merges
from kitter.knowledge.orders import count_unit
from kitter.knowledge.store import ALL, REWORK, UNIT, Store
from kitter.recipes.facts import PICKS, step_entity
from kitter.v1.events_pb2 import Event, Prediction, StepCompleted, UnitFinished
from kitter.v1.graph_pb2 import Fact, Record


def keep_unit(store: Store, cell: str, event: Event) -> None:
    """Store a UnitFinished event together with its position in the cell's log."""
    unit = event.unit_finished
    before = history(store, unit.serial)
    if len(before) != unit.rework:
        if store.log_positions().get(cell) == event.position:
            return  # An earlier try was stored, though its answer was lost.
        raise Refused(f"the store already has another unit with the serial {unit.serial!r}")
    batch = changes(store, list(_proposals(unit)))
    batch.records.append(record_of(unit))
    count_unit(store, batch, unit, was_complete=bool(before) and not before[-1].scrap_reason)
    batch.log_positions[cell] = event.position
    store.write(batch)


def record_of(unit: UnitFinished) -> Record:
    holds = {each.part for step in unit.steps for each in step.parts}
    holds |= {_lot_entity(each.lot) for step in unit.steps for each in step.lots if each.lot}
    record = Record(kind=UNIT, key=unit.serial, group=unit.product, body=unit.SerializeToString(), holds=sorted(holds))
    if unit.rework:
        record.kind, record.key, record.group = REWORK, f"{unit.serial}@{unit.rework}", unit.serial
    return record


def history(store: Store, serial: str) -> list[UnitFinished]:
    """A unit's record, then those of its reworks. Empty for an unknown serial."""
    first = store.record(UNIT, serial)
    return _parsed([first, *reversed(store.newest_records(REWORK, serial))]) if first else []


def as_built(store: Store, serial: str) -> list[UnitFinished]:
    if records := history(store, serial):
        return records
    raise NotFound(f"no finished unit has the serial {serial!r}")


def newest_units(store: Store, product: str | None, count: int = ALL) -> list[UnitFinished]:
    return _parsed(store.newest_records(UNIT, product, count))


def units_holding(store: Store, part: str, lot: str) -> list[UnitFinished]:
    """A recall must miss no unit, so a part of an unknown lot counts as perhaps of this one."""
    if not part and not lot:
        raise BadInput("name a part, a lot, or both")
    parts = {part} if part else _parts_of_lot(store, lot)
    parts = set(Merges.stored(store).names(parts))
    units = _holding(store, parts)
    for unit in units:
        traced = [step for whole in unit.steps if (step := _traced(whole, parts, lot)).parts]
        for field in ("steps", "confirmed", "predictions", "skipped", "undone", "mistakes", "timeline"):
            unit.ClearField(field)
        unit.steps.extend(traced)
    return [unit for unit in units if unit.steps]


def _parts_of_lot(store: Store, lot: str) -> set[str]:
    """A lot that no record names went into its bin unrecorded, if at all, and could be of any part."""
    steps = (step for unit in _holding(store, {_lot_entity(lot)}) for step in unit.steps)
    known = {each.part for step in steps for each in step.lots if each.lot == lot}
    return known or {
        part for kind in (UNIT, REWORK) for each in store.newest_records(kind, None) for part in each.holds
    }


def _traced(step: StepCompleted, parts: set[str], lot: str) -> StepCompleted:
    traced = StepCompleted(step=step.step, evidence=step.evidence)
    for used in step.parts:
        lots = [each for each in step.lots if each.part == used.part]
        if used.part in parts and (not lot or not lots or any(each.lot in (lot, "") for each in lots)):
            traced.parts.append(used)
            traced.lots.extend(lots)
    return traced


def _holding(store: Store, entities: set[str]) -> list[UnitFinished]:
    return _parsed(record for record in store.records(holding=entities) if record.kind in (UNIT, REWORK))


def _parsed(records: Iterable[Record]) -> list[UnitFinished]:
    return [UnitFinished.FromString(record.body) for record in records]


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
