"""Optional steps, undo, pause, a change of operator and rework."""

import pytest

from kitter.errors import Refused
from kitter.v1 import events_pb2 as pb
from support.paper_bench import PaperBench, recipe_of

STEPS = ("a", {"a": 1}, []), ("shim", {"shim": 1}, ["a"]), ("b", {"b": 1}, ["shim"]), ("tag", {"tag": 1}, ["b"])
CHAIN = recipe_of(*STEPS)
WITH_OPTIONS = recipe_of(*STEPS, shim={"optional": True}, tag={"optional": True})


def test_an_optional_step_is_passed_over_by_its_follower_and_its_part_goes_back():
    bench = PaperBench().start(WITH_OPTIONS)
    bench.say(done="a")
    assert bench.state.unit.course.allowed == {"shim", "b"}
    with pytest.raises(Refused, match="'b' is not complete"):
        bench.say(finish=True)
    bench.say(done="b")
    assert (list(bench.tray.values()), bench.progress.may_finish) == (["tag"], True)
    bench.say(finish=True)
    (unit,) = bench.events("unit_finished")
    assert (list(unit.skipped), list(unit.mistakes)) == (["shim", "tag"], [])


def test_undo_reopens_what_came_after_and_the_record_keeps_it():
    bench = PaperBench().start(WITH_OPTIONS)
    for step in "ab":
        bench.say(done=step)
    bench.say(undo="a")
    assert (bench.done, bench.state.unit.course.open) == ([], {"a", "shim", "b", "tag"})
    bench.say(scrap="cracked")
    assert [each.step for each in bench.events("unit_finished")[0].undone] == ["b", "a"]


def test_nothing_is_fetched_or_concluded_in_a_pause_and_nothing_is_lost():
    bench = PaperBench().start(CHAIN)
    bench.say(paused=True)
    bench.take("a")
    bench.install(a=1)
    assert (bench.done, len(bench.tray)) == ([], 2)
    bench.say(paused=False)
    assert (bench.done, len(bench.tray)) == (["a"], 3)


def test_a_new_operator_brings_their_own_habits_and_signs_their_own_steps():
    habits = [pb.PastBuild(operator=who, steps=list(order)) for who, order in [("x", "abcde"), ("y", "aedcb")] * 2]
    bench = PaperBench().start(recipe_of(*((name, {name: 1}, []) for name in "abcde")), habits=habits, operator="x")
    bench.say(done="a")
    assert bench.progress.steps[1].step.id == "b"
    bench.say(operator="y")
    assert bench.progress.steps[1].step.id == "e"
    bench.say(done="e")
    assert [each.operator for each in bench.events("step_completed")] == ["x", "y"]


def test_rework_waits_for_the_operator_and_records_only_what_it_changed():
    bench = PaperBench().start(CHAIN)
    for step in CHAIN.steps:
        bench.say(done=step.id)
    bench.start(CHAIN, rework=1, earlier=bench.events("unit_finished")[0].steps, on_fixture=["a", "shim", "b", "tag"])
    assert (len(bench.done), bench.tray) == (4, {})
    bench.say(undo="tag")
    bench.install(tag=-1)
    bench.say(bring="tag")
    bench.take("tag")
    bench.install(tag=1)
    bench.say(finish=True)
    unit = bench.events("unit_finished")[1]
    assert [[each.step for each in steps] for steps in (unit.steps, unit.undone, unit.mistakes)] == [
        ["tag"],
        ["tag"],
        [],
    ]
