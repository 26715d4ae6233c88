import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kitter.example import EXAMPLE_FOLDER, gearbox, unseen_variants
from kitter.links.predictor import Predictor
from kitter.recipes.check import find_problems
from kitter.recipes.derive import derive
from kitter.recipes.findings import model_findings
from kitter.recipes.model import Part
from support.paper_bench import recipe_of

MODEL = Predictor.load(EXAMPLE_FOLDER / "models" / "links")


def changed(recipe, step, **fields):
    steps = tuple(each.model_copy(update=fields) if each.id == step else each for each in recipe.steps)
    return recipe.model_copy(update={"steps": steps})


def found(recipe):
    return [(each.kind, each.step, each.fact[2]) for each in model_findings(recipe, MODEL)]


def derived(bill, base=None):
    draft, predicted = derive(base or gearbox(), "new", bill, lambda recipe: model_findings(recipe, MODEL))
    assert all(problem.severity == "warning" for problem in find_problems(draft))
    return draft, [(each.step, each.part, each.count) for each in predicted]


def test_sound_recipes_and_unrelated_ones_are_left_alone():
    unrelated = recipe_of(("a", {"frame": 1}, []), ("b", {"nut": 4}, ["a"]), ("c", {"wheel": 2}, ["b"]))
    for recipe in (gearbox(), unrelated, *unseen_variants(seed=0, count=8)):
        assert found(recipe) == []


@pytest.mark.parametrize(
    ("step", "fields", "kind", "answer"),
    [
        ("fit-gear", {"parts": None}, "missing_part", "spur-gear"),
        ("fit-gasket", {"parts": {}}, "missing_part", "gasket"),
        ("fit-gasket", {"tools": ()}, "missing_tool", "tool:scraper"),
        ("fit-plug", {"operation": None}, "missing_operation", "operation:screw"),
        ("tighten-nuts", {"after": ("fit-cover",)}, "missing_precedence", "gearbox/tighten-nuts"),
        ("tighten-nuts", {"tools": ("soft mallet",)}, "implausible", "tool:torque wrench"),
        ("tighten-nuts", {"operation": "press"}, "implausible", "operation:tighten"),
        ("tighten-nuts", {"parts": {"washer": 8}}, "implausible", "nut"),
    ],
)
def test_each_fault_is_found_with_its_cure(step, fields, kind, answer):
    assert found(changed(gearbox(), step, **fields)) == [(kind, step, answer)]


def test_two_steps_the_wrong_way_round_are_implausible():
    recipe = changed(changed(gearbox(), "place-washers", after=("tighten-nuts",)), "tighten-nuts", after=("fit-cover",))
    assert found(recipe) == [("implausible", "place-washers", "gearbox/tighten-nuts")]


def test_a_step_under_another_id_is_known_by_its_part():
    assert found(changed(gearbox(), "fit-plug", id="12", tools=())) == [("missing_tool", "12", "tool:spanner")]


@settings(max_examples=15)
@given(st.integers(0, 1000))
def test_a_derived_variant_has_or_predicts_each_steps_true_parts(seed):
    (true,) = unseen_variants(seed, 1)
    bill = {
        part.name.lower().replace(" ", "-"): Part(name=part.name, quantity=part.quantity)
        for part in true.parts.values()
    }
    draft, predicted = derived(bill)
    parts = {step.id: step.parts for step in draft.steps if step.parts} | {s: {part: n} for s, part, n in predicted}
    assert parts == {step.id: step.parts for step in true.steps if step.id != "fit-oil-seal"}
    assert draft.parts["housing"] == gearbox().parts["housing"]


def test_another_thread_is_another_part_and_takes_the_old_ones_place():
    bill = gearbox().parts | {"nut": Part(name="Nut M12", quantity=6)}
    draft, predicted = derived(bill)
    assert "nut" not in draft.parts
    assert predicted == [("tighten-nuts", "nut-new", 6)]


def test_a_step_whose_part_is_gone_goes_and_the_order_around_it_stays():
    draft, predicted = derived({name: part for name, part in gearbox().parts.items() if name != "washer"})
    assert (predicted, draft.steps[9].id, draft.steps[9].after) == ([], "tighten-nuts", ("fit-cover",))
