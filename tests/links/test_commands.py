"""`kitter model`, as a user runs it."""

import json
import shutil

import pytest
from tests.support.commands import kitter, kitter_json

from kitter.links.datasets import read_facts
from kitter.links.predictor import Predictor


def predict(*arguments):
    return [json.loads(line) for line in kitter("model", "predict", *arguments, "--json").stdout.splitlines()]


def test_training_warns_of_a_leak_and_learns_nothing_from_test_facts(plant, model_of, tmp_path):
    folder = shutil.copytree(plant, tmp_path / "plant")
    shutil.copy(folder / "train.tsv", folder / "test.tsv")
    result = kitter("model", "train", folder, "--out", tmp_path / "model", "--steps", 80, "--json")
    assert "test facts are also training facts" in result.stderr
    assert json.loads(result.stdout)["version"] == Predictor.load(model_of("auto")).card.version
    assert kitter_json("model", "evaluate", tmp_path / "model", plant)["mrr"] > 0.9


def test_training_from_the_plants_graph(tmp_path):
    kitter("model", "train", "--from-graph", "--out", tmp_path / "model", "--method", "paths", "--steps", 10)
    predictor = Predictor.load(tmp_path / "model")
    known, ill_typed = predictor.judge([("gearbox", "has_part", "housing"), ("housing", "has_part", "gearbox")])
    assert (known.probability, ill_typed.probability) == (1, 0)


def test_predict_answers_each_line_in_order(model_of, facts_of, tmp_path, write):
    *facts, (step, _, part) = facts_of("pump")
    queries = write(tmp_path / "queries.tsv", [(step, "picks", "?"), (step, "picks", part), (step, "?", part)])
    arguments = model_of("auto"), queries, "--graph", write(tmp_path / "facts.tsv", facts), "--top", 2
    tails, judgment, relations = predict(*arguments)
    assert (len(tails["candidates"]), tails["candidates"][0]["name"], tails["sure"]) == (2, part, True)
    assert judgment["holds"] is True
    assert relations["candidates"][0]["name"] == "picks"
    assert f"{step} picks ?" in kitter("model", "predict", *arguments).stdout


def test_a_graph_that_shares_nothing_with_the_model_is_answered_from_itself(model_of, plant, tmp_path, write):
    facts = [(f"new {head}", relation, f"new {tail}") for head, relation, tail in read_facts(plant / "train.tsv")]
    step, _, part = read_facts(plant / "test.tsv")[0]
    queries = write(tmp_path / "queries.tsv", [(f"new {step}", "picks", "?")])
    (answer,) = predict(model_of("auto"), queries, "--graph", write(tmp_path / "facts.tsv", facts), "--top", 1000)
    assert answer["candidates"][0]["name"] == f"new {part}"
    assert all(candidate["name"].startswith("new ") for candidate in answer["candidates"])


@pytest.mark.parametrize(
    ("query", "message"),
    [
        (("prodcut1", "has_part", "?"), "queries.tsv:2: unknown entity 'prodcut1' (did you mean 'product1'"),
        (("?", "has_part", "?"), "queries.tsv:2: exactly one of head, relation and tail"),
    ],
)
def test_a_bad_query_is_named_before_anything_is_answered(model_of, tmp_path, write, query, message):
    queries = write(tmp_path / "queries.tsv", [("product0", "has_part", "?"), query])
    result = kitter("model", "predict", model_of("auto"), queries, code=2)
    assert message in result.stderr
    assert not result.stdout


def test_bad_arguments_are_named(plant, tmp_path):
    assert "train.tsv: No such file" in kitter("model", "train", tmp_path, "--out", tmp_path / "m", code=2).stderr
    assert "either a folder" in kitter("model", "train", "--out", tmp_path / "m", code=2).stderr
    assert "not a model's folder" in kitter("model", "evaluate", tmp_path, plant, code=2).stderr
