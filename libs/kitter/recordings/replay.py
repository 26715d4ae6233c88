"""Run a recording's decisions again, and list where they come out differently."""

from collections.abc import Callable, Iterable
from copy import deepcopy
from dataclasses import dataclass, field

from kitter.progress import KEPT_RULES, State, apply, decide
from kitter.progress.phrases import describe
from kitter.recipes.gaps import gap_question, predictions_from
from kitter.recipes.model import Recipe
from kitter.recipes.wire import from_message, to_message
from kitter.recordings.hindsight import DEEDS, Judgment, judge
from kitter.v1.events_pb2 import Event
from kitter.v1.inference_pb2 import RankRequest, RankResponse

DECISIONS = ("step_completed", "part_requested", "withheld", "mistake_found", "unit_finished")
# State publishes these only when it has nothing to decide, so each says that `decide` gave nothing there.
_WHEN_SETTLED = (
    "ticked",
    "unit_started",
    "operator_acted",
    "refilled",
    "task_approved",
    "measured",
    "problem_reported",
)
_COMPARED = {*DECISIONS, *_WHEN_SETTLED}

Ranker = Callable[[RankRequest], RankResponse]


@dataclass
class Difference:
    position: int
    recorded: str
    replayed: str
    judgment: Judgment = "neither"
    """Of the replayed decision against the recorded one, by what the operator really did."""


@dataclass
class Replay:
    events: int = 0
    decisions: int = 0
    earlier_rules: int = 0
    """How many units were recorded under decision rules that are no longer kept."""
    differences: list[Difference] = field(default_factory=list)


class _Differences:
    """Each is judged once its unit has ended."""

    def __init__(self, found: list[Difference]) -> None:
        self.deeds: list[Event] = []
        self._found = found
        self._unjudged: list[tuple[Difference, Event | None, Event | None, int]] = []

    def note(self, recorded: Event | None, replayed: Event | None, position: int) -> None:
        was, now = (str(describe(event)) if event else "no decision" for event in (recorded, replayed))
        now = f"{now} (with other details)" if now == was else now
        # A decision that was never logged stays due, and would be reported again at every tick.
        if recorded or not self._found or self._found[-1].replayed != now:
            self._found.append(difference := Difference(position, was, now))
            self._unjudged.append((difference, recorded, replayed, len(self.deeds)))

    def end_unit(self) -> None:
        for difference, recorded, replayed, deeds_before in self._unjudged:
            difference.judgment = judge(recorded, replayed, self.deeds[deeds_before:])
        self.deeds, self._unjudged = [], []


def replay(
    events: Iterable[Event], rank: Ranker | None = None, recipe: Recipe | None = None, state: State | None = None
) -> Replay:
    """State follows what was logged, never what it would now decide. It is left as after the last event.

    With `rank`, each unit's gaps are asked anew. With `recipe`, the units of its product are built to that.
    """
    state, result = state or State(), Replay()
    differences = _Differences(result.differences)
    for event in events:
        if event.position != state.position + 1 and result.events:
            result.differences.append(Difference(event.position, "a gap or a repeat", f"position {state.position + 1}"))
        result.events += 1
        if (kind := event.WhichOneof("kind")) and kind in _COMPARED:
            result.decisions += 1
            recorded, replayed = event if kind in DECISIONS else None, decide(state)
            if not _is_same(recorded, replayed, kind):
                differences.note(recorded, replayed, event.position)
            if kind in DEEDS:
                differences.deeds.append(event)
            elif kind == "unit_finished":
                differences.end_unit()
            elif kind == "unit_started":
                result.earlier_rules += event.unit_started.rules not in KEPT_RULES
                event = _with_recipe(event, recipe) if recipe else event
                event = _asked_anew(event, rank) if rank else event
        apply(state, event)
    differences.end_unit()
    return result


def _is_same(recorded: Event | None, replayed: Event | None, kind: str) -> bool:
    if recorded is None or replayed is None:
        return recorded is replayed
    if kind == "unit_finished" and replayed.HasField("unit_finished"):  # Its timeline is measured, not decided.
        replayed.unit_finished.ClearField("timeline")
        if recorded.unit_finished.HasField("timeline"):
            replayed.unit_finished.timeline.CopyFrom(recorded.unit_finished.timeline)
    return recorded.id == replayed.id and bool(getattr(recorded, kind) == getattr(replayed, kind))


def _with_recipe(event: Event, recipe: Recipe) -> Event:
    if (logged := event.unit_started.recipe).product != recipe.product:
        return event
    event = deepcopy(event)
    event.unit_started.recipe.CopyFrom(to_message(recipe))
    event.unit_started.recipe.version = logged.version
    return event


def _asked_anew(event: Event, rank: Ranker) -> Event:
    recipe = from_message(event.unit_started.recipe)
    question = gap_question(recipe)
    if question is None:
        return event
    logged = {prediction.step: prediction for prediction in event.unit_started.predictions}
    event = deepcopy(event)
    del event.unit_started.predictions[:]
    for new in predictions_from(recipe, rank(question)):
        # The same suggestion with another probability is the same decision.
        old = logged.get(new.step)
        event.unit_started.predictions.append(old if old and old.suggestion == new.suggestion else new)
    return event
