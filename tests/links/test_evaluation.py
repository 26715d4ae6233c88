"""The evaluator, on scores whose ranks can be worked out on paper."""

import shutil
from dataclasses import replace

import numpy as np
import pytest

from kitter.links.datasets import read_facts
from kitter.links.evaluation import evaluate
from kitter.links.graph import Graph
from kitter.links.metrics import false_twins, mean_ranks
from kitter.links.predictor import Predictor
from kitter.links.scorers import Scores


class ByEntity:
    """Scores an entity the same in every query."""

    def __init__(self, score):
        self.score = score

    def tails(self, graph, heads, relations):
        return Scores(np.tile(self.score(np.arange(graph.entity_count, dtype=np.float32)), (len(heads), 1)), None)

    def relations(self, graph, heads, tails):
        return np.zeros((len(heads), graph.relation_count), np.float32)


@pytest.fixture
def scoring(model_of):
    predictor = Predictor.load(model_of("auto"), types=False)
    return lambda score: replace(predictor, ranker=replace(predictor.ranker, scorer=ByEntity(score)))


def test_a_model_that_scores_all_alike_is_at_chance(scoring, plant):
    predictor = scoring(np.zeros_like)
    figures = evaluate(predictor, plant)
    assert figures["mrr"] == pytest.approx(2 / len(predictor.vocabulary.entities), rel=0.05)
    assert figures["hits_10"] == 0
    assert evaluate(predictor, plant, "relation")["mrr"] == pytest.approx(1 / 2.5)


def test_a_score_that_is_not_a_number_ranks_last():
    scores, rivals = np.array([[np.nan, 1, 2], [3, np.nan, 2]], np.float32), np.array([[False, True, True]] * 2)
    assert mean_ranks(scores, np.array([0, 0]), rivals).tolist() == [3, 2]


def test_training_validation_and_other_test_facts_are_all_filtered(scoring, tmp_path, write):
    write(tmp_path / "train.tsv", [("s", "picks", "a")])
    write(tmp_path / "valid.tsv", [("s", "picks", "b")])
    write(tmp_path / "test.tsv", [("s", "picks", "c"), ("s", "picks", "d")])
    # The order is s, a, b, c, d: as a tail only s is ahead, and s is first as a head. The model's entities are absent.
    assert evaluate(scoring(np.negative), tmp_path) == {"mrr": 0.75, "hits_1": 0.5, "hits_3": 1, "hits_10": 1}


def test_a_test_fact_of_an_unknown_relation_counts_as_missed(model_of, plant, tmp_path, write):
    folder, predictor, warnings = shutil.copytree(plant, tmp_path / "plant"), Predictor.load(model_of("auto")), []
    test = read_facts(plant / "test.tsv")
    write(folder / "test.tsv", [*test, *((head, "drops", tail) for head, _, tail in test)])
    assert evaluate(predictor, folder, warn=warnings.append)["mrr"] == pytest.approx(
        evaluate(predictor, plant)["mrr"] / 2
    )
    assert "20 test facts have a relation that the model does not know" in warnings[0]


def test_judgment_uses_the_given_negatives(model_of, plant, tmp_path):
    folder = shutil.copytree(plant, tmp_path / "plant")
    assert evaluate(Predictor.load(model_of("auto")), folder, "judgment")["f1"] > 0.9
    shutil.copy(folder / "test.tsv", folder / "test_negatives.tsv")
    assert evaluate(Predictor.load(model_of("auto")), folder, "judgment")["precision"] == 0.5


def test_false_twins_are_false_and_keep_their_roles():
    facts = np.array([(head, 0, 10 + head % 5) for head in range(10)] + [(20, 1, 21)])
    truth = Graph(facts, 22, 2)
    twins = false_twins(facts, truth, np.random.default_rng(0))
    assert len(twins) == 10
    assert not truth.holds(twins).any()
    assert all(head < 10 <= tail < 15 for head, _, tail in twins)
