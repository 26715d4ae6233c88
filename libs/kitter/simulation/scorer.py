"""Judge a run by what physically happened. The log only says what was requested, and what the cell claims."""

import asyncio
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Annotated, NamedTuple

import structlog
from pydantic import BaseModel, Field

from kitter.recipes.model import Recipe, Step
from kitter.runtime.clock import Clock
from kitter.simulation.items import Item
from kitter.simulation.scenario import Scenario
from kitter.simulation.world import Placement
from kitter.v1 import events_pb2 as events
from kitter.v1 import moves_pb2
from kitter.v1.simulator_pb2 import GetScoreResponse, Stage
from kitter.v1.state_pb2 import STEP_STATUS_ALLOWED, STEP_STATUS_WAITING, Progress, StepProgress

STAGES = ("recognition", "prediction", "delivery", "assembly")

logger = structlog.get_logger()


class Tally(BaseModel):
    """All of a score that outlasts a restart."""

    format: Annotated[int, Field(ge=1, le=1)] = 1
    units_begun: int = 0
    units_completed: int = 0
    deliveries: int = 0
    wrong_deliveries: int = 0
    repeated_deliveries: int = 0
    operator_wait_s: float = 0
    building_s: float = 0
    reached: list[int] = [0] * (len(STAGES) + 1)
    """How many subtasks reached each stage, and how many passed the last."""
    abstained: int = 0
    failure: str = ""


class Handover(NamedTuple):
    """The screen at the moment when it showed a step complete."""

    progress: Progress
    recognised: bool
    """Without a touch."""


@dataclass
class _Request:
    asked: events.PartRequested
    starts: int = 0
    placements: int = 0


@dataclass
class Subtask:
    """What became of the step that follows a handover."""

    arrived: bool = False
    done: bool = False


class Scorer:
    def __init__(self, scenario: Scenario, slots: Sequence[str], clock: Clock, tally: Tally) -> None:
        self.tally = tally
        self.progressed_s = self._unit_began_s = clock.now_s()
        self._scenario = scenario
        self._slots = slots
        self._clock = clock
        self._requests: dict[str, _Request] = {}
        self._moving: _Request | None = None
        self._mishap = False
        self._ended: asyncio.Queue[events.UnitFinished] = asyncio.Queue()

    @property
    def units_begun(self) -> int:
        return self.tally.units_begun

    @property
    def finished(self) -> bool:
        goals = ((self._scenario.units, self.tally.units_completed), (self._scenario.subtasks, self.tally.reached[0]))
        return any(goal and done >= goal for goal, done in goals)

    def score(self) -> GetScoreResponse:
        tally = self.tally
        score = GetScoreResponse(
            finished=self.finished,
            cycle_s=tally.building_s / max(tally.units_completed, 1),
            **tally.model_dump(exclude={"format", "units_begun", "building_s", "reached"}),
        )
        for name, trials, passed in zip(STAGES, tally.reached, tally.reached[1:], strict=False):
            getattr(score, name).CopyFrom(Stage(trials=trials, passed=passed))
        return score

    def logged(self, event: events.Event) -> None:
        match event.WhichOneof("kind"):
            case "part_requested":
                self._requests[event.id] = _Request(event.part_requested)
            case "move_started":
                started = event.move_started  # A call to motion has no PartRequested.
                asked = events.PartRequested(part=started.part, target=started.target)
                self._moving = self._requests.setdefault(started.request_id, _Request(asked))
                self._moving.starts += 1
                self.tally.repeated_deliveries += self._moving.starts == 2
            case "move_ended" if request := self._requests.get(event.move_ended.request_id):
                outcome, self._moving = event.move_ended.outcome, None
                self._mishap |= outcome in (moves_pb2.OUTCOME_FAILED, moves_pb2.OUTCOME_UNKNOWN)
                if (
                    outcome == moves_pb2.OUTCOME_DELIVERED
                    and request.asked.target in self._slots
                    and not request.placements
                ):
                    self._wrong("a delivery was reported and the slot got nothing")
            case "unit_finished":
                self._ended.put_nowait(event.unit_finished)

    def placed(self, placement: Placement) -> None:
        request = self._moving
        if request and placement.place in (request.asked.target, *self._slots):
            request.placements += 1
            self.tally.repeated_deliveries += request.placements == 2 and request.starts == 1
        if placement.place in self._slots:
            self.tally.deliveries += 1
            if not request or placement != (request.asked.part, request.asked.target, True):
                self._wrong(f"{placement.place} got {placement.part!r}, {'alone' if placement.alone else 'not alone'}")

    def waited(self, seconds: float) -> None:
        self.tally.operator_wait_s += seconds

    def begin_unit(self) -> None:
        self.tally.units_begun += 1
        self._unit_began_s = self._clock.now_s()

    async def end_unit(self, serial: str, recipe: Recipe, installed: Sequence[Item]) -> None:
        """The operator has stopped work on it. It counts if it is whole and the cell finishes it too."""
        if Counter(item.shape.part for item in installed) != recipe.parts_used() or self.finished:
            return
        while (ended := await self._ended.get()).serial != serial:
            pass
        if not ended.scrap_reason:
            self.tally.units_completed += 1
            self.tally.building_s += self._clock.now_s() - self._unit_began_s

    @contextmanager
    def subtask(self, handover: Handover | None, recipe: Recipe, allowed: Sequence[Step]) -> Iterator[Subtask]:
        """Spans one step. Without a handover it is not scored, and a mishap counts against the next that is."""
        subtask = Subtask()
        try:
            yield subtask
        finally:
            self.progressed_s = self._clock.now_s()
            if handover:
                self._judge(handover, subtask, recipe, allowed)

    def _judge(self, handover: Handover, subtask: Subtask, recipe: Recipe, allowed: Sequence[Step]) -> None:
        first = _ranked_first(handover.progress, recipe)
        delivered, self._mishap = subtask.arrived and not self._mishap, False
        passes = [handover.recognised, first is not None and _suits(first, recipe, allowed), delivered, subtask.done]
        passed = [*passes, False].index(False)
        for stage in range(passed + 1):
            self.tally.reached[stage] += 1
        if passed < len(STAGES):
            logger.warning("a subtask failed", stage=STAGES[passed], ranked_first=first and first.step.id)
        if passed == 1 and first and first.step.parts_unknown and not first.prediction.HasField("suggestion"):
            self.tally.abstained += 1

    def _wrong(self, cause: str) -> None:
        logger.warning("a delivery was wrong", cause=cause)
        self.tally.wrong_deliveries += 1
        self._mishap = True


def _ranked_first(progress: Progress, recipe: Recipe) -> StepProgress | None:
    """The first unfinished step that has, or may have, parts that the robot brings."""
    for entry in progress.steps:
        is_open = entry.status in (STEP_STATUS_ALLOWED, STEP_STATUS_WAITING)
        by_robot = any(recipe.parts[each.part].supply == "robot" for each in entry.parts)
        if is_open and (by_robot or entry.origin == events.ORIGIN_UNSPECIFIED):
            return entry
    return None


def _suits(entry: StepProgress, recipe: Recipe, allowed: Sequence[Step]) -> bool:
    """A part that a person had to name is no prediction."""
    if entry.origin in (events.ORIGIN_OPERATOR, events.ORIGIN_UNSPECIFIED):
        return False
    part = next(each.part for each in entry.parts if recipe.parts[each.part].supply == "robot")
    return any(part in (step.parts or {}) for step in allowed)
