"""A cell whose recipe allows the cabin before the seat, with a model that has seen how that ends."""

import zlib

import numpy as np
import pytest

from kitter.builds import seeding
from kitter.builds.forest import Forest
from kitter.builds.model import HabitsModel
from kitter.progress.hunches import step_judge
from kitter.progress.names import Names
from kitter.progress.phrases import explain_hunch
from kitter.recipes.wire import to_message
from kitter.recordings.replay import replay
from kitter.v1.events_pb2 import OperatorActed, UnitStarted
from kitter.v1.graph_pb2 import ReleaseRecipeRequest
from kitter.v1.state_pb2 import ActRequest, StartUnitRequest
from support.paper_bench import PaperBench, recipe_of
from support.services import running, show
from support.toy_builds import answers_for

PARTS = ("wheel", "seat", "cabin", "roof", "flag")


def truck(**options):
    texts = {f"fit_{part}": {"text": f"Fit the {part}"} for part in PARTS}
    recipe = recipe_of(*((f"fit_{part}", {part: 1}, []) for part in PARTS), **options, **texts)
    return recipe.model_copy(update={"product": "truck"})


def judge_for(recipe, model):
    seeding.seed_habits(started := UnitStarted(recipe=to_message(recipe)), model, str)
    return started.judge if started.HasField("judge") else None


def beginnings(log):
    """Each beginning of the logged unit as a build of its own, written as a person with a stopwatch would."""
    deeds, text, since_s = [], "", 0
    (zero_s,) = [event.time_s for event in log if event.HasField("unit_started")]
    for event in log:
        if part := (event.step_completed.step or event.operator_acted.undo).removeprefix("fit_"):
            action = "remove" if event.operator_acted.undo else "install"
            deeds.append(
                f"truck,,{since_s},{(since_s := event.time_s - zero_s)},{action},{part} on frame,{part};frame,"
            )
            text += "".join(f"{len(deeds)},{deed}\n" for deed in deeds)
    return text


async def test_a_running_cell_gives_the_score_of_habits_predict(model, own_home, tmp_path, monkeypatch):
    monkeypatch.setenv("KITTER_HABITS_MODEL", str(model))
    async with running(own_home, "state", "graph") as runtime:
        await runtime.client.graph.ReleaseRecipe(ReleaseRecipeRequest(recipe=to_message(truck(by_operator=PARTS))))
        await show(runtime)
        await runtime.client.state.StartUnit(StartUnitRequest(product="truck", serial="T1"))
        shown = []
        for word in ({"done": "fit_wheel"}, {"done": "fit_cabin"}, {"undo": "fit_cabin"}, {"done": "fit_seat"}):
            acted = OperatorActed(serial="T1", **word)
            shown.append((await runtime.client.state.Act(ActRequest(acted=acted))).progress)
        log = [event async for event in runtime.log.history()]
    assert [progress.HasField("hunch") for progress in shown] == [False, True, False, False]
    assert shown[1].hunch.score == pytest.approx(answers_for(model, tmp_path, beginnings(log))["2"]["last_is_mistake"])
    what = explain_hunch(shown[1].hunch, Names.of(shown[1])).what
    times = sum(row.outcome == "mistake" and not row.removal for each in HabitsModel(model).builds for row in each.rows)
    assert what == (
        f"“Fit the cabin” usually comes after “Fit the seat”. Done first, it was a mistake {times} of {times} times."
    )
    assert not shown[1].mistakes
    assert replay(log).differences == []


def test_every_score_is_the_same_and_no_decision_changes(model, tmp_path):
    def build(judge):
        bench, scores = PaperBench().start(truck(), judge=judge), {}
        for number, step in enumerate(("cabin", "-cabin", "seat", "roof", "-seat", "seat", "cabin", "wheel"), 1):
            bench.wait(3 * number)
            bench.say(**{"undo" if "-" in step else "done": f"fit_{step.strip('-')}"})
            if judge and "-" not in step:
                scores[str(number)] = step_judge(bench.state.unit).hunch(tuple(bench.state.stopwatch.deeds)).score
        return bench, scores

    (bench, scores), (without, _) = build(judge_for(truck(), model)), build(None)
    offline = answers_for(model, tmp_path, beginnings(bench.log))
    assert scores == pytest.approx({number: offline[number]["last_is_mistake"] for number in scores})
    assert min(scores.values()) < 0.5 < max(scores.values())
    for each in (bench, without):
        each.say(done="fit_flag")  # No recorded build has it.
    assert bench.log[3:] == without.log[3:]
    assert bench.log[-1].HasField("unit_finished")


def test_a_judge_travels_without_names_and_only_where_it_knows_the_product_and_fits(model, monkeypatch):
    judge = judge_for(truck(), model)
    assert b'"ann"' not in zlib.decompress(judge.recorded)
    forest, _ = HabitsModel(model).forests["install"]
    features = np.random.default_rng(0).normal(size=(50, forest.feature.max() + 1)).astype(np.float32)
    assert (Forest.from_levels(judge.features, judge.values).scores(features) == forest.scores(features)).all()

    assert judge_for(truck().model_copy(update={"product": "van"}), model) is None
    monkeypatch.setattr(seeding, "JUDGE_BYTES", judge.ByteSize() - 1)
    assert judge_for(truck(), model) is None
