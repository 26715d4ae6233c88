"""Random recipes, met by random people, cameras and robots."""

from collections import Counter
from contextlib import suppress
from itertools import pairwise

from hypothesis import given, settings
from hypothesis import strategies as st

from kitter.errors import KitterError
from kitter.progress import State, apply, decide
from kitter.progress.view import progress_of
from kitter.recordings.replay import replay
from kitter.v1 import events_pb2 as pb
from kitter.v1 import moves_pb2 as moves
from support.paper_bench import SLOTS, PaperBench, recipe_of

CUPS = {"nut": 4}
PARTS = ["a", "b", "c", "own", "nut"]
randoms = st.randoms(use_true_random=True)


@st.composite
def recipes(draw, plain=False):
    steps, more = [], {}
    for index in range(draw(st.integers(1, 8))):
        parts = draw(st.dictionaries(st.sampled_from(PARTS), st.integers(1, 5), max_size=3))
        after = draw(st.sets(st.sampled_from([step[0] for step in steps]))) if steps else ()
        steps.append((f"s{index}", parts, sorted(after), draw(st.sampled_from(["fixture", "touch", None]))))
        oddities = [{"optional": True}, {"hides": ["a"]}, {"evidence": None, "limits": {"torque": {"min": 1}}}]
        more[f"s{index}"] = {} if plain else draw(st.sampled_from([{}, {}, *oddities]))
    return recipe_of(*steps, by_operator={"own"}, **more)


def begin(recipe, random, **fields):
    steps = [step.id for step in recipe.steps]
    habits = [pb.PastBuild(operator=random.choice("xy"), steps=random.sample(steps, len(steps))) for _ in range(3)]
    return PaperBench(**fields).start(recipe, cups=CUPS, habits=habits, operator="x", doubt_s=random.choice([0, 2]))


def allowed(bench):
    return sorted(bench.state.unit.course.allowed)


def build(bench, random):
    """As an operator who takes what each step needs from the tray, and otherwise follows the screen."""
    at_hand = Counter()
    while unit := bench.state.unit:
        step, done_before = random.choice(allowed(bench)), len(unit.completed)
        needed = Counter(unit.robot_parts[step])
        if any(part not in bench.tray.values() for part in needed - at_hand):
            at_hand -= Counter({part: at_hand[part] for part in needed})  # Asking says that none is at hand.
            bench.say(bring=step)
        while missing := needed - at_hand:
            if not (offered := [part for part in missing if part in bench.tray.values()]):
                bench.say(bring=step)
                at_hand -= Counter({part: at_hand[part] for part in needed})
                continue
            bench.take(offered[0])
            at_hand[offered[0]] += CUPS.get(offered[0], 1)
        at_hand -= needed
        bench.install(**unit.parts[step])
        bench.wait(3)
        if len(unit.completed) == done_before:
            bench.say(done=step)
        assert len(unit.completed) == done_before + 1
        assert unit.parts[unit.current_step] == unit.parts[step]


def meddle(bench, random):
    """One thing that a person, a camera, a tool or the robot might do, sensible or not."""
    step, part, slot = random.choice(list(bench.state.unit.steps)), random.choice(PARTS), random.choice(SLOTS)
    request = bench.state.bench.request

    def look(**changes):
        vars(bench).update(changes)
        bench.look()

    def end_move():
        is_return = request.purpose == pb.PURPOSE_RETURN
        can = bench.tray.get(request.source) == request.part if is_return else request.target not in bench.tray
        if request.part and can and random.random() < 0.8:
            bench.deliver()
        elif request.part:
            bench.end(
                moves.OUTCOME_FAILED, fault=random.choice([moves.FAULT_GRASP_MISSED, moves.FAULT_TARGET_OCCUPIED])
            )

    words = [{name: step} for name in ("done", "undo", "bring", "skip")]
    words += [{"paused": random.random() < 0.3}, {"operator": "y"}, {"reject": slot}]
    actions = [
        *[end_move] * 4,
        *[lambda: bench.say(**random.choice(words), anyway=random.random() < 0.3)] * 3,
        *[lambda: look(tray={name: held for name, held in bench.tray.items() if name != slot})] * 2,
        lambda: look(tray=bench.tray | {slot: part}),
        lambda: look(fixture=bench.fixture + Counter({part: random.randint(1, 5)})),
        lambda: look(fixture=bench.fixture - Counter([part])),
        lambda: look(hidden=set(random.sample(["fixture", *SLOTS], random.randint(0, 2)))),
        lambda: look(bins={part: random.randint(0, 2)}),
        lambda: bench.measure(random.choice([0, 2]), unit=""),
        lambda: bench.wait(random.choice([1, 20])),
        lambda: bench.publish(refilled=pb.Refilled(bin=f"bin-{part}", lot=random.choice("LM"))),
    ]
    with suppress(KitterError):
        random.choice(actions)()


