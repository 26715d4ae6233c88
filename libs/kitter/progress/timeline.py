"""Note who did what when, for the unit's record. No decision reads it."""

from collections.abc import Iterator
from heapq import merge
from itertools import islice
from typing import NamedTuple

from kitter.progress.bench import Bench
from kitter.progress.evidence import is_at_hand
from kitter.progress.stages import MOST_ENTRIES, Stages
from kitter.progress.unit import Unit
from kitter.recipes.model import USUAL_STEP_S
from kitter.v1 import events_pb2 as events
from kitter.v1 import moves_pb2 as moves
from kitter.v1 import timeline_pb2 as pb
from kitter.v1.recipe_pb2 import EVIDENCE_TRAY


class Deed(NamedTuple):
    """A step that was completed or undone, with the time since the deed before."""

    step: str
    undone: bool
    start_s: float
    end_s: float


class _Span(NamedTuple):
    start_s: float
    end_s: float
    activity: pb.Activity.ValueType
    step: str = ""
    part: str = ""
    failed: bool = False


class Stopwatch:
    """It hears of each event before the unit and the bench do."""

    def __init__(self, start: events.Event, unit: Unit, bench: Bench) -> None:
        self.deeds: list[Deed] = []
        self._start, self._unit, self._bench = start, unit, bench
        self._clock_s, self._now_s = start.time_s, 0.0
        self._breaks: list[_Span] = []
        """When the operator waited or paused."""
        self._robot: list[_Span] = []
        self._stages = Stages(unit, bench)
        self._arrived_s: dict[str, float] = {}
        self._free_s = self._paused_s = self._robot_since_s = 0.0

    def note(self, event: events.Event, kind: str) -> None:
        self._read_clock(event.time_s)
        self._stages.note(event, kind, self._now_s)
        match kind:
            case "part_requested":
                self._end_robot_span()
            case "move_ended":
                self._end_move(event.move_ended)
            case "robot_held" | "robot_resumed" if not self._bench.request_id:
                self._end_robot_span()
            case "step_completed" if event.step_completed.step in self._unit.course.open:
                self._complete(event.step_completed)
            case "operator_acted":
                self._hear(event.operator_acted)

    def note_taking(self, slot: str, part: str, clock_s: float) -> None:
        """Only now is it known which part the operator wanted, and so whether they had to wait."""
        self._read_clock(clock_s)
        unit, arrived_s = self._unit, self._arrived_s.pop(slot, 0.0)
        self._stages.note_taking()
        if arrived_s > self._free_s and not unit.paused and (steps := unit.allowed_users([part])):
            had_work = any(is_at_hand(unit, step) for step in unit.allowed_users(unit.hands.fresh))
            if not had_work:
                step = unit.course.in_written_order(steps)[0]
                self._breaks.append(_Span(self._free_s, arrived_s, pb.ACTIVITY_WAITING, step, part))
        self._free_s = max(self._free_s, self._now_s)

    def timeline(self) -> pb.Timeline:
        pause = [_Span(self._paused_s, self._now_s, pb.ACTIVITY_PAUSED)] if self._unit.paused else []
        breaks, robot = self._breaks + pause, self._robot + self._open_robot_span()
        return pb.Timeline(
            started_at=self._start.wall_time,
            cycle_s=self._now_s,
            waiting_s=_seconds(breaks, pb.ACTIVITY_WAITING),
            paused_s=_seconds(breaks, pb.ACTIVITY_PAUSED),
            robot_busy_s=_seconds(robot, pb.ACTIVITY_FETCHING, pb.ACTIVITY_RETURNING),
            robot_held_s=_seconds(robot, pb.ACTIVITY_HELD),
            operator=_messages(merge(self._work_between(breaks), breaks)),
            robot=_messages(iter(robot)),
            failures=self._stages.failures,
            stages=self._stages.counts(),
        )

    def _read_clock(self, clock_s: float) -> None:
        """A clock that has restarted goes back. The time that the machine was down then counts for nothing."""
        self._now_s += max(clock_s - self._clock_s, 0)
        self._clock_s = clock_s

    def _open_robot_span(self) -> list[_Span]:
        request, times = self._bench.request, (self._robot_since_s, self._now_s)
        if self._bench.request_id:
            activity = pb.ACTIVITY_RETURNING if request.purpose == events.PURPOSE_RETURN else pb.ACTIVITY_FETCHING
            return [_Span(*times, activity, request.reason.next_step, request.part)]
        return [] if self._bench.epoch else [_Span(*times, pb.ACTIVITY_HELD)]

    def _end_robot_span(self) -> None:
        self._robot += self._open_robot_span()
        self._robot_since_s = self._now_s

    def _end_move(self, ended: moves.MoveEnded) -> None:
        self._end_robot_span()
        if ended.outcome == moves.OUTCOME_DELIVERED:
            self._arrived_s[self._bench.request.target] = self._now_s
        else:
            self._robot[-1] = self._robot[-1]._replace(failed=True)

    def _complete(self, completed: events.StepCompleted) -> None:
        self._add_deed(completed.step, undone=False)
        if completed.evidence == EVIDENCE_TRAY:  # It completes as its parts are taken, and the work is yet to come.
            self._free_s += self._unit.steps[completed.step].seconds or USUAL_STEP_S

    def _hear(self, acted: events.OperatorActed) -> None:
        unit = self._unit
        match acted.WhichOneof("action"):
            case "paused" if acted.paused and not unit.paused:
                self._paused_s = self._now_s
            case "paused" if unit.paused and not acted.paused:
                self._breaks.append(_Span(self._paused_s, self._now_s, pb.ACTIVITY_PAUSED))
                self._free_s = self._now_s
            case "undo" if acted.undo in unit.completed:
                for step in unit.complete_since(acted.undo):
                    self._add_deed(step, undone=True)
            case "bring":
                self._free_s = min(self._free_s, self._now_s)

    def _add_deed(self, step: str, *, undone: bool) -> None:
        self.deeds.append(Deed(step, undone, self.deeds[-1].end_s if self.deeds else 0.0, self._now_s))
        self._free_s = self._now_s

    def _work_between(self, breaks: list[_Span]) -> Iterator[_Span]:
        since_s, later = 0.0, breaks[::-1]
        for step, end_s in (*((deed.step * (not deed.undone), deed.end_s) for deed in self.deeds), ("", self._now_s)):
            while later and later[-1].start_s < end_s:
                yield _Span(since_s, later[-1].start_s, pb.ACTIVITY_WORKING, step)
                since_s = later.pop().end_s
            if since_s < end_s:
                yield _Span(since_s, end_s, pb.ACTIVITY_WORKING, step)
                since_s = end_s


def _seconds(spans: list[_Span], *activities: pb.Activity.ValueType) -> float:
    return sum(span.end_s - span.start_s for span in spans if span.activity in activities)


def _messages(spans: Iterator[_Span]) -> list[pb.Span]:
    lasting = (span for span in spans if span.start_s < span.end_s)
    return [pb.Span(**span._asdict()) for span in islice(lasting, MOST_ENTRIES)]
