import pytest

from kitter.errors import BadInput, Refused
from kitter.v1 import events_pb2 as pb
from kitter.v1.recipe_pb2 import EVIDENCE_FIXTURE, EVIDENCE_TOUCH, EVIDENCE_TRAY
from support.paper_bench import PaperBench, recipe_of

CHAIN = recipe_of(("base", {"base": 1}, []), ("nuts", {"nut": 4}, ["base"]), ("lid", {"lid": 1}, ["nuts"]))


def test_a_step_completes_only_when_all_its_parts_are_on_the_fixture():
    bench = PaperBench().start(CHAIN)
    bench.install(base=1, nut=3)
    assert bench.done == ["base"]
    bench.install(nut=1)
    assert bench.done == ["base", "nuts"]
    bench.install(lid=1)
    (unit,) = bench.events("unit_finished")
    assert [(each.step, each.evidence) for each in unit.steps] == [
        (s, EVIDENCE_FIXTURE) for s in ("base", "nuts", "lid")
    ]


def test_a_hidden_fixture_defers_and_a_missed_detection_undoes_nothing():
    bench = PaperBench().start(CHAIN)
    bench.hidden = {"fixture"}
    bench.install(base=1)
    assert bench.done == []
    bench.hidden = set()
    bench.look()
    bench.install(base=-1)
    assert bench.done == ["base"]


def test_by_default_a_step_completes_when_its_parts_leave_the_tray():
    bench = PaperBench().start(recipe_of(("both", {"a": 1, "b": 1}, [], None), ("wipe", {}, ["both"], None)))
    bench.take("a")
    assert bench.done == []
    bench.take("b")
    assert bench.done == ["both"]
    bench.say(done="wipe")
    assert [each.evidence for each in bench.events("step_completed")] == [EVIDENCE_TRAY, EVIDENCE_TOUCH]


def test_what_is_left_in_a_cup_completes_no_step_by_itself():
    recipe = recipe_of(("left", {"nut": 4}, [], "tray"), ("right", {"nut": 4}, ["left"], "tray"))
    bench = PaperBench().start(recipe, cups={"nut": 8})
    bench.take("nut")
    assert bench.done == ["left"]
    assert len(bench.events("part_requested")) == 1


def test_evidence_that_could_be_half_of_another_step_waits_for_a_touch():
    bench = PaperBench().start(recipe_of(("four", {"nut": 4}, []), ("six", {"nut": 6}, []), ("lid", {"lid": 1}, [])))
    bench.install(nut=4)
    assert bench.done == []
    bench.install(nut=2)
    assert bench.done == ["six"]


def test_an_undone_step_stays_undone_until_its_parts_have_gone_and_come_back():
    bench = PaperBench().start(CHAIN)
    bench.install(base=1)
    bench.say(undo="base")
    bench.look()
    assert bench.done == []
    bench.install(base=-1)
    bench.install(base=1)
    assert bench.done == ["base"]


@pytest.mark.parametrize(
    ("action", "error", "words"),
    [
        ({"done": "base"}, Refused, "already complete"),
        ({"done": "lid"}, Refused, "lid comes after nuts"),
        ({"bring": "nutz"}, BadInput, "did you mean 'nuts'"),
        ({"undo": "nuts"}, Refused, "not complete"),
        ({"picks": pb.Picks(step="lid")}, Refused, "already gives"),
        ({"scrap": " "}, BadInput, "reason"),
        ({}, BadInput, "no action"),
    ],
)
def test_a_word_that_does_not_fit_the_unit_is_refused(action, error, words):
    bench = PaperBench().start(CHAIN)
    bench.say(done="base")
    with pytest.raises(error, match=words):
        bench.say(**action)
