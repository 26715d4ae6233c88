from itertools import pairwise

import pytest

from kitter.v1 import moves_pb2 as moves
from kitter.v1 import timeline_pb2 as pb
from kitter.v1.events_pb2 import Picks, Prediction
from kitter.v1.recipe_pb2 import PartCount
from support.paper_bench import PaperBench, recipe_of

STEPS = (("first", {"a": 1}, []), ("second", {"b": 1}, ["first"]))


def spans(lane):
    named = ((pb.Activity.Name(each.activity).removeprefix("ACTIVITY_").lower(), each) for each in lane)
    return [(name, each.part or each.step, s) for name, each in named if (s := round(each.end_s - each.start_s))]


def timeline_of(bench):
    return bench.events("unit_finished")[-1].timeline


def test_it_shows_who_waited_for_what():
    bench = PaperBench(instant_robot=False).start(recipe_of(*STEPS))
    bench.wait(8)
    bench.deliver()
    bench.take("a")
    bench.wait(5)
    bench.publish(robot_held=moves.RobotHeld())
    bench.end(moves.OUTCOME_FAILED, fault=moves.FAULT_PART_DROPPED, detail="It fell.")
    bench.wait(5)
    bench.install(a=1)
    bench.wait(20)
    bench.publish(robot_resumed=moves.RobotResumed(epoch="2"))
    bench.wait(7)
    bench.deliver()
    bench.take("b")
    bench.say(paused=True)
    bench.wait(60)
    bench.say(paused=False)
    bench.wait(4)
    bench.install(b=1)

    timeline = timeline_of(bench)
    assert spans(timeline.operator) == [
        *(("waiting", "a", 8), ("working", "first", 10), ("waiting", "b", 27)),
        *(("paused", "", 60), ("working", "second", 4)),
    ]
    assert spans(timeline.robot) == [("fetching", "a", 8), ("fetching", "b", 5), ("held", "", 25), ("fetching", "b", 7)]
    assert all(a.end_s == b.start_s for a, b in pairwise(timeline.operator))
    sums = timeline.cycle_s, timeline.waiting_s, timeline.paused_s, timeline.robot_busy_s, timeline.robot_held_s
    assert sums == pytest.approx((109, 35, 60, 20, 25), abs=0.3)
    assert [(each.detail, bench.log[each.position - 1].WhichOneof("kind")) for each in timeline.failures] == [
        ("b: It fell.", "move_ended")
    ]
    assert [(each.trials, each.failures) for each in timeline.stages] == [(2, 0), (2, 0), (3, 1), (2, 0)]


@pytest.mark.parametrize("evidence", ["fixture", "tray"])
def test_nobody_waits_who_has_work_in_hand(evidence):
    recipe = recipe_of(("first", {"a": 1}, [], evidence), ("second", {"b": 1}, []), first={"seconds": 15})
    bench = PaperBench(instant_robot=False).start(recipe)
    bench.deliver()
    bench.take("a")
    bench.wait(10)
    bench.deliver()
    bench.take("b")
    bench.install(a=1, b=1)
    assert timeline_of(bench).waiting_s < 0.1


def test_each_failure_has_its_stage_and_a_restarted_clock_takes_no_time_back():
    suggestion = Prediction(step="gap", suggestion=PartCount(part="seal", count=1))
    recipe = recipe_of(*STEPS, ("gap", None, ["second"]), spare={"gear": 1, "seal": 1})
    bench = PaperBench().start(recipe, predictions=[suggestion])
    bench.wait(30)
    bench.say(picks=Picks(step="gap", parts=[PartCount(part="gear", count=1)]))
    bench.now_s = 1.0
    bench.say(reject="slot-2")
    bench.say(done="first")
    bench.say(skip="second", anyway=True)
    bench.say(scrap="bent")
    timeline = timeline_of(bench)
    assert [
        (pb.FailureStage.Name(each.stage).removeprefix("FAILURE_STAGE_"), each.detail) for each in timeline.failures
    ] == [
        ("PREDICTION", "seal was not the part"),
        ("DELIVERY", "b was rejected"),
        ("RECOGNITION", "“first” needed a touch"),
        ("ASSEMBLY", "Skipped step: “second” is needed for every unit."),
        ("ASSEMBLY", "Scrapped: bent"),
    ]
    assert timeline.cycle_s == pytest.approx(30, abs=0.5)
