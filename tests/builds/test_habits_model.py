"""Learning from recorded builds of a toy whose cabin cannot go on before its seat."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kitter.builds.files import Build, Recorded, Row, read_builds
from kitter.builds.fitting import _exercises, _surprise
from kitter.builds.habits import Weights
from kitter.builds.model import HabitsModel
from kitter.builds.seeding import seed_habits
from kitter.builds.training import train
from kitter.errors import BadInput
from kitter.recipes.wire import to_message
from kitter.v1.events_pb2 import UnitStarted
from support.commands import kitter_json
from support.paper_bench import recipe_of
from support.toy_builds import HEADER, WAYS, answers_for, history, rows

PARTS = st.lists(st.sampled_from("abcd"), unique=True, max_size=2).map(tuple)
ROWS = st.builds(lambda parts, removal: Row(" ".join(parts), parts, removal), PARTS, st.booleans())
BUILDS = st.builds(
    Build, st.just(""), st.sampled_from("pq"), st.just(""), st.lists(ROWS, min_size=1, max_size=4).map(tuple)
)


def predict(model, folder, *builds):
    text = "".join(rows(name, operator, *steps, labelled=False) for name, operator, *steps in builds)
    return answers_for(model, folder, text + rows("finished", "ann", "seat"))


def test_it_forecasts_each_build_on_its_own_and_names_its_mistakes(model, tmp_path):
    builds = [("Early", "cy", "cabin"), ("Fixed", "cy", "cabin", "-cabin"), ("Idle", "cy", "seat", "-seat")]
    answers = predict(model, tmp_path, *builds, ("On", "bob", "seat", "cabin", "roof"), ("Start", "ann", "Wheel"))
    assert {name: answer["mistake"] and answer["mistake"]["kind"] for name, answer in answers.items()} == {
        "Early": "out_of_order",
        "Fixed": None,
        "Idle": "needless_removal",
        "On": None,
        "Start": None,
    }
    assert answers["Early"]["mistake"]["rule"] == "cabin on frame comes after seat on frame"
    assert answers["On"]["next_parts"] == [{"part": "Wheel", "probability": 1}]
    assert answers["Start"]["next_parts"][0]["part"] == "seat"
    assert predict(model, tmp_path, builds[1])["Fixed"] == answers["Fixed"]


def test_a_slip_is_not_learned_as_a_habit(tmp_path):
    text = "".join(rows(n, "ann", "Wheel", "cabin!", "seat", "cabin") for n in range(5))
    (tmp_path / "builds.csv").write_text(HEADER + text)
    train(Recorded(read_builds(tmp_path / "builds.csv"), {}, {}), tmp_path / "model")
    asked = Build("", "truck", "ann", (Row("wheel on frame", ("wheel", "frame")),))
    assert HabitsModel(tmp_path / "model").judge(asked).next_parts[0][0] == "seat"


def test_a_new_product_is_forecast_from_similar_ones(model, tmp_path):
    (tmp_path / "open.csv").write_text(HEADER + rows("x", "cy", "seat", product="van", labelled=False))
    (build,) = read_builds(tmp_path / "open.csv")
    with_kit = HabitsModel(model, {"van": ["door", "frame", "roof", "cabin", "seat"]}).judge(build).next_parts
    assert (with_kit[0][0], {part for part, _ in with_kit}) == ("cabin", {"door", "roof", "cabin"})
    assert HabitsModel(model).judge(build).next_parts[0][0] == "cabin"


def test_a_cell_begins_with_the_models_builds_and_weights(model):
    recipe = recipe_of(*((f"fit-{part}", {part: 1}, []) for part in ("roof", "cabin", "seat", "wheel")))
    started = UnitStarted(recipe=to_message(recipe.model_copy(update={"product": "Truck"})))
    seed_habits(started, model, str.upper)
    ways = {(build.operator, *build.steps) for build in started.habits}
    assert ways == {(who.upper(), *(f"fit-{part.lower()}" for part in way)) for who, way in WAYS.items()}
    assert started.habit_weights == HabitsModel(model).card.weights


def test_without_labels_it_flags_what_nobody_did_and_erasing_leaves_no_trace(tmp_path):
    text = "".join(rows(f"{who}{n}", who, *way, labelled=False) for who, way in WAYS.items() for n in range(3))
    (tmp_path / "builds.csv").write_text(HEADER + text)
    train(Recorded(read_builds(tmp_path / "builds.csv"), {}, {}), model := tmp_path / "model")
    answers = predict(model, tmp_path, ("early", "cy", "cabin"), ("fine", "cy", "seat"))
    assert answers["early"]["last_is_mistake"] >= 0.5 > answers["fine"]["last_is_mistake"]
    assert kitter_json("habits", "erase", "BOB", "--model", model)["models"] == {str(model): 3}
    assert b"bob" not in b"".join(file.read_bytes() for file in model.iterdir())
    (model / "builds.json").write_text("[]")
    with pytest.raises(BadInput, match="damaged"):
        HabitsModel(model)


def test_the_gradient_is_that_of_the_loss(tmp_path):
    (tmp_path / "builds.csv").write_text(history(8))
    kit = ["frame", "wheel", "seat", "cabin", "roof"]
    exercise, flat = next(_exercises(read_builds(tmp_path / "builds.csv"), {"truck": kit})), Weights.named({}).flat()
    slopes = [
        (_surprise(exercise, Weights.from_flat(flat + d))[0] - _surprise(exercise, Weights.from_flat(flat - d))[0])
        / 0.02
        for d in np.eye(len(flat), dtype=np.float32) / 100
    ]
    assert _surprise(exercise, Weights.from_flat(flat))[1].flat() == pytest.approx(slopes, abs=2e-3)


@settings(max_examples=12)
@given(st.lists(BUILDS, min_size=1, max_size=3), BUILDS)
def test_any_few_builds_train_and_any_other_is_answered(tmp_path_factory, builds, asked):
    train(Recorded(builds, {}, {}), folder := tmp_path_factory.mktemp("few"))
    verdict = HabitsModel(folder).judge(asked)
    assert {part for part, _ in verdict.next_parts}.isdisjoint(part for row in asked.rows for part in row.parts)
    assert sum(share for _, share in verdict.next_parts) == pytest.approx(min(len(verdict.next_parts), 1), abs=1e-4)
    assert 0 <= verdict.last_is_mistake <= 1
