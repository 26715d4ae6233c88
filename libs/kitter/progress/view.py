"""The state as a screen shows it."""

from math import inf

from kitter.progress.decide import news_of
from kitter.progress.evidence import proposed_progress
from kitter.progress.fetching import plan_fetching, withheld_for
from kitter.progress.hunches import hunch_about
from kitter.progress.mistakes import key_of, mistakes_of_value, seen_mistakes
from kitter.progress.needs import step_in_hand
from kitter.progress.state import State
from kitter.progress.unit import Unit
from kitter.recipes.wire import part_counts
from kitter.v1 import state_pb2 as pb
from kitter.v1.events_pb2 import MistakeFound, Steps
from kitter.v1.recipe_pb2 import EVIDENCE_UNSPECIFIED


def progress_of(state: State, *, settled: bool) -> pb.Progress:
    unit, bench = state.unit, state.bench.to_message()
    if unit is None:
        return pb.Progress(position=state.position, settled=settled, bench=bench)
    obstacles = {news_of(state, obstacle): obstacle for obstacle in reversed(plan_fetching(state, unit).obstacles)}
    return pb.Progress(
        position=state.position,
        settled=settled,
        bench=bench,
        serial=unit.serial,
        product=unit.started.recipe.product,
        order=unit.started.order,
        rework=unit.started.rework,
        parts=unit.started.recipe.parts,
        steps=[_step(unit, step) for step in (*unit.completed, *unit.skipped, *expected_order(unit))],
        withheld=[withheld_for(state, unit, obstacle) for obstacle in reversed(obstacles.values())],
        paused=unit.paused,
        proposed=Steps(ids=proposed_progress(unit)) if unit.awaits_progress else None,
        may_finish=unit.course.only_optional_open and not unit.awaits_progress,
        mistakes=_not_put_right(unit),
        hunch=hunch_about(unit, state.stopwatch.deeds),
    )


def expected_order(unit: Unit) -> list[str]:
    """The step in hand, the other allowed steps by how likely each is next, and then the rest."""
    chances, in_hand = unit.forecaster.outlook(unit.completed, unit.operator).chances, step_in_hand(unit)
    allowed = unit.course.allowed
    steps = unit.forecaster.in_usual_order(allowed)
    return sorted(steps, key=lambda step: (step != in_hand, step not in allowed, -chances.get(step, 0)))


def _step(unit: Unit, step: str) -> pb.StepProgress:
    completed = unit.completed.get(step)
    if step in unit.course.open:
        status = pb.STEP_STATUS_ALLOWED if step in unit.course.allowed else pb.STEP_STATUS_WAITING
    else:
        status = pb.STEP_STATUS_DONE if completed else pb.STEP_STATUS_SKIPPED
    return pb.StepProgress(
        step=unit.steps[step],
        status=status,
        parts=part_counts(unit.likely_parts(step)),
        origin=unit.origin(step),
        prediction=unit.predictions.get(step),
        evidence=completed.evidence if completed else EVIDENCE_UNSPECIFIED,
        values=completed.values if completed else unit.values.get(step),
    )


def _not_put_right(unit: Unit) -> list[MistakeFound]:
    last_values = (values[-1] for step, values in unit.values.items() if step in unit.course.open)
    return [
        *(mistake for mistake in seen_mistakes(unit, inf) if key_of(mistake) in unit.flagged),
        *(mistake for measured in last_values for mistake in mistakes_of_value(unit, measured)),
    ]
