import random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kitter.tasks.cases import Case, KnownCase
from kitter.tasks.choice.methods import prepare
from kitter.tasks.samples.drinks import drinks
from kitter.tasks.samples.puzzles import KINDS, puzzle


def case(thing, goal, verbs=None, initial="start", **properties):
    fields = {
        "task": f"{goal}/{thing}",
        "object": thing,
        "initial": [initial],
        "goal": [goal],
        "properties": properties,
    }
    if verbs is None:
        return Case(**fields)
    return KnownCase(**fields, actions=[{"verb": verb, "object": thing} for verb in verbs.split()])


def answers(known, new, method="evidence"):
    return prepare(method, known, new).answer(new)


def verbs(answer):
    return " ".join(step.verb for step in answer.actions)


@pytest.mark.parametrize("kind", KINDS)
def test_three_templates_a_skill_show_which_property_decides(kind):
    right, named = [], []
    for seed in range(5):
        known, new, deciding = puzzle(seed, kind)
        for answer, task in zip(answers(known, new), new, strict=True):
            right.append(answer.actions == task.actions)
            named.append(answer.decided_by[0] == deciding)
    assert np.mean(right) >= 0.917
    assert np.mean(named) >= 0.9


def test_two_properties_may_decide_in_different_skills():
    known, new = drinks(9)
    found = answers(known, new)
    assert [answer.actions for answer in found] == [task.actions for task in new]
    deciders = {task.group: answer.decided_by[0] for task, answer in zip(new, found, strict=True)}
    assert (deciders["pour"], deciders["stir"]) == ("packing", "form")


@settings(max_examples=5)
@given(st.integers(0, 1000))
def test_an_answer_depends_neither_on_the_order_of_the_known_nor_on_the_other_questions(seed):
    known, new, _ = puzzle(seed, "confounded")
    shuffled = random.Random(seed).sample(known, len(known))
    assert [each.actions for each in answers(known, new)[:3]] == [each.actions for each in answers(shuffled, new[:3])]


OPENING = {"can": "pull", "bag": "cut", "jar": "twist", "box": "tear"}


def packed(goal, core, *packings):
    return [case(f"{goal} {each}", goal, f"{OPENING[each]} {core}", packing=each) for each in packings]


def test_an_action_that_the_skill_lacks_is_borrowed_from_the_others():
    known = [
        *packed("poured", "lift tilt", "can", "bag", "jar"),
        *packed("stirred", "dip circle", "can", "bag", "box"),
        *packed("tasted", "sip", "can", "jar", "box"),
    ]
    (answer,) = answers(known, [case("cocoa", "poured", packing=" Box")])
    assert (verbs(answer), [step.verb for step in answer.added]) == ("tear lift tilt", ["tear"])
    assert {step.object for step in answer.actions} == {"cocoa"}


def test_a_value_that_no_template_has_is_unsure_and_an_unknown_goal_is_refused():
    known = [*packed("poured", "tilt", "can", "bag", "jar"), *packed("stirred", "circle", "can", "bag", "jar")]
    new = [case("a", "poured", packing="can"), case("b", "poured", packing="tube"), case("c", "welded", packing="can")]
    seen, unseen, unrelated = answers(known, new)
    assert seen.sure
    assert unseen.source
    assert unseen.confidence < 0.25
    assert (unrelated.actions, unrelated.source, unrelated.confidence) == ((), None, 0)


def test_without_properties_the_words_of_the_states_decide():
    known = [
        case("onion", "chopped", "peel chop", initial="whole"),
        case("stove", "on", "switch", initial="off"),
        case("cheese", "small", "grate", initial="block"),
    ]
    new = [case("leek", "finely chopped", initial="whole"), case("carrot", "grated", initial="whole")]
    assert list(map(verbs, answers(known, new))) == ["peel chop", "grate"]


def test_the_shortest_path_takes_the_template_of_the_skill_that_shares_most():
    known = [
        case("a", "poured", "one", colour="red", maker="x", form="dust"),
        case("b", "poured", "two", colour="red", maker="y", form="ice"),
        case("c", "stirred", "three", colour="red", maker="y", form="dust"),
    ]
    (answer,) = answers(known, [case("d", "poured", colour="blue", maker="y", form="mud")], "shortest-path")
    assert (verbs(answer), answer.source, answer.decided_by) == ("two", "poured/b", ("maker",))


@pytest.mark.parametrize("method", ["distmult", "transe", "hgcn-transe"])
def test_the_embeddings_find_the_template_whose_object_is_alike(method):
    known = [*packed("poured", "tilt", "can", "bag", "jar"), *packed("stirred", "circle", "can", "bag", "jar")]
    new = [case(f"new {each}", "stirred", packing=each) for each in ("jar", "can", "bag")]
    assert list(map(verbs, answers(known, new, method))) == ["twist circle", "pull circle", "cut circle"]


def test_the_served_gcn_embeds_a_task_as_the_trained_one_does(monkeypatch):
    from kitter.tasks.choice import training
    from kitter.tasks.choice.case_graph import case_facts, task_entities
    from kitter.tasks.choice.gcn import Gcn

    known, _ = drinks(0)
    trained, freeze = [], training._FrozenGcn
    monkeypatch.setattr(training, "_FrozenGcn", lambda gcn: trained.append(gcn) or freeze(gcn))
    _, files = training.train_gcn(known, steps=20)
    names = training.Vocabulary([], ()).with_entities_of(case_facts(known))
    tasks = np.array([names.entity(task) for task in task_entities(len(known))])
    expected = trained[0](tasks, trained[0].graph.facts[:0]).entities.detach().numpy()
    assert Gcn(files).embed(known) == pytest.approx(expected, abs=1e-4)


def test_goals_that_are_worded_for_each_object_leave_the_skills_to_the_groups():
    known, new, _ = puzzle(1, "confounded")
    known, new = ([KnownCase(**dict(c, goal=[f"{c.goal[0]} {c.object[:4]}"])) for c in each] for each in (known, new))
    assert [answer.actions for answer in answers(known, new)] == [task.actions for task in new]


VALUES = st.one_of(
    st.none(), st.booleans(), st.floats(), st.sampled_from(["a", "B", "7"]), st.lists(st.integers(), max_size=2)
)
CASES = st.builds(
    lambda thing, goal, said, properties: case(thing, goal, said, **properties),
    st.sampled_from(["x", "y", "z", "("]),
    st.sampled_from(["up", "down", "-"]),
    st.sampled_from(["a", "a b", "b a", "a a"]),
    st.dictionaries(st.sampled_from(["p", "q"]), VALUES),
)


@pytest.mark.filterwarnings("error")
@settings(max_examples=40)
@given(st.lists(CASES, min_size=1, max_size=30), CASES, st.sampled_from(["evidence", "shortest-path"]))
def test_any_known_tasks_give_an_answer_with_a_confidence(known, new, method):
    (answer,) = answers(known, [new], method)
    assert 0 <= answer.confidence <= 1
    assert answer.source or new.goal not in [each.goal for each in known]
