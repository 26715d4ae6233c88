import random

from hypothesis import given, settings
from hypothesis import strategies as st

from kitter.builds.drafting import draft_recipe
from kitter.builds.files import Build, Row
from kitter.recipes.check import find_problems
from kitter.recipes.file import read_recipe
from support.commands import kitter

AFTER = {"Base": [], "Left, then 007": ["Base"], "Right": ["Base"], "Lid": ["Left, then 007", "Right"], "Box": ["Lid"]}


def test_precedence_survives_a_slip_a_removal_and_a_rare_step(tmp_path):
    orders = [["Base", *random.Random(n).sample(list(AFTER)[1:3], 2), "Lid", "Box"] for n in range(40)]
    orders += [["Base", "Right", "Lid", "Left, then 007", "Box"], ["Lid", "-Lid", *AFTER, "Sticker"]]
    lines = [
        f'{n},Toy,{"remove" if "-" in step else "install"},"{step.strip("-")}"\n'
        for n, order in enumerate(orders)
        for step in order
    ]
    (builds := tmp_path / "builds.csv").write_text("build,product,action,step\n" + "".join(lines))
    kitter("recipe", "learn", builds, "--product", "Toy", "--out", out := tmp_path / "toy.yaml")
    steps = {step.id: step for step in read_recipe(out).steps}
    assert {s.text: sorted(steps[each].text for each in s.after) for s in steps.values() if not s.optional} == AFTER
    assert [step.text for step in steps.values() if step.optional] == ["Sticker"]
    out.write_text("mine")
    assert "--overwrite" in kitter("recipe", "learn", builds, "--out", out, code=2).stderr
    assert "did you mean 'toy'" in kitter("recipe", "learn", builds, "--product", "tox", "--out", out, code=2).stderr


@settings(max_examples=8)
@given(st.lists(st.lists(st.sampled_from(["a b", "b c", "c", "d a"]), min_size=1, max_size=6), min_size=1, max_size=4))
def test_any_builds_give_a_recipe_with_no_error(orders):
    builds = [Build("", "toy", "", tuple(Row(step, tuple(step.split())) for step in order)) for order in orders]
    recipe = draft_recipe("toy", builds, {})
    assert find_problems(recipe) == []
    assert {step.text for step in recipe.steps} == {step for order in orders for step in order}
