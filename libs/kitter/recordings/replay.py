"""Run a recording's decisions again, and list where they come out differently."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from kitter.progress import State, apply, decide
from kitter.progress.phrases import describe
from kitter.recipes.gaps import gap_question, predictions_from
from kitter.recipes.wire import from_message
from kitter.v1.events_pb2 import Event, UnitStarted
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

Ranker = Callable[[RankRequest], RankResponse]


@dataclass(frozen=True)
class Difference:
    position: int
    recorded: str
    replayed: str


@dataclass
class Replay:
    events: int = 0
    decisions: int = 0
    differences: list[Difference] = field(default_factory=list)


def replay(events: Iterable[Event], rank: Ranker | None = None) -> Replay:
    """State follows what was logged, never what it would now decide. With `rank`, each unit's gaps are asked anew."""
    state, result = State(), Replay()
    for event in events:
        if result.events and event.position != state.position + 1:
            result.differences.append(Difference(event.position, "a gap or a repeat", f"position {state.position + 1}"))
        result.events += 1
        kind = event.WhichOneof("kind")
        if kind in DECISIONS or kind in _WHEN_SETTLED:
            result.decisions += 1
            _compare(event if kind in DECISIONS else None, decide(state), event.position, result.differences)
        if rank and kind == "unit_started":
            event = _asked_anew(event, rank)
        apply(state, event)
    return result


def _compare(recorded: Event | None, replayed: Event | None, position: int, differences: list[Difference]) -> None:
    if _substance(recorded) == _substance(replayed):
        return
    was, now = (describe(event) if event else "no decision" for event in (recorded, replayed))
    difference = Difference(position, str(was), f"{now} (with other details)" if now == was else str(now))
    # A decision that was never logged stays due, and would be reported again at every tick.
    if recorded or not differences or differences[-1].replayed != difference.replayed:
        differences.append(difference)


def _substance(event: Event | None) -> object:
    return event and (event.id, getattr(event, event.WhichOneof("kind") or "id"))


def _asked_anew(event: Event, rank: Ranker) -> Event:
    recipe = from_message(event.unit_started.recipe)
    question = gap_question(recipe)
    if question is None:
        return event
    logged = {prediction.step: prediction for prediction in event.unit_started.predictions}
    started = UnitStarted()
    started.CopyFrom(event.unit_started)
    del started.predictions[:]
    for new in predictions_from(recipe, rank(question)):
        # The same suggestion with another probability is the same decision.
        old = logged.get(new.step)
        started.predictions.append(old if old and old.suggestion == new.suggestion else new)
    return Event(position=event.position, time_s=event.time_s, unit_started=started)
