"""What is known about the unit under way."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from functools import cached_property

from kitter.progress.course import Course
from kitter.progress.fixture import Fixture
from kitter.progress.forecast import Forecaster
from kitter.progress.hands import Hands
from kitter.recipes.wire import counts_of
from kitter.v1 import events_pb2 as events
from kitter.v1.recipe_pb2 import EVIDENCE_TOUCH, EVIDENCE_TRAY, EVIDENCE_VALUE, SUPPLY_ROBOT, Evidence

MistakeKey = tuple[int, str, str, tuple[str, ...]]


class Unit:
    def __init__(self, started: events.UnitStarted) -> None:
        self.started = started
        self.serial, self.operator = started.serial, started.operator
        self.doubts_anew = started.rules >= 2
        """When time goes back. A unit that began under the rules before takes its doubts as over."""
        self.slots, self.fixture_places = tuple(started.slots), tuple(started.fixture)
        self.steps = {step.id: step for step in started.recipe.steps}
        self.bill = {part.id: part.quantity for part in started.recipe.parts}
        self.per_delivery = {part: each.parts_per_delivery for part, each in started.sourcing.items()}
        self.bins = {part: each.bin for part, each in started.sourcing.items()}
        self._by_robot = {part.id for part in started.recipe.parts if part.supply == SUPPLY_ROBOT} & self.bins.keys()
        self.predictions = {prediction.step: prediction for prediction in started.predictions}

        self.course, self.fixture, self.hands = Course(started.recipe.steps), Fixture(), Hands()
        self.completed: dict[str, events.StepCompleted] = {}
        """In the order of completion."""
        self.left_out: list[str] = []
        """Steps that the operator has skipped."""
        self.undone: list[events.StepCompleted] = []
        self.values: defaultdict[str, list[events.Measured]] = defaultdict(list)

        self.parts: dict[str, dict[str, int]] = {}
        """By step, where the recipe or a person has said which parts it uses."""
        self.robot_parts: dict[str, dict[str, int]] = {step: {} for step in self.steps}
        self.gaps = set(self.steps)
        """The steps that are not in `parts`."""
        self.users: defaultdict[str, set[str]] = defaultdict(set)
        """By part, the steps that use it or are suggested to."""
        self.still_needed: Counter[str] = Counter()
        """What the open steps are known to use."""
        for prediction in started.predictions:
            self.users[prediction.suggestion.part].add(prediction.step)
        for step in started.recipe.steps:
            if not step.parts_unknown:
                self.set_parts(step.id, counts_of(step.parts))
        for picks in started.confirmed:
            self.set_parts(picks.step, counts_of(picks.parts))

        self.touched: list[str] = []
        """Steps that the operator has declared complete."""
        self.overruled: set[str] = set()
        """Steps that the operator has undone while the fixture still shows their parts."""
        self.asked_for: str | None = None
        self.rejected: set[str] = set()
        """Slots whose contents the operator is taking away."""
        self.awaits_progress = started.half_built
        self.paused = self.told_to_finish = False
        self.scrap_reason = ""
        self.failures: Counter[str] = Counter()
        """Failed moves in a row, by the place that is to blame."""
        self.announced: set[tuple[int, str]] = set()
        """The cause and subject of Withheld events that need not be repeated."""
        self.mistakes: list[events.MistakeFound] = []
        self.admitted: list[events.MistakeFound] = []
        """Mistakes that a person's word or a value has brought to light, until they are in the log."""
        self.flagged: set[MistakeKey] = set()
        """The mistakes that the fixture shows and that are in the log."""
        for earlier in started.earlier:
            self.complete(earlier)
        self.inherited = set(self.completed)
        """Complete since before this rework."""

    @cached_property
    def forecaster(self) -> Forecaster:
        return Forecaster(self.started, self.course)

    @cached_property
    def judge_and_recipe(self) -> tuple[bytes, bytes]:
        return self.started.judge.SerializeToString(), self.started.recipe.SerializeToString()

    @property
    def current_step(self) -> str:
        return next(reversed(self.completed), "")

    @property
    def skipped(self) -> list[str]:
        return self.course.in_written_order(self.steps.keys() - self.course.open - self.completed.keys())

    def set_parts(self, step: str, parts: dict[str, int]) -> None:
        if step in self.course.open:
            self.still_needed.subtract(self.parts.get(step, {}))
            self.still_needed.update(parts)
        for part in self.likely_parts(step):
            self.users[part].discard(step)
        for part in parts:
            self.users[part].add(step)
        self.parts[step] = parts
        self.robot_parts[step] = {part: count for part, count in parts.items() if part in self._by_robot}
        self.gaps.discard(step)

    def complete(self, completed: events.StepCompleted) -> None:
        step, parts = completed.step, counts_of(completed.parts)
        self.completed[step] = completed
        self._close(step, done=True)
        self.fixture.install(parts, self.steps[step].hides)
        for part, count in parts.items():
            self.hands.build_in(part, count, self.per_delivery.get(part, 1))
        self.overruled.discard(step)
        self.touched = [each for each in self.touched if each != step]

    def skip(self, step: str) -> None:
        self.left_out.append(step)
        self._close(step, done=False)

    def complete_since(self, step: str) -> list[str]:
        """The complete steps that would be undone with `step`, the last first."""
        later = self.course.with_all_after(step)
        return [each for each in reversed(self.completed) if each in later]

    def undo(self, step: str) -> None:
        """With every complete step that comes after it. Their parts are then at hand."""
        reopened = self.course.with_all_after(step)
        for undone in map(self.completed.pop, self.complete_since(step)):
            self.undone.append(undone)
            self.fixture.take_out(counts_of(undone.parts), self.steps[undone.step].hides)
            for each in undone.parts:
                self.hands.get_back(each.part, each.count, (lot.lot for lot in undone.lots if lot.part == each.part))
            self.values.pop(undone.step, None)
            self.overruled.add(undone.step)
        self.inherited -= reopened
        self.left_out = [each for each in self.left_out if each not in reopened]
        self.course.restart(self.completed, self.left_out)
        self.still_needed = Counter()
        for open_step in self.course.open:
            self.still_needed.update(self.parts.get(open_step, {}))
        self.asked_for = None

    def set_clock_back(self, now_s: float) -> None:
        self.fixture.since_s = min(self.fixture.since_s, now_s)
        self.hands.taken_at_s = {part: min(taken_s, now_s) for part, taken_s in self.hands.taken_at_s.items()}

    def allowed_users(self, parts: Iterable[str]) -> set[str]:
        return {step for part in parts if part in self.users for step in self.users[part] & self.course.allowed}

    def likeliest(self, steps: set[str]) -> str:
        """Of allowed steps."""
        if self.asked_for in steps or len(steps) == 1:
            return self.asked_for if self.asked_for in steps else next(iter(steps))
        chances, usual = self.forecaster.outlook(self.completed, self.operator).chances, self.forecaster.usual_place
        return min(steps & chances.keys() or steps, key=lambda step: (-chances.get(step, 0), usual[step]))

    def likely_parts(self, step: str) -> Mapping[str, int]:
        """The step's parts if they are known, else the link model's suggestion."""
        return self.parts[step] if step in self.parts else self._suggested(step)

    def origin(self, step: str) -> events.Origin.ValueType:
        if not self.steps[step].parts_unknown:
            return events.ORIGIN_RECIPE
        suggested = self._suggested(step)
        if step in self.parts:
            return events.ORIGIN_CONFIRMED if suggested and self.parts[step] == suggested else events.ORIGIN_OPERATOR
        return events.ORIGIN_PREDICTED if suggested else events.ORIGIN_UNSPECIFIED

    def evidence(self, step: str) -> Evidence.ValueType:
        if step in self.parts and self.steps[step].limits:
            return EVIDENCE_VALUE
        if not self.parts.get(step):
            return EVIDENCE_TOUCH
        return self.steps[step].evidence or (EVIDENCE_TRAY if self.robot_parts[step] else EVIDENCE_TOUCH)

    def _suggested(self, step: str) -> dict[str, int]:
        prediction = self.predictions.get(step)
        return counts_of([prediction.suggestion]) if prediction and prediction.HasField("suggestion") else {}

    def _close(self, step: str, *, done: bool) -> None:
        for closed in self.course.close(step, done=done):
            self.still_needed.subtract(self.parts.get(closed, {}))
        self.asked_for = None
