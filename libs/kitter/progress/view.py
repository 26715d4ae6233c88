"""The state as a screen shows it."""

from kitter.progress.fetching import plan_fetching
from kitter.progress.order import expected_order
from kitter.progress.state import State
from kitter.recipes.wire import part_counts
from kitter.v1.state_pb2 import STEP_STATUS_ALLOWED, STEP_STATUS_DONE, STEP_STATUS_WAITING, Progress


def progress_of(state: State, *, settled: bool) -> Progress:
    progress = Progress(position=state.position, settled=settled, bench=state.bench)
    unit = state.unit
    if unit is None:
        return progress
    progress.serial = unit.serial
    progress.product = unit.started.recipe.product
    progress.parts.extend(unit.started.recipe.parts)
    expected, allowed = expected_order(unit), set(unit.allowed_steps())
    for step in (*unit.completed, *expected):
        entry = progress.steps.add(
            step=unit.steps[step],
            status=STEP_STATUS_ALLOWED if step in allowed else STEP_STATUS_WAITING,
            parts=part_counts(unit.likely_parts(step)),
            origin=unit.origin(step),
            prediction=unit.predictions.get(step),
        )
        if step in unit.completed:
            entry.status, entry.evidence = STEP_STATUS_DONE, unit.completed[step].evidence
    progress.withheld.extend(plan_fetching(unit, state.bench, expected).withheld)
    return progress
