"""Tell from the fixture and the tray which step is complete. Unsure means wait."""

from collections import Counter
from collections.abc import Sequence

from kitter.progress.bench import all_visible, last_seen_in
from kitter.progress.unit import Unit
from kitter.v1.events_pb2 import Bench
from kitter.v1.recipe_pb2 import EVIDENCE_FIXTURE, EVIDENCE_TRAY


def evident_step(unit: Unit, bench: Bench, expected: Sequence[str]) -> str | None:
    """The allowed step that the evidence shows. Of steps with the same parts, it is the one `expected` first."""
    allowed = set(unit.allowed_steps())
    for step in expected:
        if step not in allowed or step in unit.overruled:
            continue
        evidence = unit.evidence(step)
        if evidence == EVIDENCE_FIXTURE:
            shown = all_visible(bench, unit.started.fixture) and fixture_shows(unit, bench, step)
        else:
            shown = evidence == EVIDENCE_TRAY and _left_the_tray(unit, step)
        if shown and (step == unit.asked_for or not any(_could_be(unit, step, other) for other in allowed)):
            return step
    return None


def fixture_shows(unit: Unit, bench: Bench, step: str) -> bool:
    """Whether the step's parts were last seen there, beside those of the steps already complete."""
    new = last_seen_in(bench, unit.started.fixture) - unit.installed
    return bool(unit.parts.get(step)) and Counter(unit.parts[step]) <= new


def surplus_on_fixture(unit: Unit, bench: Bench) -> Counter[str]:
    """Parts on the fixture that neither a complete step nor an allowed one accounts for."""
    surplus = last_seen_in(bench, unit.started.fixture) - unit.installed
    for step in unit.allowed_steps() if surplus else ():
        if step not in unit.parts:
            return Counter()  # Anything could be that step's.
        surplus -= unit.parts[step]
    return surplus


def _left_the_tray(unit: Unit, step: str) -> bool:
    parts = unit.robot_parts(step)
    return not unit.just_taken.isdisjoint(parts) and Counter(parts) <= unit.at_hand()


def _could_be(unit: Unit, step: str, other: str) -> bool:
    """Whether the evidence for `step` would look the same in the middle of `other`, a step with different parts."""
    parts, other_parts = Counter(unit.parts[step]), Counter(unit.likely_parts(other))
    if parts == other_parts:
        return False
    if unit.evidence(step) == EVIDENCE_TRAY:
        return not other_parts.keys().isdisjoint(unit.robot_parts(step))
    return parts <= other_parts
