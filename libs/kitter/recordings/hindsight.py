"""Judge a decision by what the operator went on to do."""

from bisect import bisect_left
from collections.abc import Sequence
from typing import Literal

from kitter.v1 import events_pb2 as pb

Judgment = Literal["better", "worse", "neither"]


class Hindsight:
    def __init__(self, events: Sequence[pb.Event]) -> None:
        self._events = events

    def judge(self, position: int, recorded: pb.Event | None, replayed: pb.Event | None) -> Judgment:
        steps = self._steps_that_held(position)
        was, now = _worth(recorded, steps), _worth(replayed, steps)
        return "better" if now > was else "worse" if now < was else "neither"

    def _steps_that_held(self, position: int) -> list[pb.StepCompleted]:
        """Those that were completed from `position` to the unit's end and not undone, in order."""
        steps: dict[str, pb.StepCompleted] = {}
        for index in range(bisect_left(self._events, position, key=lambda event: event.position), len(self._events)):
            event = self._events[index]
            if event.HasField("unit_finished"):
                break
            if event.HasField("step_completed"):
                steps[event.step_completed.step] = event.step_completed
            steps.pop(event.operator_acted.undo, None)
        return list(steps.values())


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
