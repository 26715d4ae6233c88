from collections import Counter
from pathlib import Path

import pytest

from kitter.errors import BadInput
from kitter.example import all_parts, gearbox
from kitter.recipes.model import Recipe, Step
from kitter.robot.kinematics import pointing_down
from kitter.simulation import fixture
from kitter.simulation.drawing.studio import Light
from kitter.simulation.exams import measure
from kitter.simulation.items import FASTENERS, Form, Item, Shape, level_pose
from kitter.simulation.layout import CAMERA, FIXTURE, simulated_cell
from kitter.simulation.samples import labelled_frames
from kitter.simulation.snapshot import OUTFITS, Person
from kitter.v1.observations_pb2 import Unseen
from kitter.v1.perception_pb2 import Zone
from kitter.vision.detection.detector import Detector
from kitter.vision.view import View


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
    assert figures["arm_hides_place"] >= 0.99
    assert figures["open_place_is_visible"] >= 0.99
    assert figures["position_mm_p99"] < 2.5
    assert figures["yaw_deg_symmetry_2_p99"] < 3


@pytest.mark.parametrize("recipe", [gearbox(), crowded()], ids=lambda recipe: recipe.product)
def test_a_finished_unit_is_counted_exactly(recipe, watching, photograph):
    cell = simulated_cell([recipe], "127.0.0.1", clock_rate=1)
    look, unit = watching(cell), [item for kind in fixture.seats(recipe).values() for item in kind]
    places = look(photograph(cell, unit, light=Light(0.75, (0.5, -0.5, -1))))
    assert all(place.visible and place.zone == Zone.ZONE_CLEAR for place in places.values())
    assert Counter(found.part for found in places.pop(FIXTURE).detections if found.sure) == recipe.parts_used()
    assert not any(place.detections for place in places.values())


def test_a_cup_counts_as_one_in_a_slot_and_as_nothing_on_the_fixture(cell, watching, photograph):
    cups = [Item(Shape("nut", cup=True), level_pose(*cell.places[name].centre_m)) for name in ("slot-1", FIXTURE)]
    places = watching(cell)(photograph(cell, cups))
    assert [found.part for found in places["slot-1"].detections] == ["nut"]
    assert not places[FIXTURE].detections


@pytest.mark.parametrize("outfit", range(len(OUTFITS)))
def test_a_hand_beside_the_arm_is_found(outfit, cell, watching, photograph):
    joints_rad = over(cell, "slot-1")
    person = Person(hand_m=(*cell.places["slot-3"].centre_m[:2], 0.04), outfit=outfit)
    places = watching(cell)(photograph(cell, joints_rad=joints_rad, person=person), joints_rad)
    assert (places["slot-3"].unseen, places["slot-3"].zone) == (Unseen.UNSEEN_HAND, Zone.ZONE_HAND)
    assert (places["slot-1"].unseen, places["slot-1"].zone) == (Unseen.UNSEEN_ARM, Zone.ZONE_CLEAR)


@pytest.mark.parametrize("outfit", range(len(OUTFITS)))
def test_a_hand_where_the_arm_has_just_been_is_found(outfit, cell, watching, photograph):
    image = photograph(cell, person=Person(hand_m=(*cell.places["slot-2"].centre_m[:2], 0.04), outfit=outfit))
    assert watching(cell)(image, over(cell, "slot-2"), cell.robot.home_rad)["slot-2"].zone == Zone.ZONE_HAND


def test_an_arm_without_readings_is_taken_for_a_hand(cell, watching, photograph):
    slot = watching(cell)(photograph(cell, joints_rad=over(cell, "slot-2")))["slot-2"]
    assert (slot.visible, slot.zone) == (False, Zone.ZONE_HAND)


STRANGER = Shape("stranger", own=Form("box", (0.07, 0.035, 0.02), 0.1, 2))


