from kitter.example.variants import training_variants
from kitter.links.predictor import Predictor
from kitter.recipes.gaps import gap_question, predictions_from
from kitter.recipes.wire import to_message
from kitter.settings import Settings
from kitter.simulation.withheld import WithheldScore
from kitter.v1.events_pb2 import Prediction, UnitStarted
from kitter_cli.scenarios import trial_recipes
from support.paper_bench import recipe_of


def test_a_wrong_suggestion_and_an_abstention_are_misses_and_a_fact_counts_once():
    parts = {"a": {"x": 1}, "b": {"y": 1}, "c": {"z": 1}}
    built = recipe_of(*((step, uses, []) for step, uses in parts.items()))
    released = recipe_of(*((step, None, []) for step in parts), spare={"x": 1, "y": 1, "z": 1})
    near, far = recipe_of(("a", {"x": 1}, []), ("b", {"z": 1}, [])), recipe_of(("b", {"y": 1}, []), spare={"q": 1})
    predictions = [Prediction(step=step, suggestion={"part": "x", "count": 1}) for step in "ab"]
    score = WithheldScore([built], [far, far, near])
    for _ in range(2):
        score.unit_started(UnitStarted(recipe=to_message(released), predictions=[*predictions, Prediction(step="c")]))
    assert score.counts == {"trials": 3, "passed": 1, "abstained": 1, "commonest_part": 2, "nearest_variant": 1}


def test_the_examples_model_fills_nine_in_ten_of_the_trials_gaps():
    (built, releases), predictor = trial_recipes(0, 100, 0.3), Predictor.load(Settings().link_model)
    score = WithheldScore(built, training_variants())
    for recipe in releases:
        predictions = predictions_from(recipe, predictor.answer(question)) if (question := gap_question(recipe)) else []
        score.unit_started(UnitStarted(recipe=to_message(recipe), predictions=predictions))
    assert score.counts["passed"] >= 0.9 * score.counts["trials"] > 30
