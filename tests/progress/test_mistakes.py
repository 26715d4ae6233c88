import pytest

from kitter.builds.rules import kind_name
from kitter.errors import BadInput, Refused
from kitter.v1.recipe_pb2 import EVIDENCE_VALUE
from support.paper_bench import PaperBench, recipe_of

RECIPE = recipe_of(
    ("base", {"base": 1}, []),
    ("shaft", {"shaft": 1}, ["base"]),
    ("lid", {"lid": 1}, ["shaft"]),
    ("grease", {}, ["lid"], None),
    ("nuts", {"nut": 2}, ["grease"]),
)
TORQUE = recipe_of(
    ("nuts", {}, [], None), nuts={"limits": {"torque": {"min": 38, "max": 42, "unit": "Nm", "count": 2}}}
)


def built(*parts):
    bench = PaperBench().start(RECIPE, doubt_s=2)
    for part in parts:
        bench.take(part)
        bench.install(**{part: 1})
    return bench


def found(bench):
    return [(kind_name(each.kind), each.rule) for each in bench.events("mistake_found")]


@pytest.mark.parametrize(
    ("done", "change", "mistake"),
    [
        (["base"], {"lid": 1}, ("out_of_order", "lid comes after shaft")),
        (["base"], {"spring": 1}, ("wrong_part", "no open step uses spring")),
        (["base"], {"base": 1}, ("wrong_part", "no open step uses base")),
        (["base", "shaft", "lid"], {"nut": 1}, ("skipped_step", "grease is needed before nuts")),
        (["base", "shaft"], {"shaft": -1}, ("needless_removal", "the parts of shaft stay in once it is done")),
        (["base", "shaft"], {"base": -1, "shaft": -1}, ("skipped_step", "lid is needed for every unit")),
    ],
)
def test_a_mistake_is_named_once_with_its_rule_and_shown_until_it_is_put_right(done, change, mistake):
    bench = built(*done)
    bench.install(**change)
    bench.wait(1)
    assert found(bench) == []
    bench.wait(6)
    bench.look()
    assert (found(bench), len(bench.progress.mistakes), bench.done) == ([mistake], 1, done)
    bench.install(**{part: -count for part, count in change.items()})
    assert list(bench.progress.mistakes) == []
    bench.say(scrap="enough")
    assert [each.rule for each in bench.events("unit_finished")[0].mistakes] == [mistake[1]]


def test_taking_off_what_was_undone_is_no_mistake():
    bench = built("base", "shaft")
    bench.say(undo="shaft")
    bench.install(shaft=-1)
    bench.wait(10)
    assert (bench.done, found(bench)) == (["base"], [])


def test_the_operators_word_wins_over_the_recipe_if_they_mean_it_and_is_recorded():
    bench = built("base")
    with pytest.raises(Refused, match="shaft is needed for every unit"):
        bench.say(skip="shaft")
    bench.say(done="lid", anyway=True)
    bench.say(skip="shaft", anyway=True)
    assert [kind for kind, _ in found(bench)] == ["out_of_order", "skipped_step"]
    assert "shaft" not in bench.tray.values()


def test_a_step_with_limits_needs_its_count_of_good_values_and_keeps_the_bad_ones():
    bench = PaperBench().start(TORQUE)
    with pytest.raises(Refused, match="needs torque from 38 to 42 Nm"):
        bench.say(done="nuts")
    bench.measure(38, unit="N·m")
    bench.measure(42.1)
    assert (bench.done, len(bench.progress.mistakes)) == ([], 1)
    bench.measure(42, quantity="Torque")
    (unit,) = bench.events("unit_finished")
    assert (unit.steps[0].evidence, [each.value for each in unit.steps[0].values]) == (EVIDENCE_VALUE, [38, 42.1, 42])
    assert [each.value.value for each in unit.mistakes] == [42.1]


@pytest.mark.parametrize(
    ("reading", "error", "words"),
    [
        ({"value": 40, "unit": "lbf ft"}, BadInput, "in 'Nm', not in 'lbf ft'"),
        ({"value": float("nan")}, BadInput, "must be a number"),
        ({"value": 40, "quantity": "gap"}, Refused, "no open step waits for a value of 'gap'"),
    ],
)
def test_a_value_that_fits_no_limit_is_refused(reading, error, words):
    with pytest.raises(error, match=words):
        PaperBench().start(TORQUE).measure(**reading)
