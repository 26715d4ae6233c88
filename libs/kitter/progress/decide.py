"""Say which event state publishes next."""

from math import inf

from kitter.progress.evidence import evident_step
from kitter.progress.fetching import Obstacle, plan_fetching, request_for, withheld_for
from kitter.progress.mistakes import key_of, seen_mistakes
from kitter.progress.state import State, announcement
from kitter.progress.unit import Unit
from kitter.recipes.wire import part_counts
from kitter.v1.events_pb2 import Event, MistakeFound, PartLot, Picks, StepCompleted, UnitFinished
from kitter.v1.recipe_pb2 import EVIDENCE_FIXTURE, EVIDENCE_TOUCH, EVIDENCE_TRAY

RULES = 2
"""Goes up with any change that makes the same events give other decisions."""
KEPT_RULES = (1, RULES)
"""A unit that began under one of these is still decided by it, and so replays alike."""


def decide(state: State) -> Event | None:
    """One decision, which holds only as the very next entry of the log. Apply it and ask again for the next."""
    unit, event_id = state.unit, f"decision-{state.position + 1}"
    if unit is None:
        return None
    if unit.admitted:
        return Event(id=event_id, mistake_found=unit.admitted[0])
    if unit.scrap_reason or unit.told_to_finish or not (unit.course.open or unit.started.rework):
        return Event(id=event_id, unit_finished=_as_built(state, unit))
    if unit.touched:
        return Event(id=event_id, step_completed=_completed(state, unit, unit.touched[0], by_touch=True))
    if unit.paused:
        return None
    if not unit.awaits_progress:
        if step := evident_step(unit, state.now_s):
            return Event(id=event_id, step_completed=_completed(state, unit, step, by_touch=False))
        if mistake := _new_mistake(unit, state.now_s):
            mistake.frame_sha256.extend(state.frame_sha256)
            return Event(id=event_id, mistake_found=mistake)
    move, obstacles = plan_fetching(state, unit)
    if move:
        return Event(id=event_id, part_requested=request_for(state, unit, *move))
    for obstacle in obstacles:
        if news_of(state, obstacle) not in unit.announced:
            return Event(id=event_id, withheld=withheld_for(state, unit, obstacle))
    return None


def waits_for_time(state: State) -> bool:
    """Whether a decision could come of nothing but time passing, so that ticks are worth logging."""
    unit, bench = state.unit, state.bench
    if unit is None or unit.paused or unit.awaits_progress:
        return False
    is_unsure = any(contents.unseen_since_s and bench.all_visible([slot]) for slot, contents in bench.tray.items())
    return is_unsure or bool(evident_step(unit, inf) or _new_mistake(unit, inf))


def news_of(state: State, obstacle: Obstacle) -> tuple[int, str]:
    cause, need, place = obstacle
    return announcement(cause, need.step, need.part, state.bench.unseen.get(place, 0))


def _new_mistake(unit: Unit, now_s: float) -> MistakeFound | None:
    fixture = unit.fixture
    if not (fixture.new or fixture.gone) or not fixture.visible or evident_step(unit, inf):
        return None
    return next((mistake for mistake in seen_mistakes(unit, now_s) if key_of(mistake) not in unit.flagged), None)


def _completed(state: State, unit: Unit, step: str, *, by_touch: bool) -> StepCompleted:
    parts, evidence = unit.parts[step], EVIDENCE_TOUCH if by_touch else unit.evidence(step)
    return StepCompleted(
        serial=unit.serial,
        step=step,
        evidence=evidence,
        parts=part_counts(parts),
        lots=[PartLot(part=part, lot=lot) for part, count in parts.items() for lot in unit.hands.lots_for(part, count)],
        frame_sha256=state.frame_sha256 if evidence in (EVIDENCE_FIXTURE, EVIDENCE_TRAY) else (),
        operator=unit.operator,
        values=unit.values.get(step),
    )


def _as_built(state: State, unit: Unit) -> UnitFinished:
    started = unit.started
    return UnitFinished(
        serial=unit.serial,
        order=started.order,
        operator=unit.operator,
        product=started.recipe.product,
        recipe_version=started.recipe.version,
        steps=[completed for step, completed in unit.completed.items() if step not in unit.inherited],
        scrap_reason=unit.scrap_reason,
        confirmed=[
            Picks(step=step.id, parts=part_counts(unit.parts[step.id]))
            for step in unit.steps.values()
            if step.parts_unknown and step.id in unit.parts
        ],
        predictions=started.predictions,
        rework=started.rework,
        skipped=unit.skipped + unit.course.in_written_order(unit.course.open if unit.told_to_finish else ()),
        undone=unit.undone,
        mistakes=unit.mistakes,
        half_built=started.half_built,
        timeline=state.stopwatch.timeline(),
    )