def test_an_untaught_thing_is_foreign_for_as_long_as_it_lies_there(cell, watching, photograph):
    look, thing = watching(cell), Item(STRANGER, level_pose(*cell.places["slot-2"].centre_m))
    frames = [photograph(cell, [thing]) for _ in range(2)]
    slots = [look(frames[number % 2])["slot-2"] for number in range(12)]
    assert {(slot.visible, slot.zone) for slot in slots[1:]} == {(False, Zone.ZONE_FOREIGN)}
    assert look(photograph(cell))["slot-2"].visible


@pytest.mark.parametrize("shape", [STRANGER, Shape("cover")], ids=lambda shape: shape.part)
def test_what_lay_there_at_the_start_leaves_no_ghost(shape, cell, watching, photograph):
    look = watching(cell, [Item(shape, level_pose(*cell.places["slot-2"].centre_m))])
    look(photograph(cell))
    slot = look(photograph(cell))["slot-2"]
    assert (slot.visible, slot.zone, list(slot.detections)) == (True, Zone.ZONE_CLEAR, [])


def test_a_part_has_its_size_and_a_grasp_only_where_there_is_room(cell, watching, photograph):
    x_m, y_m, _ = cell.places["bin-input-shaft"].centre_m
    shafts = [Item(Shape("input-shaft"), level_pose(x_m, y_m + aside_m)) for aside_m in (-0.045, 0.015, 0.04)]
    found = sorted(watching(cell)(photograph(cell, shafts))["bin-input-shaft"].detections, key=lambda each: each.y_m)
    assert [each.HasField("grasp_yaw_rad") for each in found] == [True, False, False]
    assert (found[0].length_m, found[0].width_m) == pytest.approx((0.07, 0.02), rel=0.15)


def test_each_camera_watches_its_own_places(cell, watching, photograph):
    overhead = cell.cameras[CAMERA]
    pose = overhead.base_tform_camera.model_copy(update={"translation_m": (0.72, 0.02, 1.5)})
    near = overhead.model_copy(update={"size_px": (640, 480), "centre_px": (319.5, 239.5), "base_tform_camera": pose})
    tray = {name: slot.model_copy(update={"camera": "tray"}) for name, slot in cell.places_of("slot").items()}
    cell = cell.model_copy(update={"cameras": {CAMERA: overhead, "tray": near}, "places": cell.places | tray})
    gear = Item(Shape("spur-gear"), level_pose(*tray["slot-3"].centre_m))
    places = watching(cell, camera="tray")(photograph(cell, [gear], camera=near))
    (found,) = places["slot-3"].detections
    assert places.keys() == tray.keys() == cell.places.keys() - View(cell, CAMERA).places.keys()
    assert (found.part, found.x_m, found.y_m) == (
        "spur-gear",
        pytest.approx(0.715, abs=0.002),
        pytest.approx(0.16, abs=0.002),
    )


def test_a_detector_of_format_1_still_finds_parts_and_hands(cell, watching, photograph):
    look = watching(cell, detector=Detector(Path(__file__).with_name("format-1")))
    shaft = Item(Shape("input-shaft"), level_pose(*cell.places["slot-1"].centre_m, 0.5))
    places = look(photograph(cell, [shaft], person=Person(hand_m=(*cell.places["slot-3"].centre_m[:2], 0.04))))
    (found,) = places["slot-1"].detections
    assert (found.part, found.sure, places["slot-1"].visible) == ("input-shaft", True, True)
    assert (found.x_m, found.y_m, found.grasp_yaw_rad / 40) == pytest.approx((0.715, -0.16, 0.5 / 40), abs=0.0025)
    assert places["slot-3"].zone == Zone.ZONE_HAND


def test_a_place_outside_the_picture_is_refused(cell):
    far = cell.places["slot-1"].model_copy(update={"centre_m": (0.7, 0.6, 0)})
    with pytest.raises(BadInput, match="'slot-1' is not wholly in the picture of its camera 'overhead'"):
        View(cell.model_copy(update={"places": cell.places | {"slot-1": far}}), CAMERA)
