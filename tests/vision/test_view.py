from collections import Counter

import pytest

from kitter.errors import BadInput
from kitter.example import all_parts, gearbox
from kitter.example.train_parts import measure
from kitter.recipes.model import Recipe, Step
from kitter.robot.kinematics import pointing_down
from kitter.robot.shape import base_capsules
from kitter.simulation import fixture
from kitter.simulation.items import FASTENERS, Item, Shape, level_pose
from kitter.simulation.layout import CAMERA, FIXTURE, simulated_cell
from kitter.simulation.samples import labelled_frames
from kitter.simulation.snapshot import OUTFITS, Person
from kitter.v1.perception_pb2 import Zone
from kitter.vision.stream import Frame
from kitter.vision.view import View


def scenes(cell, detector, image, arm=()):
    return View(cell, CAMERA, detector).look(Frame(image, 0, 0), arm).places


def over(cell, place):
    x_m, y_m, _ = cell.places[place].centre_m
    return cell.robot.kinematics.nearest(pointing_down(x_m, y_m, 0.1, 0), cell.robot.home_rad)


def crowded():
    counts = {name: 16 if name in FASTENERS else 3 for name in all_parts()} | {"housing": 1}
    parts = {name: part.model_copy(update={"quantity": counts[name]}) for name, part in all_parts().items()}
    return Recipe(product="crowded", parts=parts, steps=(Step(id="all", text="Fit everything", parts=counts),))


def test_the_shipped_model_reads_frames_that_it_never_saw(detector):
    figures = measure(detector, labelled_frames(seed=77, count=15)).summary()
    assert min(figures[f"exact_count_{kind}"] for kind in ("bin", "slot", "fixture")) >= 0.99
    assert figures["hand_found"] == figures["arm_is_no_hand"] == 1
    assert figures["arm_hides_place"] >= 0.97
    assert figures["open_place_is_visible"] >= 0.99
    assert figures["position_mm_p99"] < 4
    assert figures["yaw_deg_symmetry_2_p99"] < 10


@pytest.mark.parametrize("recipe", [gearbox(), crowded()], ids=lambda recipe: recipe.product)
def test_a_finished_unit_is_counted_exactly(recipe, detector, photograph):
    cell = simulated_cell([recipe], "127.0.0.1", clock_rate=1)
    places = scenes(
        cell, detector, photograph(cell, [item for kind in fixture.seats(recipe).values() for item in kind])
    )
    assert all(place.visible and place.zone == Zone.ZONE_CLEAR for place in places.values())
    assert Counter(found.part for found in places.pop(FIXTURE).detections) == recipe.parts_used()
    assert not any(place.detections for place in places.values())


def test_a_cup_counts_as_one_in_a_slot_and_as_nothing_on_the_fixture(cell, detector, photograph):
    cups = [Item(Shape("nut", cup=True), level_pose(*cell.places[name].centre_m)) for name in ("slot-1", FIXTURE)]
    places = scenes(cell, detector, photograph(cell, cups))
    assert [found.part for found in places["slot-1"].detections] == ["nut"]
    assert not places[FIXTURE].detections


@pytest.mark.parametrize("outfit", range(len(OUTFITS)))
def test_a_hand_beside_the_arm_is_found(outfit, cell, detector, photograph):
    joints_rad = over(cell, "slot-1")
    person = Person(hand_m=(*cell.places["slot-3"].centre_m[:2], 0.04), outfit=outfit)
    image = photograph(cell, joints_rad=joints_rad, person=person)
    places = scenes(cell, detector, image, [base_capsules(cell.robot.kinematics, joints_rad)])
    assert (places["slot-3"].visible, places["slot-3"].zone) == (False, Zone.ZONE_HAND)
    assert (places["slot-1"].visible, places["slot-1"].zone) == (False, Zone.ZONE_CLEAR)


def test_a_hand_where_the_arm_has_just_been_is_found(cell, detector, photograph):
    image = photograph(cell, person=Person(hand_m=(*cell.places["slot-2"].centre_m[:2], 0.04)))
    arm = [
        base_capsules(cell.robot.kinematics, joints_rad) for joints_rad in (over(cell, "slot-2"), cell.robot.home_rad)
    ]
    assert scenes(cell, detector, image, arm)["slot-2"].zone == Zone.ZONE_HAND


def test_the_arm_hides_a_place_without_its_readings(cell, detector, photograph):
    slot = scenes(cell, detector, photograph(cell, joints_rad=over(cell, "slot-2")))["slot-2"]
    assert (slot.visible, slot.zone) == (False, Zone.ZONE_CLEAR)


def test_a_place_outside_the_picture_is_refused(cell, detector):
    far = cell.places["slot-1"].model_copy(update={"centre_m": (0.7, 0.6, 0)})
    with pytest.raises(BadInput, match="'slot-1' is not wholly in the picture of its camera 'overhead'"):
        View(cell.model_copy(update={"places": cell.places | {"slot-1": far}}), CAMERA, detector)
