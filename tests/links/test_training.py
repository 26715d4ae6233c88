"""What a training run promises: the same model from a seed, a stop in time, resumption, and small graphs."""

import numpy as np
import pytest
import torch

from kitter.errors import BadInput
from kitter.links.card import AnswerScale
from kitter.links.datasets import Dataset
from kitter.links.predictor import Predictor, Query
from kitter.links.training import calibration, trainer
from kitter.links.training.train import train
from kitter.links.training.trainer import Run, Task, fit


@pytest.mark.parametrize("method", ["auto", "argat-mi-kan"])
def test_a_resumed_run_gives_the_very_model_of_an_unbroken_one(plant, model_of, tmp_path, method):
    dataset, lines = Dataset.read(plant), []
    early = train(dataset, tmp_path, method=method, steps=30)
    resumed = train(dataset, tmp_path, method=method, steps=80, resume=True, report=lines.append)
    assert "embedding: resuming at step 30" in lines
    assert early.version != resumed.version
    assert resumed == Predictor.load(model_of(method)).card


def test_another_run_is_not_resumed(plant, model_of, tmp_path):
    with pytest.raises(BadInput, match="no run to resume"):
        train(Dataset.read(plant), tmp_path, resume=True)
    with pytest.raises(BadInput, match="other data, types, method or seed"):
        train(Dataset.read(plant), model_of("auto"), seed=1, resume=True)


def test_another_kind_of_model_is_not_overwritten(plant, tmp_path):
    (tmp_path / "card.json").write_text('{"format": 1, "kind": "parts"}')
    with pytest.raises(BadInput, match="not the card of a link model"):
        train(Dataset.read(plant), tmp_path, steps=1)


def climb(validate, on_step=lambda: None):
    """A task whose one weight rises for ever."""
    network = torch.nn.Linear(1, 1, bias=False)
    torch.nn.init.zeros_(network.weight)

    def loss(step, generator):
        on_step()
        return -network.weight.sum()

    return Task("climb", network, torch.optim.SGD(network.parameters(), 1), loss, validate, first_check=16)


def test_the_trainer_stops_at_its_deadline(monkeypatch):
    seconds = []
    monkeypatch.setattr(trainer.time, "monotonic", lambda: len(seconds))
    _, steps = fit(climb(lambda net: net.weight.item(), lambda: seconds.append(1)), Run(0, 50.5, None, None, print))
    assert steps == 51


def test_the_trainer_keeps_the_best_weights_and_gives_up_after_them():
    best, steps = fit(climb(lambda net: -abs(net.weight.item() - 40)), Run(0, np.inf, None, None, print))
    assert best.weight.item() == pytest.approx(40, abs=8)
    assert steps < 200


def test_a_graph_of_30_facts_without_validation_facts_trains_and_keeps_them_all(facts_of, tmp_path):
    facts = facts_of("pump")[:30]
    train(Dataset(facts), tmp_path, steps=20)
    predictor = Predictor.load(tmp_path)
    assert [judgment.probability for judgment in predictor.judge(facts)] == [1] * 30
    assert predictor.rank([Query("pump/step7", "picks", None)])[0]


def test_a_run_whose_time_is_over_at_once_still_leaves_a_model(plant, tmp_path):
    assert train(Dataset.read(plant), tmp_path, minutes=1e-6).steps == {"paths": 1, "embedding": 1}
    assert Predictor.load(tmp_path).rank([Query("product0", "has_part", None)])[0]


@pytest.mark.parametrize(
    ("facts", "message"),
    [([("a", "r", "b")], "at least 10 facts"), ([("a", f"r{n}", "b") for n in range(20)], "is a column misplaced")],
)
def test_too_little_to_learn_from_is_refused(tmp_path, facts, message):
    with pytest.raises(BadInput, match=message):
        train(Dataset(facts), tmp_path)


def test_calibration_tames_scores_that_are_too_sure():
    generator = np.random.default_rng(0)

    def ask(rows):
        logits = 2.5 * generator.standard_normal((len(rows), 10))
        answers = (logits + generator.gumbel(size=logits.shape)).argmax(axis=1)
        return calibration.Asked((4 * logits).astype(np.float32), answers, np.arange(10) == answers[:, None])

    scale, threshold, _ = calibration.fit_answers(ask, iter([range(1000)] * 4))
    scores, answers, _ = ask(range(8000))
    right = scores.argmax(axis=1) == answers
    raw, fitted = (each.probabilities(each.shares(scores).max(axis=1)) for each in (AnswerScale(), scale))
    assert right[raw >= 0.9].mean() < 0.8
    assert right[fitted >= 0.9].mean() > 0.9
    assert right[fitted >= threshold].mean() == pytest.approx(0.9, abs=0.03)
