import math
import shutil

import cv2
import numpy as np
import pytest

from kitter.errors import BadInput
from kitter.files.models import CARD_FILE
from kitter.settings import Settings
from kitter.vision.card import NETWORK_FILE, Look
from kitter.vision.detector import Detector
from kitter.vision.training.labels import Label, Picture
from kitter.vision.training.train import train

ROD = Look(part="rod", height_m=0.01, symmetry=2)
DISC = Look(part="disc", height_m=0.01, symmetry=0)


def rods_and_discs(random):
    image, labels = np.full((450, 610, 3), 70, np.uint8), []
    for centre in np.mgrid[60:560:90, 60:400:90].reshape(2, -1).T + random.integers(-12, 12, (24, 2)):
        look, angle_rad = (ROD, DISC)[random.integers(2)], random.uniform(0, math.pi)
        half = np.round(22 * look.symmetry / 2 * np.array([math.cos(angle_rad), math.sin(angle_rad)])).astype(int)
        cv2.line(image, centre - half, centre + half, (220, 220, 220), 14 if look is ROD else 30)
        labels.append(Label(look, *centre, angle_rad, width_px=20))
    nothing = np.zeros(image.shape[:2], bool)
    return Picture(image, labels, nothing, nothing)


def test_ten_pictures_teach_new_parts(tmp_path):
    random = np.random.default_rng(0)
    train([rods_and_discs(random) for _ in range(10)], tmp_path, scale=0.5, steps=120, seed=0, pretrained=False)
    unseen = rods_and_discs(random)
    parts = Detector(tmp_path).detect(unseen.image).parts
    assert len(parts) == len(unseen.labels)
    for label in unseen.labels:
        (found,) = (part for part in parts if math.dist((part.x_px, part.y_px), (label.x_px, label.y_px)) < 6)
        assert found.look == label.look
        if label.look is ROD:
            assert abs(math.remainder(found.angle_rad - label.angle_rad, math.pi)) < 0.25


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(Settings().detector_model, tmp_path / "model")


def test_a_damaged_network_is_refused(folder):
    (folder / NETWORK_FILE).write_bytes((folder / NETWORK_FILE).read_bytes()[:-1])
    with pytest.raises(BadInput, match=r"model\.onnx: damaged"):
        Detector(folder)


@pytest.mark.parametrize("name", [CARD_FILE, NETWORK_FILE])
def test_a_missing_file_is_named(folder, name):
    (folder / name).unlink()
    with pytest.raises(BadInput, match=name):
        Detector(folder)


def test_a_card_of_a_later_format_is_refused(folder):
    (folder / CARD_FILE).write_text((folder / CARD_FILE).read_text().replace('"format": 1', '"format": 2'))
    with pytest.raises(BadInput, match=r"card\.json: not the card of a detector of format 1"):
        Detector(folder)
