"""Tell from the fixture, the tray and reported values which step is complete. Unsure means wait."""

from collections import Counter
from collections.abc import Mapping

from kitter.progress.unit import Unit
from kitter.progress.values import values_lacking
from kitter.v1.recipe_pb2 import EVIDENCE_FIXTURE, EVIDENCE_TRAY, EVIDENCE_VALUE


def evident_step(unit: Unit, now_s: float) -> str | None:
    """The allowed step that the evidence shows. Of steps with the same parts, it is the likeliest."""
    if not (unit.fixture.new or unit.hands.fresh or unit.values):
        return None
    suspects = unit.allowed_users((*unit.fixture.new, *unit.hands.fresh)) | (unit.course.allowed & unit.values.keys())
    shown = {step for step in suspects if _is_shown(unit, step, now_s)}
    if shown and len(rivals := unit.allowed_users({part for step in shown for part in unit.parts[step]})) > 1:
        others = [dict(parts) for parts in {tuple(unit.likely_parts(step).items()) for step in rivals}]
        shown = {step for step in shown if step == unit.asked_for or not _is_ambiguous(unit, step, others)}
    return unit.likeliest(shown) if shown else None


def fixture_shows(unit: Unit, step: str) -> bool:
    """Whether the step's parts were last seen there, beside those of the steps already complete."""
    return bool(unit.parts.get(step)) and _within(unit.parts[step], unit.fixture.new)


def surplus_on_fixture(unit: Unit) -> dict[str, int]:
    """Parts on the fixture that neither a complete step nor an allowed one accounts for."""
    fixture, surplus = unit.fixture, {}
    if not fixture.new or not unit.course.allowed.isdisjoint(unit.gaps):  # Anything could be that step's.
        return {}
    for part in sorted(fixture.new):
        allowed = sum(unit.parts[step][part] for step in unit.allowed_users([part]))
        if (count := fixture.seen[part] - fixture.installed[part] - allowed) > 0:
            surplus[part] = count
    return surplus


def proposed_progress(unit: Unit) -> list[str]:
    """For a half-built unit: the steps whose parts are seen, and before those, the ones that no camera could see."""
    course, unexplained = unit.course, Counter(unit.fixture.seen)
    hidden = {part for step in unit.steps.values() for part in step.hides}
    possible: dict[str, bool] = {}
    for step in course.needs:
        parts = unit.parts.get(step)
        if parts is None or not all(earlier in possible for earlier in course.needs[step]):
            continue
        if parts and _within(parts, unexplained):
            unexplained.subtract(parts)
            possible[step] = True
        elif unit.evidence(step) != EVIDENCE_FIXTURE or not hidden.isdisjoint(parts):
            possible[step] = False
    proposed = {step for step, is_seen in possible.items() if is_seen}
    for step in reversed(possible):
        if step in proposed:
            proposed |= course.needs[step]
    return [step for step in possible if step in proposed]


def _is_shown(unit: Unit, step: str, now_s: float) -> bool:
    """A false or a missed detection passes, so what nothing else bears out counts only once it has lasted."""
    evidence, hands, fixture = unit.evidence(step), unit.hands, unit.fixture
    if evidence == EVIDENCE_VALUE:
        return not any(values_lacking(limit, unit.values.get(step, ())) for limit in unit.steps[step].limits)
    if evidence == EVIDENCE_FIXTURE:
        if not fixture.visible or step in unit.overruled or not fixture_shows(unit, step):
            return False
        borne_out = is_at_hand(unit, step) if unit.robot_parts[step] else fixture.by_hand
        return borne_out or has_lasted(unit, fixture.since_s, now_s)
    taken_s = [hands.taken_at_s[part] for part in unit.robot_parts[step] if part in hands.fresh]
    if evidence != EVIDENCE_TRAY or not taken_s or not is_at_hand(unit, step):
        return False
    return has_lasted(unit, max(taken_s), now_s)


def has_lasted(unit: Unit, since_s: float, now_s: float, doubts: int = 1) -> bool:
    if now_s < since_s:  # An event has landed late, or the clock has restarted. The next tick sets that right.
        return not unit.doubts_anew
    return now_s - since_s >= doubts * unit.started.doubt_s


def is_at_hand(unit: Unit, step: str) -> bool:
    return all(unit.hands.holding(part) >= count for part, count in unit.robot_parts[step].items())


def _is_ambiguous(unit: Unit, step: str, others: list[dict[str, int]]) -> bool:
    """Whether its evidence would look the same in the middle of an allowed step with other parts."""
    parts, evidence = unit.parts[step], unit.evidence(step)
    if evidence == EVIDENCE_TRAY:
        return any(other != parts and not other.keys().isdisjoint(unit.robot_parts[step]) for other in others)
    return evidence == EVIDENCE_FIXTURE and any(other != parts and _within(parts, other) for other in others)


def _within(parts: Mapping[str, int], more: Mapping[str, int]) -> bool:
    return all(more.get(part, 0) >= count for part, count in parts.items())
