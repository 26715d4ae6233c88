"""Random recipes, built in random orders by an operator who follows the screen."""

from collections import Counter

from hypothesis import given, settings
from hypothesis import strategies as st

from kitter.progress import State, apply
from kitter.progress.view import progress_of
from kitter.recordings.replay import replay
from kitter.v1.events_pb2 import PURPOSE_RETURN
from support.paper_bench import PaperBench, recipe_of

CUPS = {"nut": 4}


@st.composite
def recipes(draw):
    steps = []
    for index in range(draw(st.integers(1, 8))):
        parts = draw(st.dictionaries(st.sampled_from(["a", "b", "c", "own", "nut"]), st.integers(1, 5), max_size=3))
        after = draw(st.sets(st.sampled_from([step[0] for step in steps]))) if steps else ()
        evidence = draw(st.sampled_from(["fixture", "touch", None] if parts else [None]))
        steps.append((f"s{index}", parts, sorted(after), evidence))
    return recipe_of(*steps, by_operator={"own"})


def build(recipe, choose):
    bench = PaperBench().start(recipe, cups=CUPS)
    at_hand = Counter()
    while unit := bench.state.unit:
        step = choose(unit.allowed_steps())
        done_before = len(unit.completed)
        for part, count in unit.robot_parts(step).items():
            while at_hand[part] < count:
                if part not in bench.tray.values():  # Asking says that none is at hand, so put those aside.
                    at_hand -= Counter({each: at_hand[each] for each in unit.robot_parts(step)})
                    bench.say(bring=step)
                    break
                bench.take(part)
                at_hand[part] += CUPS.get(part, 1)
        for part, count in unit.robot_parts(step).items():
            while at_hand[part] < count:
                bench.take(part)
                at_hand[part] += CUPS.get(part, 1)
        at_hand -= Counter(unit.robot_parts(step))
        bench.install(**unit.parts[step])
        if len(unit.completed) == done_before:
            bench.say(done=step)
        assert len(unit.completed) == done_before + 1
        assert unit.parts[unit.current_step] == unit.parts[step]
    return bench


@settings(max_examples=300)
@given(recipes(), st.randoms(use_true_random=False))
def test_every_unit_is_finished_with_the_right_parts_and_replays_alike(recipe, random):
    bench = build(recipe, random.choice)
    (unit,) = bench.events("unit_finished")
    assert (
        sum((Counter({p.part: p.count for p in step.parts}) for step in unit.steps), Counter()) == recipe.parts_used()
    )
    assert replay(bench.log).differences == []


@given(recipes())
def test_built_in_the_expected_order_no_more_is_fetched_than_the_unit_needs(recipe):
    bench = build(recipe, lambda allowed: allowed[0])
    fetched = Counter()
    for request in bench.events("part_requested"):
        fetched[request.part] += -1 if request.purpose == PURPOSE_RETURN else 1
    asked = bool([acted for acted in bench.events("operator_acted") if acted.bring])
    needed = {part: -(-count // CUPS.get(part, 1)) for part, count in recipe.parts_used().items() if part != "own"}
    assert +fetched == needed or (asked and fetched >= Counter(needed))


@given(recipes(), st.randoms(use_true_random=False))
def test_the_log_from_the_units_start_gives_the_same_state_as_the_whole_log(recipe, random):
    log = build(recipe, random.choice).log
    start = next(index for index, event in enumerate(log) if event.HasField("unit_started"))
    end = random.randint(start + 1, len(log))
    whole, short = State(), State()
    for index, event in enumerate(log[:end]):
        for state in (whole, short) if index >= start else (whole,):
            apply(state, event)
    assert progress_of(short, settled=True) == progress_of(whole, settled=True)
