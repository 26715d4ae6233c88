"""Judge a run by evidence that the services do not give about themselves."""

from collections import Counter
from dataclasses import dataclass
from itertools import pairwise

from kitter.v1.simulator_pb2 import GetScoreResponse


@dataclass
class Evidence:
    log: list
    """The events of the recording that was made at the end."""
    seen: list
    """The events as a follower got them during the run."""
    acknowledged: list
    """The position, kind and trace of each event that a publisher was told is stored."""
    lots: list
    facts: list
    stored_facts: list
    stored_units: dict
    """By serial."""
    stored_moves: set
    units: int
    """How many had begun by the last fault's end."""
    score: GetScoreResponse
    malformed: int
    clock_steps: int
    crashes: dict
    """By process, how often it ended without being killed."""
    slowest_s: dict
    """By fault, the service that was ready last, and when."""
    ready_within_s: float
    replay: dict


def judge(evidence):
    """By promise, each breach of it."""
    return {promise: list(check(evidence)) for promise, check in _CHECKS.items()}


def _bodies(evidence, kind):
    return [getattr(event, kind) for event in evidence.log if event.HasField(kind)]


def _events(evidence):
    logged = {event.position: event for event in evidence.log}
    for position, kind, trace in evidence.acknowledged:
        if position not in logged or (logged[position].WhichOneof("kind"), logged[position].trace) != (kind, trace):
            yield f"the {kind} that was acknowledged at {position} is not there"
    yield from (f"{event.position} has changed" for event in evidence.seen if logged.get(event.position) != event)
    lots = Counter(each.lot for each in _bodies(evidence, "refilled"))
    yield from (f"{lot} is logged {lots[lot]} times" for lot in evidence.lots if lots[lot] != 1)
    ids = Counter(event.id for event in evidence.log if event.id)
    yield from (f"the event {name} is logged {times} times" for name, times in ids.items() if times > 1)


def _facts(evidence):
    yield from (f"the fact about {note} is lost" for note in sorted(set(evidence.facts) - set(evidence.stored_facts)))
    for unit in _bodies(evidence, "unit_finished"):
        if evidence.stored_units.get(unit.serial) != unit:
            yield f"the graph's record of {unit.serial} is not the log's"
    begun = {each.request_id for each in _bodies(evidence, "move_started")}
    for ended in _bodies(evidence, "move_ended"):
        if ended.request_id in begun and ended.task.actions and ended.request_id not in evidence.stored_moves:
            yield f"the graph lacks the execution {ended.request_id}"


def _moves(evidence):
    if evidence.score.repeated_deliveries:
        yield f"the scorer saw {evidence.score.repeated_deliveries} repeated"
    requests = [event.id for event in evidence.log if event.HasField("part_requested")]
    starts, ends = (Counter(e.request_id for e in _bodies(evidence, kind)) for kind in ("move_started", "move_ended"))
    yield from (f"{name} began more often than it was asked for" for name in starts - Counter(requests))
    yield from (f"{name} has {ends[name]} outcomes" for name in requests[:-1] if ends[name] != 1)


def _deliveries(evidence):
    if evidence.score.wrong_deliveries:
        yield f"the scorer saw {evidence.score.wrong_deliveries} wrong"


def _units(evidence):
    if evidence.score.failure:
        yield evidence.score.failure
    if evidence.score.units_completed < evidence.units:
        yield f"the scorer saw {evidence.score.units_completed} of {evidence.units} whole"
    finished = {unit.serial: unit for unit in _bodies(evidence, "unit_finished") if not unit.scrap_reason}
    for started in _bodies(evidence, "unit_started")[: evidence.units]:
        steps = [each.step for each in finished[started.serial].steps] if started.serial in finished else []
        if sorted(steps) != sorted(step.id for step in started.recipe.steps):
            yield f"{started.serial} was not finished with each of its steps"


def _readiness(evidence):
    for fault, (service, seconds) in evidence.slowest_s.items():
        if seconds > evidence.ready_within_s:
            yield f"{service} took {seconds:.1f} s after {fault}"
    yield from (f"{name} ended {times} times by itself" for name, times in evidence.crashes.items() if times)


def _alarms(evidence):
    unreadable = [event.position for event in evidence.log if not event.WhichOneof("kind")]
    if len(unreadable) != evidence.malformed:
        yield f"{len(unreadable)} of {evidence.malformed} malformed entries are kept as such"
    if (alarmed := sorted(each.position for each in _bodies(evidence, "alarm_raised"))) != unreadable:
        yield f"the alarms are for {alarmed}, and the malformed entries at {unreadable}"


def _clock(evidence):
    """So that a fake clock that does nothing cannot pass."""
    stamped = [event for event in evidence.log if event.source == "state"]
    steps = sum(abs(b.wall_time.seconds - a.wall_time.seconds) > 1800 for a, b in pairwise(stamped))
    if steps != evidence.clock_steps:
        yield f"the log shows {steps} of {evidence.clock_steps} steps of the wall clock"


def _replay(evidence):
    for each in evidence.replay["differences"]:
        yield f"at {each['position']}: {each['recorded']} became {each['replayed']}"


_CHECKS = {
    "no acknowledged event is lost": _events,
    "no acknowledged fact is lost": _facts,
    "no move is repeated": _moves,
    "no delivery is wrong": _deliveries,
    "every unit is finished": _units,
    "each service is ready in time": _readiness,
    "each malformed entry is kept, with one alarm": _alarms,
    "the wall clock's steps reached the services": _clock,
    "the replay has no difference": _replay,
}
