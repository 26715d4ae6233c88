import shutil
from collections import Counter

import pytest

from kitter.errors import BadInput
from kitter.home import Home
from kitter.settings import Settings
from kitter.simulation.layout import CAMERA
from kitter.simulation.samples import labelled_frames
from kitter.upgrades import detector_gate
from kitter.upgrades.comparison import Site
from kitter.v1.events_pb2 import Event
from kitter.v1.observations_pb2 import Observed, PlaceView
from kitter.vision.evidence import store_frame
from kitter.vision.images import to_jpeg
from kitter.vision.recount import Recount


def test_a_new_part_is_believed_only_in_its_own_bin_and_an_old_one_must_not_be_lost(own_home, tmp_path):
    (home := Home(own_home)).create()
    (sample,), knowing = labelled_frames(0, 1), Settings().detector_model
    counts = Recount(knowing, sample.cell).counts(CAMERA, to_jpeg(sample.image))
    name = next(name for name in sample.cell.places_of("bin") if len(counts[name]) > 1)
    (part, count), *others = Counter(counts[name]).most_common()
    card = shutil.copytree(knowing, ignorant := tmp_path / "ignorant") / "card.json"
    card.write_text(card.read_text().replace(f'"{part}"', '"something else"'))
    seen = {name: PlaceView(visible=True, counts=dict(others))}
    events = [
        Event(observed=Observed(camera=CAMERA, places=seen, frame_sha256=[store_frame(sample.image, home.frames)]))
    ]

    def site(bin_holds):
        places = sample.cell.places | {name: sample.cell.places[name].model_copy(update={"part": bin_holds})}
        return Site(Settings(), lambda: sample.cell.model_copy(update={"places": places}))

    assert detector_gate.compare(ignorant, knowing, site(part), events).new.wrong == 0
    assert detector_gate.compare(ignorant, knowing, site(others[0][0]), events).new.wrong == count
    detector_gate.check_fits(knowing, knowing, site("not taught yet"))
    with pytest.raises(BadInput, match=f"was not taught {part}"):
        detector_gate.check_fits(knowing, ignorant, site(part))
