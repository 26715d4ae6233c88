"""Detectors that are added to. The example's networks, under other names, stand in for newly taught ones."""

from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kitter.errors import BadInput
from kitter.files.models import read_files, write_model
from kitter.settings import Settings
from kitter.vision.detection.boxes import Box
from kitter.vision.detection.card import Look
from kitter.vision.detection.detector import Detector, _merged
from kitter.vision.detection.found import Found
from kitter.vision.teaching.heritage import inherit
from kitter.vision.teaching.labels import Label, Picture

EXAMPLE = Detector(Settings().detector_model).card
BENCH = np.full((224, 288, 3), 80, np.uint8)


def added_to(old, folder, prefix):
    looks = tuple(look.model_copy(update={"part": prefix + look.part}) for look in EXAMPLE.looks)
    box, files = Box(50, 50, 0, 20, 10), read_files(Settings().detector_model, EXAMPLE.files)
    heritage = inherit(old, [Picture(BENCH, [Label(look, box, box.outline()) for look in looks])])
    folder.mkdir()
    write_model(folder, *heritage.passed_to(EXAMPLE.model_copy(update={"looks": looks}), files))
    return folder


def test_layers_are_added_only_for_parts_that_would_be_lost_and_only_to_a_limit(tmp_path):
    def prefixes(folder):
        return [layer.looks[0].part.removesuffix("ball-bearing") for layer in Detector(folder).card.layers]

    first = added_to(Settings().detector_model, tmp_path / "first", "a-")
    assert prefixes(first) == prefixes(added_to(first, tmp_path / "again", "a-")) == ["a-", ""]
    assert Detector(added_to(Settings().detector_model, tmp_path / "anew", "")).card.format == 2
    second = added_to(first, tmp_path / "second", "b-")
    assert (prefixes(second), len(Detector(second).card.looks)) == (["b-", "a-", ""], 3 * len(EXAMPLE.looks))
    with pytest.raises(BadInput, match="the limit; also label b-ball-bearing"):
        added_to(second, tmp_path / "third", "c-")


def test_a_detector_of_format_1_is_kept_with_its_sense_of_hands(tmp_path):
    grown = Detector(added_to(Path(__file__).with_name("format-1"), tmp_path / "grown", "a-"))
    assert grown.detect(BENCH).hands.shape == BENCH.shape[:2]


def findings(*parts):
    looks = st.sampled_from([Look(part=part, symmetry=0) for part in parts])
    boxes = st.integers(0, 5).map(lambda spot: Box(100 * spot, 0, 0, 30, 30))
    return st.lists(st.builds(Found, looks, boxes, st.floats(0.25, 1), st.booleans()), unique_by=lambda each: each.box)


@given(findings("nut", "washer"), findings("clip"))
def test_a_sure_old_part_gives_way_only_to_a_sure_new_one_that_was_mistaken_for_it(older, newer):
    card = EXAMPLE.model_copy(update={"looks": (Look(part="clip", symmetry=0),), "mistaken_for": ("washer",)})
    merged, sure_new = _merged(older, newer, card), {new.box for new in newer if new.sure}
    assert sorted(found.box for found in merged) == sorted({found.box for found in (*older, *newer)})
    for old in (old for old in older if old.sure):
        assert (old not in merged) == (old.look.part == "washer" and old.box in sure_new)
