"""The short fault run, and that each of its checks fails when its evidence is spoilt."""

import json
import pickle
import subprocess
import sys
from copy import deepcopy
from pathlib import Path

import pytest

from faults import tracing
from faults.verdict import judge
from kitter.recordings.file import RecordingWriter
from kitter.recordings.replay import replay

pytestmark = pytest.mark.whole_cell


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    """How soon the services are ready is the long run's to say. Here the limit only ends a hang."""
    folder = tmp_path_factory.mktemp("faults") / "run"
    command = [sys.executable, "-m", "faults", "--short", "--ready-within-s", "40", "--out", folder]
    done = subprocess.run(command, cwd=Path(__file__).parents[1], capture_output=True, text=True)
    assert done.stdout, done.stderr
    return folder, done, pickle.loads((folder / "evidence.pickle").read_bytes())


def test_units_are_built_through_a_fault_of_each_kind(run):
    _, done, _ = run
    result = json.loads(done.stdout)
    assert {promise: found for promise, found in result["breaches"].items() if found} == {}, done.stderr
    assert (done.returncode, result["faults"], len(result["breaches"])) == (0, 12, 11)
    assert (
        min(result["units"], result["during_a_move"], result["acknowledged_events"], result["acknowledged_facts"]) > 0
    )


def first(evidence, kind):
    return next(event for event in evidence.log if event.HasField(kind))


def lose(kind):
    return lambda evidence: evidence.log.remove(first(evidence, kind))


def repeat(kind):
    return lambda evidence: evidence.log.append(first(evidence, kind))


def decide_otherwise(evidence):
    first(evidence, "part_requested").part_requested.target = "slot-9"
    evidence.replay = {"differences": [vars(each) for each in replay(evidence.log).differences]}


@pytest.mark.parametrize(
    ("promise", "spoil"),
    [
        ("no acknowledged event is lost", lambda e: (lose("observed")(e), e.seen.clear())),
        ("no acknowledged event is lost", lambda e: (lose("observed")(e), e.acknowledged.clear())),
        ("no acknowledged event is lost", lambda e: e.lots.append("lot-that-never-landed")),
        ("no acknowledged event is lost", repeat("observed")),
        ("no acknowledged fact is lost", lambda e: e.stored_facts.remove(e.facts[0])),
        ("no acknowledged fact is lost", lambda e: e.stored_units[min(e.stored_units)].steps.pop()),
        ("no acknowledged fact is lost", lambda e: e.stored_moves.clear()),
        ("no move is repeated", repeat("move_started")),
        ("no move is repeated", lose("move_ended")),
        ("no move is repeated", lambda e: setattr(e.score, "repeated_deliveries", 1)),
        ("no delivery is wrong", lambda e: setattr(e.score, "wrong_deliveries", 1)),
        ("every unit is finished", lose("unit_finished")),
        ("every unit is finished", lambda e: setattr(e.score, "units_completed", e.units - 1)),
        ("each service is ready in time", lambda e: setattr(e, "ready_within_s", 1)),
        ("each service is ready in time", lambda e: e.crashes.update(state=1)),
        ("each malformed entry is kept, with one alarm", lose("alarm_raised")),
        ("each malformed entry is kept, with one alarm", repeat("alarm_raised")),
        ("the wall clock's steps reached the services", lambda e: [each.wall_time.Clear() for each in e.log]),
        ("the replay has no difference", decide_otherwise),
    ],
)
def test_each_check_can_fail(run, promise, spoil):
    spoil(evidence := deepcopy(run[2]))
    assert judge(evidence)[promise]


def test_a_mishap_is_not_traced_to_another_part_nor_without_its_pictures(run, tmp_path):
    _, _, evidence = run
    with (bare := tmp_path / "bare.mcap").open("wb") as file:
        writer = RecordingWriter(file)
        for event in evidence.log:
            writer.add_event(event)
        writer.finish()
    incidents, step = evidence.replay["incidents"], next(filter(None, (e.operator_acted.undo for e in evidence.log)))
    assert len(list(tracing.trace_dropped_part(bare, incidents, "cover"))) == 3
    anywhere = range(len(evidence.log))
    assert len(list(tracing.trace_wrong_detection(bare, incidents, tmp_path, "cover", step, anywhere))) == 4
