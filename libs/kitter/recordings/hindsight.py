"""Judge a decision by what the operator went on to do."""

from collections.abc import Iterable
from typing import Literal

from kitter.v1 import events_pb2 as pb

Judgment = Literal["better", "worse", "neither"]
DEEDS = ("step_completed", "operator_acted")
"""The kinds of event that `judge` reads."""


def judge(recorded: pb.Event | None, replayed: pb.Event | None, later: Iterable[pb.Event]) -> Judgment:
    """`later` runs from the decision to its unit's end."""
    held: dict[str, pb.StepCompleted] = {}
    for event in later:
        if event.HasField("step_completed"):
            held[event.step_completed.step] = event.step_completed
        held.pop(event.operator_acted.undo, None)
    was, now = (_worth(decision, list(held.values())) for decision in (recorded, replayed))
    return "better" if now > was else "worse" if now < was else "neither"


def _worth(decision: pb.Event | None, steps: list[pb.StepCompleted]) -> float:
    """From -1, for a decision that the operator proved wrong, to 1. To decide nothing is worth 0."""
    if decision is None:
        return 0
    if decision.HasField("step_completed"):
        return 1 if steps and steps[0].step == decision.step_completed.step else -1
    if decision.withheld.cause == pb.WITHHOLD_CAUSE_UNCONFIRMED:
        suggested = decision.withheld.reason
        used = [each.part for step in steps if step.step == suggested.next_step for each in step.parts]
        return 0 if not used else 1 if suggested.part in used else -1
    request = decision.part_requested
    if request.purpose in (pb.PURPOSE_UNSPECIFIED, pb.PURPOSE_NEXT_UNIT):
        return 0
    waits = [number for number, step in enumerate(steps) if any(each.part == request.part for each in step.parts)]
    worth = 1 / (1 + waits[0]) if waits else -1
    return -worth if request.purpose == pb.PURPOSE_RETURN else worth
