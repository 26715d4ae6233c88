"""What a camera gets wrong defers a step. It never skips or undoes one."""

import pytest

from kitter.progress import RULES
from kitter.progress.decide import waits_for_time
from kitter.v1 import events_pb2 as pb
from kitter.v1.moves_pb2 import RobotHeld
from support.paper_bench import PaperBench, recipe_of

CHAIN = recipe_of(("a", {"a": 1}, []), ("b", {"b": 1}, ["a"]), ("c", {"c": 1}, ["b"]))
HOUSED = recipe_of(("own", {"own": 1}, []), ("b", {"b": 1}, ["own"]), by_operator=["own"])


def test_a_part_that_left_the_tray_completes_its_step_as_soon_as_it_is_seen():
    bench = PaperBench().start(CHAIN, doubt_s=2)
    bench.take("a")
    bench.install(a=1)
    assert bench.done == ["a"]
    assert not waits_for_time(bench.state)


@pytest.mark.parametrize(("recipe", "part"), [(CHAIN, "a"), (HOUSED, "own")])
def test_a_sighting_that_nothing_bears_out_counts_only_once_it_has_lasted(recipe, part):
    bench = PaperBench().start(recipe, doubt_s=2)
    bench.install(**{part: 1})
    bench.wait(1)
    bench.install(**{part: -1})
    bench.wait(5)
    assert bench.done == []
    bench.install(**{part: 1})
    bench.wait(2)
    assert bench.done == [part]


def test_the_operators_own_part_is_borne_out_by_their_hand():
    bench = PaperBench().start(HOUSED, doubt_s=2)
    bench.hidden = {"fixture"}
    bench.install(own=1)
    bench.hidden = set()
    bench.look()
    assert bench.done == ["own"]


def test_a_part_missed_in_its_slot_for_a_moment_completes_nothing():
    bench = PaperBench().start(recipe_of(("a", {"a": 1}, [], "tray"), ("end", {}, ["a"])), doubt_s=2)
    bench.take("a")
    bench.tray["slot-1"] = "a"
    bench.look()
    bench.wait(5)
    assert bench.done == []
    bench.take("a")
    bench.wait(2)
    assert bench.done == ["a"]


def test_a_frame_from_before_the_unit_is_no_evidence():
    bench = PaperBench()
    bench.fixture.update(a=1)
    late = bench.observed()
    bench.start(CHAIN).publish(observed=late)
    assert bench.done == []


@pytest.mark.parametrize(("rules", "at_once"), [(1, ["a"]), (RULES, [])])
def test_an_event_that_lands_late_ends_no_doubt_and_a_restarted_clock_begins_it_anew(rules, at_once):
    bench = PaperBench().start(CHAIN, doubt_s=2, rules=rules)
    bench.install(a=1)
    bench.now_s -= 60
    bench.publish(robot_held=RobotHeld())
    assert bench.done == at_once
    bench.wait(0.5)
    assert bench.done == at_once
    bench.wait(2)
    assert bench.done == ["a"]


def test_frames_count_again_after_the_clock_has_restarted():
    bench = PaperBench().start(CHAIN)
    bench.now_s = 1
    bench.install(a=1)
    assert bench.done == ["a"]


@pytest.mark.parametrize("still_counted", [0, 1])
def test_a_covered_part_is_not_missed_and_another_of_its_kind_is_still_noticed(still_counted):
    steps = (
        ("seal", {"seal": 1}, []),
        ("lid", {"lid": 1}, ["seal"]),
        ("top", {"seal": 1}, ["lid"]),
        ("end", {}, ["top"]),
    )
    bench = PaperBench().start(recipe_of(*steps, lid={"hides": ["seal"]}))
    bench.install(seal=1)
    bench.install(lid=1, seal=still_counted - 1)
    assert bench.done == ["seal", "lid"]
    bench.install(seal=1)
    assert (bench.done, bench.events("mistake_found")) == (["seal", "lid", "top"], [])


def test_a_half_built_unit_waits_for_a_touch_on_what_state_proposes():
    steps = ("a", {"a": 1}, []), ("in", {"b": 1}, ["a"], "tray"), ("c", {"c": 1}, ["in"]), ("d", {"d": 1}, ["a"])
    bench = PaperBench().start(recipe_of(*steps), on_fixture="ac", half_built=True)
    assert (bench.done, bench.tray, list(bench.progress.proposed.ids)) == ([], {}, ["a", "in", "c"])
    assert bench.withheld == [(pb.WITHHOLD_CAUSE_HALF_BUILT, "")]
    bench.say(progress=bench.progress.proposed)
    assert (bench.done, list(bench.tray.values())) == (["a", "in", "c"], ["d"])