def meddled(recipe, random):
    bench = begin(recipe, random, instant_robot=False)
    for _ in range(60):
        if bench.state.unit:
            meddle(bench, random)
    return bench


@settings(max_examples=200)
@given(recipes(plain=True), randoms)
def test_an_operator_who_follows_the_screen_builds_the_right_unit_with_no_mistake(recipe, random):
    build(bench := begin(recipe, random), random)
    (unit,) = bench.events("unit_finished")
    assert Counter(p.part for step in unit.steps for p in step.parts for _ in range(p.count)) == recipe.parts_used()
    assert list(unit.mistakes) == []


@given(recipes(), randoms)
def test_no_part_is_requested_beyond_what_the_unit_needs(recipe, random):
    state, needs = State(), {step.id: Counter(step.parts) for step in recipe.steps}
    for event in meddled(recipe, random).log:
        if (part := event.part_requested.part) and event.part_requested.purpose != pb.PURPOSE_RETURN:
            unit = state.unit
            in_tray = sum(held.part == part and slot not in unit.rejected for slot, held in state.bench.tray.items())
            supplied = unit.hands.holding(part) + in_tray * CUPS.get(part, 1)
            assert supplied < sum(needs[step][part] for step in unit.course.open)
            assert part in needs[event.part_requested.reason.next_step]
            assert not state.bench.request_id
        apply(state, event)


@given(recipes(plain=True), randoms)
def test_left_to_itself_the_robot_brings_exactly_the_bill(recipe, random):
    bench, taken = begin(recipe, random), Counter()
    while bench.tray:
        taken[part := random.choice(list(bench.tray.values()))] += 1
        bench.take(part)
    assert taken == {part: -(-n // CUPS.get(part, 1)) for part, n in recipe.parts_used().items() if part != "own"}


@given(recipes(), randoms)
def test_duplicates_change_nothing(recipe, random):
    log = meddled(recipe, random).log
    start = next(index for index, event in enumerate(log) if event.HasField("unit_started"))
    once, twice = State(), State()
    for index, event in enumerate(log):
        apply(once, event)
        apply(twice, event)
        repeat = pb.Event.FromString(random.choice(log[start * (index >= start) : index + 1]).SerializeToString())
        repeat.position = event.position
        apply(twice, repeat)
        assert decide(twice) == decide(once)
    assert progress_of(twice, settled=True) == progress_of(once, settled=True)


@given(recipes(), randoms)
def test_the_state_rebuilt_from_the_units_start_equals_the_live_one(recipe, random):
    bench = meddled(recipe, random)
    if bench.state.unit and random.random() < 0.5:  # A second unit inherits the tray and the open request.
        bench.say(scrap="dropped")
        bench.start(recipe, cups=CUPS, serial="U2")
        while bench.state.unit and random.random() < 0.95:
            meddle(bench, random)
    start = max(index for index, event in enumerate(bench.log) if event.HasField("unit_started"))
    rebuilt = State()
    for event in bench.log[start:]:
        apply(rebuilt, pb.Event.FromString(event.SerializeToString()))
    assert (rebuilt.bench, progress_of(rebuilt, settled=True)) == (bench.state.bench, bench.progress)
    assert replay(bench.log).differences == replay(bench.log[start:]).differences == []


@given(recipes(), randoms)
def test_whatever_has_happened_the_unit_can_be_finished(recipe, random):
    bench = meddled(recipe, random)
    for _ in recipe.steps:
        if bench.state.unit:
            bench.say(done=random.choice(allowed(bench)), anyway=True)
    (unit,) = bench.events("unit_finished")
    assert sorted([*(each.step for each in unit.steps), *unit.skipped]) == sorted(step.id for step in recipe.steps)
    assert not unit.scrap_reason

    operator, robot = unit.timeline.operator, unit.timeline.robot
    assert [0, *(span.end_s for span in operator)] == [*(span.start_s for span in operator), unit.timeline.cycle_s]
    assert all(earlier.end_s <= later.start_s for earlier, later in pairwise(robot))
