"""A camera that cannot be trusted withholds, and says why."""

import cv2
import numpy as np
import pytest

from kitter.errors import BadInput, Refused
from kitter.simulation.drawing.studio import Light
from kitter.simulation.layout import CAMERA
from kitter.v1.observations_pb2 import Unseen
from kitter.v1.perception_pb2 import Zone
from kitter.vision.bench.landmarks import Landmarks
from kitter.vision.view import View


def turned(image, degrees=0.0, shift_px=0.0):
    motion = cv2.getRotationMatrix2D((576, 448), degrees, 1) + np.array([[0, 0, shift_px], [0, 0, 0]])
    return cv2.warpAffine(image, motion, image.shape[1::-1], borderMode=cv2.BORDER_REPLICATE)


def causes(places):
    return {place.unseen for place in places.values()}


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda image: image // 6, Unseen.UNSEEN_CAMERA_DARK),
        (lambda image: cv2.GaussianBlur(image, None, 3), Unseen.UNSEEN_CAMERA_BLURRED),
        (lambda image: cv2.GaussianBlur(image, None, 12), Unseen.UNSEEN_CAMERA_BLURRED),
        (lambda image: np.full_like(image, 140), Unseen.UNSEEN_CAMERA_COVERED),
        (lambda image: np.full_like(image, 255), Unseen.UNSEEN_CAMERA_COVERED),
    ],
)
def test_a_spoilt_picture_is_withheld_until_it_is_good_again(spoil, cause, cell, watching, photograph):
    look, image = watching(cell), photograph(cell)
    for _ in range(4):
        places = look(spoil(image))
        assert causes(places) == {cause}
    assert not any(place.visible or place.zone == Zone.ZONE_CLEAR for place in places.values())
    assert all(place.visible for place in look(image).values())


def test_other_light_and_a_tremor_withhold_nothing(cell, watching, photograph):
    look = watching(cell)
    for light, shift_px in ((Light(0.5, (0.6, 0.6, -1)), 1), (Light(1.4, (-0.6, 0, -1)), -0.7)):
        assert all(place.visible for place in look(turned(photograph(cell, light=light), 0, shift_px)).values())


@pytest.mark.parametrize(("degrees", "shift_px"), [(0, 5), (0, 30), (0.7, 0)])
def test_a_move_outlasts_a_restart_and_ends_with_a_check(degrees, shift_px, cell, watching, photograph, tmp_path):
    look, image = watching(cell, folder=tmp_path), photograph(cell)
    for _ in range(3):
        assert causes(look(turned(image, degrees, shift_px))) == {Unseen.UNSEEN_CAMERA_MOVED}
    with pytest.raises(Refused, match="put the camera back"):
        look.view.trust.check()
    look = watching(cell, folder=tmp_path)
    assert causes(look(image)) == {Unseen.UNSEEN_CAMERA_MOVED}
    assert look.view.trust.check() < 1
    assert all(place.visible for place in look(image).values())


def test_a_knock_is_no_move_and_a_new_calibration_ends_one(cell, watching, photograph, tmp_path):
    look, image = watching(cell, folder=tmp_path), photograph(cell)
    look(turned(image, 0, 8))
    assert all(place.visible for place in look(image).values())
    for _ in range(3):
        look(turned(image, 0, 8))
    camera = cell.cameras[CAMERA].model_copy(update={"centre_px": (575.6, 447.5)})
    look = watching(cell.model_copy(update={"cameras": {CAMERA: camera}}), folder=tmp_path)
    assert all(place.visible for place in look(image).values())


def test_a_damaged_reference_is_named(cell, tmp_path):
    (tmp_path / "camera-overhead.npz").write_bytes(b"PK\x03\x04 and no more")
    with pytest.raises(BadInput, match=r"camera-overhead\.npz: damaged"):
        View(cell, CAMERA, tmp_path)


def test_a_bench_without_features_is_trusted_while_it_is_lit():
    bare = np.random.default_rng(0).normal(120, 2, (2, 240, 320, 3)).astype(np.uint8)
    landmarks = Landmarks(bare[0], np.zeros((60, 80), bool))
    assert [landmarks.examine(image).fault for image in (bare[1], bare[1] // 5)] == [0, Unseen.UNSEEN_CAMERA_DARK]
