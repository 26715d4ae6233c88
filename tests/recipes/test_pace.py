import pytest

from kitter.example import gearbox
from kitter.recipes.check import find_problems
from kitter.recipes.pace import pace_problems
from kitter.recipes.wire import from_message, to_message
from support.paper_bench import recipe_of


def chain(seconds):
    steps = [(f"s{n}", {f"p{n}": 1}, [f"s{n - 1}"] * bool(n)) for n in range(6)]
    return recipe_of(*steps, **{name: {"seconds": seconds} for name, *_ in steps})


def test_a_warning_comes_once_quick_steps_have_emptied_the_tray():
    assert [problem.keys for problem in pace_problems(chain(2), fetch_s=10)] == [
        ("steps", 3),
        ("steps", 4),
        ("steps", 5),
    ]
    assert "about 4 s in step 's3'" in next(pace_problems(chain(2), fetch_s=10)).message
    assert list(pace_problems(chain(10), fetch_s=10)) == list(pace_problems(gearbox())) == []


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"evidence": "value"}, "has no 'limits'"),
        ({"limits": {"gap": {"max": 1}}}, "its evidence is 'value'"),
        ({"hides": ["a"]}, "hides its own part"),
        ({"hides": ["b"]}, "hides an unknown part"),
    ],
)
def test_evidence_that_a_step_cannot_give_is_an_error(keys, words):
    (problem,) = find_problems(recipe_of(("a", {"a": 1}, []), a=keys))
    assert (words in problem.message, problem.severity) == (True, "error")


def test_limits_survive_the_wire_with_a_bound_of_zero():
    keys = {"limits": {"gap": {"min": 0, "count": 3}}, "optional": True, "hides": ["a"]}
    recipe = recipe_of(("a", {"a": 1}, [], None), a=keys)
    assert from_message(to_message(recipe)) == recipe
