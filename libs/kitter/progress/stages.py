"""Count how each link of the chain fares in a unit: recognition, prediction, delivery and assembly."""

from collections import Counter

from kitter.progress.bench import Bench
from kitter.progress.names import Names
from kitter.progress.phrases import explain_mistake
from kitter.progress.unit import Unit
from kitter.v1 import moves_pb2 as moves
from kitter.v1 import timeline_pb2 as pb
from kitter.v1.events_pb2 import Event, OperatorActed
from kitter.v1.recipe_pb2 import EVIDENCE_FIXTURE, EVIDENCE_TRAY

MOST_ENTRIES = 2_000
"""Of each list of a timeline, since the record has to fit one message of the log."""
_MOST_LETTERS = 120
_STAGES = _RECOGNITION, _PREDICTION, _DELIVERY, _ASSEMBLY = pb.FailureStage.values()[1:]
_BY_CAMERA = (EVIDENCE_FIXTURE, EVIDENCE_TRAY)
_FAILED = (moves.OUTCOME_FAILED, moves.OUTCOME_UNKNOWN)
_MEANT = (moves.FAULT_CANCELLED, moves.FAULT_REFILLING, moves.FAULT_STOPPED, moves.FAULT_NOT_FETCHED)

_Failure = tuple[pb.FailureStage.ValueType, str]


class Stages:
    """It hears of each event before the unit and the bench do."""

    def __init__(self, unit: Unit, bench: Bench) -> None:
        self.failures: list[pb.StageFailure] = []
        self._unit, self._bench = unit, bench
        self._trials, self._failed = Counter[int](), Counter[int]()

    def note(self, event: Event, kind: str, at_s: float) -> None:
        if failure := self._judge(event, kind):
            stage, detail = failure
            self._failed[stage] += 1
            if len(self.failures) < MOST_ENTRIES:
                detail = detail if len(detail) <= _MOST_LETTERS else f"{detail[: _MOST_LETTERS - 1]}…"
                self.failures.append(pb.StageFailure(stage=stage, at_s=at_s, detail=detail, position=event.position))

    def note_taking(self) -> None:
        self._trials[_PREDICTION] += 1

    def counts(self) -> list[pb.StageCount]:
        trials = self._trials | self._failed
        return [pb.StageCount(stage=stage, trials=trials[stage], failures=self._failed[stage]) for stage in _STAGES]

    @property
    def _names(self) -> Names:
        return Names.of(self._unit.started.recipe)

    def _judge(self, event: Event, kind: str) -> _Failure | None:
        match kind:
            case "step_completed" if (step := event.step_completed.step) in self._unit.course.open:
                self._trials[_RECOGNITION] += self._unit.evidence(step) in _BY_CAMERA
                self._trials[_ASSEMBLY] += 1
            case "move_ended" if (ended := event.move_ended).outcome != moves.OUTCOME_REFUSED:
                self._trials[_DELIVERY] += 1
                if ended.outcome in _FAILED and ended.fault not in _MEANT:
                    return _DELIVERY, f"{self._names.part(self._bench.request.part)}: {ended.detail}"
            case "mistake_found":
                return _ASSEMBLY, explain_mistake(event.mistake_found, self._names).what
            case "operator_acted":
                return self._judge_word(event.operator_acted)
        return None

    def _judge_word(self, acted: OperatorActed) -> _Failure | None:
        unit, bench = self._unit, self._bench
        match acted.WhichOneof("action"):
            case "done" if acted.done in unit.course.allowed and unit.evidence(acted.done) in _BY_CAMERA:
                return _RECOGNITION, f"{self._names.step(acted.done)} needed a touch"
            case "undo" if completed := unit.completed.get(acted.undo):
                stage = _RECOGNITION if completed.evidence in _BY_CAMERA else _ASSEMBLY
                return stage, f"{self._names.step(acted.undo)} was undone"
            case "picks" if acted.picks.step in unit.gaps and (suggested := unit.likely_parts(acted.picks.step)):
                self._trials[_PREDICTION] += 1
                if suggested.keys() != {each.part for each in acted.picks.parts}:
                    return _PREDICTION, f"{self._names.part(*suggested)} was not the part"
            case "bring" if acted.bring in unit.course.allowed:
                offered = {bench.request.part, *(contents.part for contents in bench.tray.values())}
                if (wanted := unit.robot_parts[acted.bring]) and offered.isdisjoint(wanted):
                    return _PREDICTION, f"{self._names.part(min(wanted))} was asked for"
            case "reject" if contents := bench.tray.get(acted.reject):
                return _DELIVERY, f"{self._names.part(contents.part)} was rejected"
            case "scrap":
                return _ASSEMBLY, f"Scrapped: {acted.scrap}"
        return None
