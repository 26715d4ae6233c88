"""A detector's folder is checked before it is used."""

import shutil

import pytest

from kitter.errors import BadInput
from kitter.files.models import CARD_FILE
from kitter.settings import Settings
from kitter.vision.detection.card import FINDER_FILE, JUDGE_FILE
from kitter.vision.detection.detector import Detector


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(Settings().detector_model, tmp_path / "model")


def test_a_damaged_network_is_refused(folder):
    (folder / FINDER_FILE).write_bytes((folder / FINDER_FILE).read_bytes()[:-1])
    with pytest.raises(BadInput, match=r"model\.onnx: damaged"):
        Detector(folder)


@pytest.mark.parametrize("name", [CARD_FILE, FINDER_FILE, JUDGE_FILE])
def test_a_missing_file_is_named(folder, name):
    (folder / name).unlink()
    with pytest.raises(BadInput, match=name):
        Detector(folder)


def test_a_card_of_a_later_format_is_refused(folder):
    (folder / CARD_FILE).write_text((folder / CARD_FILE).read_text().replace('"format": 2', '"format": 3'))
    with pytest.raises(BadInput, match=r"card\.json: not the card of a detector.*format"):
        Detector(folder)
