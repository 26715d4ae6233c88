"""Asking a stored model by name."""

import hashlib
import json
import random
import shutil
import subprocess
import sys
from dataclasses import replace

import numpy as np
import onnx
import pytest

from kitter.errors import BadInput, NotFound
from kitter.example import EXAMPLE_FOLDER, unseen_variants, withhold_picks
from kitter.links.datasets import read_facts
from kitter.links.predictor import Predictor, Query
from kitter.recipes.gaps import gap_question, predictions_from

EXAMPLE_MODEL = EXAMPLE_FOLDER / "models" / "links"


@pytest.fixture(scope="module")
def auto(model_of):
    return Predictor.load(model_of("auto"))


def test_it_answers_for_steps_that_training_never_saw_with_a_chain_of_facts(auto, facts_of, plant):
    facts = facts_of("pump")
    wanted = [fact for fact in facts if fact[1] == "picks"][:3]
    given = [fact for fact in facts if fact not in wanted]
    rankings = auto.given(given).rank([Query(step, "picks", None) for step, _, _ in wanted])
    for (step, _, part), (best, *others) in zip(wanted, rankings, strict=True):
        assert best.name == part
        assert best.probability >= auto.card.threshold > others[0].probability
        assert set(best.because) <= {*given, *read_facts(plant / "train.tsv")}
        assert step in best.because[0]
        assert part in best.because[-1]
    with pytest.raises(NotFound):
        auto.rank([Query("pump/step0", "picks", None)])


def test_a_name_that_only_an_ignored_fact_has_is_no_answer(auto, facts_of):
    given = auto.given([*facts_of("pump"), ("pump", "painted_in", "blue")])
    (ranking,) = given.rank([Query("pump/step0", "picks", None)], top=100)
    assert "blue" not in [each.name for each in ranking]


def test_new_entities_have_a_calibration_of_their_own(auto, facts_of, plant):
    *facts, new = facts_of("pump")
    old = read_facts(plant / "test.tsv")[0]

    def probabilities(card):
        predictor = replace(auto, card=card).given(facts)
        ranked = predictor.rank([Query(head, relation, None) for head, relation, _ in (old, new)], top=1)
        return np.array(
            [[best.probability for (best,) in ranked], [each.probability for each in predictor.judge([old, new])]]
        )

    own, shared = probabilities(auto.card), probabilities(auto.card.model_copy(update={"unseen_calibration": None}))
    assert (own != shared).tolist() == [[False, True], [False, True]]


def test_it_abstains_where_the_facts_leave_two_answers(auto):
    (ranking,) = auto.given([("pump/step0", "step_kind", "kind0")]).rank([Query("pump/step0", "picks", None)])
    assert {candidate.name for candidate in ranking[:2]} == {"part0S", "part0L"}
    assert ranking[1].probability > 0.1


def test_known_facts_and_wrong_types_are_left_out(auto, facts_of):
    (ranking,) = auto.rank([Query("product0", "has_part", None)], top=1000)
    bill = {tail for _, relation, tail in facts_of("product0") if relation == "has_part"}
    assert {candidate.name for candidate in ranking} == {f"part{k}{size}" for k in range(8) for size in "SL"} - bill


def test_candidates_share_a_probability_of_one(auto, plant):
    step = read_facts(plant / "test.tsv")[0][0]
    (ranking,) = auto.rank([Query(step, "picks", None, ["part1S", "part2L", "part1S", "kind0"])])
    assert {candidate.name for candidate in ranking} == {"part1S", "part2L"}
    assert sum(candidate.probability for candidate in ranking) == pytest.approx(1)


def test_a_mixed_batch_is_answered_in_order_and_as_its_queries_are_alone(auto, plant):
    head, relation, tail = read_facts(plant / "test.tsv")[0]
    queries = [Query(head, None, tail), Query(head, relation, None), Query(None, relation, tail)]
    together = auto.rank(queries, top=1)
    assert [ranking[0].name for ranking in together[:2]] == [relation, tail]
    for query, (best,) in zip(queries, together, strict=True):
        assert auto.rank([query], top=1)[0][0].probability == pytest.approx(best.probability, abs=1e-4)


