"""A cell with no robot: a person fetches what state asks for, and the log says how good the requests were."""

from collections import Counter
from dataclasses import dataclass, field

from kitter.v1 import moves_pb2 as moves
from kitter.v1.events_pb2 import PURPOSE_RETURN, Event, PartRequested, StepCompleted
from kitter.v1.observations_pb2 import Observed

_WORK_GOES_ON = ("step_completed", "operator_acted", "unit_finished")


class Fetching:
    """Answers each request from what the cameras report. One that is overtaken ends, and state asks afresh."""

    def __init__(self, epoch: str, observed: Observed) -> None:
        self.epoch = epoch
        self.request = Event()
        self._observed = observed
        self._asked: set[str] = set()

    def activity(self) -> str:
        asked = self.request.part_requested
        if not self.request.id:
            return "Nothing to fetch"
        return f"Please take {asked.part} from {asked.source} to {asked.target}"

    def answers(self, event: Event) -> list[Event]:
        """What motion logs in reply to an event of the log."""
        kind, answers = event.WhichOneof("kind"), []
        if kind == "observed":
            self._observed = event.observed
        if kind == "part_requested":
            if event.id in self._asked:
                return []
            self._asked.add(event.id)
            if event.part_requested.epoch != self.epoch:
                return [_ended(event, moves.OUTCOME_REFUSED, moves.FAULT_STALE_EPOCH, "Motion has started since.")]
        if self.request.id and kind in (*_WORK_GOES_ON, "part_requested"):
            answers.append(_ended(self.request, moves.OUTCOME_FAILED, moves.FAULT_NOT_FETCHED, "Work went on first."))
            self.request = Event()
        if kind == "part_requested":
            self.request, asked = event, event.part_requested
            started = moves.MoveStarted(request_id=event.id, part=asked.part, source=asked.source, target=asked.target)
            answers.append(Event(move_started=started))
        if self.request.id and self._is_fetched(self.request.part_requested):
            answers.append(_ended(self.request, moves.OUTCOME_DELIVERED))
            self.request = Event()
        return answers

    def _is_fetched(self, asked: PartRequested) -> bool:
        returning = asked.purpose == PURPOSE_RETURN
        slot = self._observed.places.get(asked.source if returning else asked.target)
        return bool(slot and slot.visible and bool(slot.counts.get(asked.part)) != returning)


def _ended(
    request: Event,
    outcome: moves.Outcome.ValueType,
    fault: moves.Fault.ValueType = moves.FAULT_UNSPECIFIED,
    why: str = "",
) -> Event:
    return Event(move_ended=moves.MoveEnded(request_id=request.id, outcome=outcome, fault=fault, detail=why))


@dataclass
class Score:
    units: int = 0
    steps: int = 0
    """That used a part which a robot would bring."""
    foreseen: int = 0
    """Steps all of whose parts had been asked for."""
    in_tray: int = 0
    """Steps all of whose parts had also been fetched."""
    fetched: int = 0
    returned: int = 0
    """Deliveries that were fetched in vain."""

    def __str__(self) -> str:
        return (
            f"{self.units} units. Of {self.steps} steps with parts to fetch, {self.foreseen} were foreseen and "
            f"{self.in_tray} had their parts in the tray. {self.fetched} fetched, {self.returned} taken back."
        )


@dataclass
class Scorer:
    score: Score = field(default_factory=Score)
    _per_delivery: dict[str, int] = field(default_factory=dict)
    _unused: Counter[str] = field(default_factory=Counter)
    _open_id: str = ""
    _open: PartRequested = field(default_factory=PartRequested)

    def logged(self, event: Event) -> None:
        match event.WhichOneof("kind"):
            case "unit_started":
                sourcing = event.unit_started.sourcing
                self._per_delivery = {part: sourcing[part].parts_per_delivery for part in sourcing}
            case "part_requested":
                self._open_id, self._open = event.id, event.part_requested
            case "move_ended" if event.move_ended.request_id == self._open_id:
                if event.move_ended.outcome == moves.OUTCOME_DELIVERED:
                    self._count_delivery(self._open)
                self._open = PartRequested()
            case "step_completed":
                self._count_step(event.step_completed)
            case "unit_finished":
                self.score.units += 1

    def _count_delivery(self, asked: PartRequested) -> None:
        parts = Counter({asked.part: self._per_delivery.get(asked.part, 1)})
        if asked.purpose == PURPOSE_RETURN:
            self.score.returned += 1
            self._unused -= parts
        else:
            self.score.fetched += 1
            self._unused += parts

    def _count_step(self, step: StepCompleted) -> None:
        used = Counter({each.part: each.count for each in step.parts if each.part in self._per_delivery})
        if used:
            lacking = (used - self._unused).keys()
            self.score.steps += 1
            self.score.in_tray += not lacking
            self.score.foreseen += lacking <= ({self._open.part} if self._open.purpose != PURPOSE_RETURN else set())
            self._unused -= used
