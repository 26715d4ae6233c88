"""Find where the work has gone against the recipe."""

from collections.abc import Iterator, Mapping

from kitter.builds import rules
from kitter.progress.evidence import has_lasted, surplus_on_fixture
from kitter.progress.unit import MistakeKey, Unit
from kitter.progress.values import is_within, limit_for, limit_words, values_lacking
from kitter.recipes.wire import part_counts
from kitter.v1.events_pb2 import Measured, MistakeFound
from kitter.v1.recipe_pb2 import EVIDENCE_FIXTURE, EVIDENCE_TRAY

_DOUBTS_BEFORE_ABSENCE = 3
"""A camera misses a part more readily than it invents one."""


def seen_mistakes(unit: Unit, now_s: float) -> Iterator[MistakeFound]:
    """Those that the fixture has shown for long enough."""
    fixture = unit.fixture
    if fixture.new:
        if has_lasted(unit, fixture.since_s, now_s):
            yield from _misplaced(unit, surplus_on_fixture(unit))
    elif fixture.gone and has_lasted(unit, fixture.since_s, now_s, _DOUBTS_BEFORE_ABSENCE):
        yield _taken_off(unit)


def mistakes_of_done(unit: Unit, step: str) -> Iterator[MistakeFound]:
    """What it would break to take the operator's word that `step` is complete."""
    for earlier in unit.course.awaited_by(step):
        yield found(unit, rules.out_of_order(step, earlier))
    for limit in unit.steps[step].limits:
        if values_lacking(limit, unit.values.get(step, ())):
            yield found(unit, rules.out_of_limits(step, limit_words(limit)))


def mistakes_of_skip(unit: Unit, step: str) -> Iterator[MistakeFound]:
    if step not in unit.course.optional:
        yield found(unit, rules.skipped_step(step))


def mistakes_of_value(unit: Unit, measured: Measured) -> Iterator[MistakeFound]:
    limit = limit_for(unit.steps[measured.step], measured.quantity)
    if limit and not is_within(measured.value, limit):
        mistake = found(unit, rules.out_of_limits(measured.step, limit_words(limit)))
        mistake.value.CopyFrom(measured)
        yield mistake


def found(unit: Unit, breach: rules.Breach, parts: Mapping[str, int] | None = None) -> MistakeFound:
    return MistakeFound(serial=unit.serial, parts=part_counts(parts or {}), **breach._asdict())


def key_of(mistake: MistakeFound) -> MistakeKey:
    """Eight nuts that are put on too early, one by one, are one mistake."""
    return mistake.kind, mistake.step, mistake.rule_step, () if mistake.step else tuple(p.part for p in mistake.parts)


def _misplaced(unit: Unit, surplus: dict[str, int]) -> Iterator[MistakeFound]:
    course = unit.course
    for part, count in surplus.items():
        waiting = unit.users.get(part, set()) & course.open - course.allowed
        if not waiting:
            if part not in unit.bill or course.open.isdisjoint(unit.gaps):
                yield found(unit, rules.wrong_part(part), {part: count})
            continue
        step = next(step for step in course.needs if step in waiting)
        earlier = course.awaited_by(step)[0]
        # A step that has parts to show was merely overtaken. One that leaves no trace has been left out.
        leaves_trace = unit.evidence(earlier) in (EVIDENCE_FIXTURE, EVIDENCE_TRAY)
        breach = rules.out_of_order(step, earlier) if leaves_trace else rules.skipped_step(earlier, step)
        yield found(unit, breach, {part: count})


def _taken_off(unit: Unit) -> MistakeFound:
    gone, course = dict(sorted(unit.fixture.gone.items())), unit.course
    steps = [step for step in unit.completed if not gone.keys().isdisjoint(unit.parts.get(step, ()))]
    if len(steps) > 1 and not unit.fixture.seen and (unfinished := course.allowed - course.optional):
        return found(unit, rules.skipped_step(course.in_written_order(unfinished)[0]))  # The whole unit has left.
    return found(unit, rules.needless_removal(steps[-1]), gone)
