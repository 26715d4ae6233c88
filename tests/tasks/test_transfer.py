import pytest
from hypothesis import given
from hypothesis import strategies as st

from kitter.errors import BadInput, NotFound
from kitter.example import EXAMPLE_FOLDER
from kitter.robot.shape import STROKE_M
from kitter.tasks.templates import read_templates
from kitter.tasks.transfer import transfer
from kitter.v1 import transfer_pb2 as pb

TEMPLATES = read_templates(EXAMPLE_FOLDER / "templates")


def deliver(**workpiece):
    return transfer("deliver", pb.Workpiece(**workpiece), TEMPLATES)


def action(task, primitive):
    return next(each for each in task.actions if each.primitive == primitive)


def test_an_object_with_its_own_template_needs_no_size():
    task = deliver(name="cover")
    assert (task.template, task.confidence, list(task.workpiece.size_m)) == ("deliver-cover", 1, [0.084, 0.056, 0.014])


def test_a_new_object_takes_the_nearest_template_with_its_own_grip():
    task = deliver(name="roller-bearing", size_m=[0.05, 0.05, 0.018], mass_kg=0.14)
    assert task.template == "deliver-ball-bearing"
    assert 0.5 < task.confidence < 1
    assert action(task, pb.PRIMITIVE_SURROUND).opening_m == pytest.approx(0.068)
    assert action(task, pb.PRIMITIVE_GRASP).force_n == pytest.approx(80)


def test_a_fragile_object_is_not_gripped_harder_for_being_heavier():
    task = deliver(name="glass", size_m=[0.08, 0.05, 0.008], mass_kg=0.08, fragile=True)
    assert action(task, pb.PRIMITIVE_GRASP).force_n == 20


@pytest.mark.parametrize(
    ("workpiece", "error", "words"),
    [
        ({}, NotFound, "give its size_mm"),
        ({"size_m": [0.1, 0.09, 0.02]}, NotFound, "too wide"),
        ({"size_m": [0.002, 0.001, 0.001]}, NotFound, "no template is near enough"),
        ({"size_m": [0.04, float("nan"), 0.01]}, BadInput, "three positive lengths"),
    ],
)
def test_what_cannot_be_handled_is_named(workpiece, error, words):
    with pytest.raises(error, match=words):
        deliver(name="thing", **workpiece)


@given(st.lists(st.floats(0.02, 0.075), min_size=3, max_size=3), st.floats(0.02, 0.5))
def test_the_fingers_always_open_wider_than_the_object_and_within_their_stroke(size_m, mass_kg):
    task = deliver(name="thing", size_m=size_m, mass_kg=mass_kg)
    assert size_m[1] < action(task, pb.PRIMITIVE_SURROUND).opening_m <= STROKE_M


def test_the_answer_names_the_properties_that_decided():
    assert deliver(name="pin", size_m=[0.06, 0.018, 0.018], mass_kg=0.1).decided_by[0] == "width"
    assert deliver(name="pane", size_m=[0.08, 0.056, 0.012], mass_kg=0.1, fragile=True).decided_by[0] == "fragility"


def test_a_tall_object_is_taken_higher_up_and_approached_from_above_its_top():
    task = deliver(name="post", size_m=[0.05, 0.05, 0.09], mass_kg=0.2)
    heights_m = [
        action(task, each).height_m for each in (pb.PRIMITIVE_MOVE, pb.PRIMITIVE_SURROUND, pb.PRIMITIVE_INSERT)
    ]
    assert heights_m == pytest.approx([0.12, 0.042, 0.043])


def test_a_fragile_object_is_handled_gently_also_by_a_sturdy_one_s_template():
    glass = pb.Workpiece(name="glass", size_m=[0.08, 0.05, 0.014], mass_kg=0.15, fragile=True)
    task = transfer("deliver", glass, {"cover": TEMPLATES["deliver-cover"]})
    assert (action(task, pb.PRIMITIVE_GRASP).force_n, action(task, pb.PRIMITIVE_INSERT).speed_share) == (20, 0.6)
