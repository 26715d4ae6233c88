"""Say which event state publishes next."""

from kitter.progress.evidence import evident_step
from kitter.progress.fetching import plan_fetching
from kitter.progress.lots import lots_of_step
from kitter.progress.order import expected_order
from kitter.progress.state import State
from kitter.progress.unit import Unit
from kitter.recipes.wire import part_counts
from kitter.v1.events_pb2 import Event, Picks, StepCompleted, UnitFinished
from kitter.v1.recipe_pb2 import EVIDENCE_TOUCH


def decide(state: State) -> Event | None:
    """One decision, which holds only as the very next entry of the log. Apply it and ask again for the next."""
    unit, event_id = state.unit, f"decision-{state.position + 1}"
    if unit is None:
        return None
    if unit.scrap_reason or len(unit.completed) == len(unit.steps):
        return Event(id=event_id, unit_finished=_as_built(unit))
    expected = expected_order(unit)
    if step := unit.touched or evident_step(unit, state.bench, expected):
        completed = StepCompleted(
            serial=unit.serial,
            step=step,
            evidence=EVIDENCE_TOUCH if unit.touched else unit.evidence(step),
            parts=part_counts(unit.parts[step]),
            lots=lots_of_step(unit, step),
            frame_sha256=() if unit.touched else state.frame_sha256,
        )
        return Event(id=event_id, step_completed=completed)
    plan = plan_fetching(unit, state.bench, expected)
    if plan.request:
        return Event(id=event_id, part_requested=plan.request)
    for withheld in plan.withheld:
        if (withheld.cause, withheld.reason.next_step) not in unit.announced:
            return Event(id=event_id, withheld=withheld)
    return None


def _as_built(unit: Unit) -> UnitFinished:
    started = unit.started
    return UnitFinished(
        serial=unit.serial,
        order=started.order,
        operator=started.operator,
        product=started.recipe.product,
        recipe_version=started.recipe.version,
        steps=unit.completed.values(),
        scrap_reason=unit.scrap_reason,
        confirmed=[
            Picks(step=step.id, parts=part_counts(unit.parts[step.id]))
            for step in unit.steps.values()
            if step.parts_unknown and step.id in unit.parts
        ],
        predictions=started.predictions,
    )