def test_it_judges_new_known_false_and_ill_typed_facts(auto, plant):
    step, _, part = true = read_facts(plant / "test.tsv")[0]
    known, other = read_facts(plant / "train.tsv")[0], f"part{(int(part[4]) + 1) % 8}S"
    judgments = auto.judge([true, known, (step, "picks", other), (part, "picks", step)])
    assert [judgment.holds for judgment in judgments] == [True, True, False, False]
    assert (judgments[1].probability, judgments[1].because, judgments[3].probability) == (1, [known], 0)


def test_an_unknown_name_gets_the_nearest_as_a_hint(auto):
    with pytest.raises(NotFound, match=r"unknown relation 'pick' \(did you mean 'picks'"):
        auto.rank([Query("product0", "pick", None)])


def test_an_embedding_refuses_an_entity_that_it_never_saw(model_of, facts_of):
    with pytest.raises(BadInput, match="transe cannot answer for 'pump', which training never saw"):
        Predictor.load(model_of("transe")).given(facts_of("pump")).rank([Query("pump", "has_part", None)])


def test_a_moved_model_answers_exactly_as_before_in_a_process_without_torch(auto, model_of, tmp_path):
    moved = shutil.copytree(model_of("auto"), tmp_path / "moved", ignore=shutil.ignore_patterns("checkpoints"))
    script = (
        "import sys; from kitter.links.predictor import Predictor, Query;"
        "print(Predictor.load(sys.argv[1]).rank([Query(None, 'picks', 'part3L')]), 'torch' in sys.modules)"
    )
    output = subprocess.check_output([sys.executable, "-c", script, moved], text=True)
    assert output == f"{auto.rank([Query(None, 'picks', 'part3L')])} False\n"


@pytest.mark.parametrize(
    ("name", "spoil", "message"),
    [
        ("paths.onnx", lambda data: data[:-1], "paths.onnx: damaged"),
        ("card.json", lambda data: data.replace(b'"format": 1', b'"format": 2'), "kitter reads: format"),
        ("card.json", lambda data: data.replace(b'"graph.npz"', b'"../graph.npz"'), "card.json: not the card"),
        ("card.json", lambda data: data[:20], "card.json: not the card"),
    ],
)
def test_a_spoilt_model_is_refused(tmp_path, name, spoil, message):
    path = shutil.copytree(EXAMPLE_MODEL, tmp_path / "model") / name
    path.write_bytes(spoil(path.read_bytes()))
    with pytest.raises(BadInput, match=message):
        Predictor.load(path.parent)


def test_weights_outside_the_checksums_are_refused(tmp_path, monkeypatch):
    model = shutil.copytree(EXAMPLE_MODEL, tmp_path / "model")
    monkeypatch.chdir(model)
    onnx.save(onnx.load("paths.onnx"), "paths.onnx", save_as_external_data=True, location="weights.bin")
    card = json.loads((model / "card.json").read_text())
    card["files"]["paths.onnx"] = hashlib.sha256((model / "paths.onnx").read_bytes()).hexdigest()
    (model / "card.json").write_text(json.dumps(card))
    with pytest.raises(BadInput, match="does not run"):
        Predictor.load(model)


def test_the_example_model_fills_the_gaps_of_unseen_variants():
    predictor, chance, right = Predictor.load(EXAMPLE_MODEL), random.Random(1), []
    for complete in unseen_variants(seed=1, count=20):
        parts = {step.id: step.parts for step in complete.steps}
        recipe = withhold_picks(complete, chance.sample(sorted(parts), round(0.3 * len(parts))))
        assert recipe.product not in predictor.vocabulary.entity_ids
        for each in predictions_from(recipe, predictor.answer(gap_question(recipe))):
            right.append(parts[each.step] == {each.suggestion.part: each.suggestion.count})
    assert len(right) > 60
    assert np.mean(right) >= 0.9
    assert sum(path.stat().st_size for path in EXAMPLE_MODEL.iterdir()) < 1_500_000
