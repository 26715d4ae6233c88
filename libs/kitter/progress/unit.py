"""What is known about the unit under way."""

from collections import Counter, defaultdict
from collections.abc import Mapping

from kitter.recipes.wire import counts_of
from kitter.v1 import events_pb2 as events
from kitter.v1.recipe_pb2 import EVIDENCE_TOUCH, EVIDENCE_TRAY, SUPPLY_ROBOT, Evidence


class Unit:
    def __init__(self, started: events.UnitStarted) -> None:
        self.started = started
        self.serial = started.serial
        self.steps = {step.id: step for step in started.recipe.steps}
        self.after = {step.id: frozenset(step.after) for step in started.recipe.steps}
        self._by_robot = {part.id for part in started.recipe.parts if part.supply == SUPPLY_ROBOT} & set(
            started.sourcing
        )
        self.predictions = {prediction.step: prediction for prediction in started.predictions}
        self.habits = [(build.operator == started.operator, tuple(build.steps)) for build in started.habits]

        self.parts = {step.id: counts_of(step.parts) for step in started.recipe.steps if not step.parts_unknown}
        """By step, where the recipe or a person has said which parts it uses."""
        self.parts.update({picks.step: counts_of(picks.parts) for picks in started.confirmed})
        self.completed: dict[str, events.StepCompleted] = {}
        """In the order of completion."""
        self.installed: Counter[str] = Counter()
        self.taken: Counter[str] = Counter()
        """Parts that the operator has taken from the tray."""
        self.just_taken: set[str] = set()
        """Of those, the kinds that no step has been credited with since."""
        self.lots_at_hand: defaultdict[str, set[str]] = defaultdict(set)
        self.touched: str | None = None
        """A step that the operator has declared complete."""
        self.overruled: set[str] = set()
        """Steps that the operator has undone while the fixture still shows their parts."""
        self.asked_for: str | None = None
        self.scrap_reason = ""
        self.failures: Counter[str] = Counter()
        """Failed moves in a row, by the place that they took from."""
        self.announced: set[tuple[int, str]] = set()
        """The cause and step of each Withheld event since the last step was completed."""

    @property
    def current_step(self) -> str:
        return next(reversed(self.completed), "")

    def allowed_steps(self) -> list[str]:
        done = self.completed.keys()
        return [step for step, after in self.after.items() if step not in done and after <= done]

    def at_hand(self) -> Counter[str]:
        """Parts that have left the tray and are in no complete step."""
        return self.taken - self.installed

    def likely_parts(self, step: str) -> Mapping[str, int]:
        """The step's parts if they are known, else the link model's suggestion."""
        if step in self.parts:
            return self.parts[step]
        prediction = self.predictions.get(step)
        return counts_of([prediction.suggestion]) if prediction and prediction.HasField("suggestion") else {}

    def robot_parts(self, step: str) -> dict[str, int]:
        return {part: count for part, count in self.parts.get(step, {}).items() if part in self._by_robot}

    def origin(self, step: str) -> events.Origin.ValueType:
        if not self.steps[step].parts_unknown:
            return events.ORIGIN_RECIPE
        prediction = self.predictions.get(step)
        suggested = counts_of([prediction.suggestion]) if prediction and prediction.HasField("suggestion") else None
        if step in self.parts:
            return events.ORIGIN_CONFIRMED if self.parts[step] == suggested else events.ORIGIN_OPERATOR
        return events.ORIGIN_PREDICTED if suggested else events.ORIGIN_UNSPECIFIED

    def evidence(self, step: str) -> Evidence.ValueType:
        if not self.parts.get(step):
            return EVIDENCE_TOUCH
        return self.steps[step].evidence or (EVIDENCE_TRAY if self.robot_parts(step) else EVIDENCE_TOUCH)
