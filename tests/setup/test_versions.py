"""Which set-up is in force, as the cell file and the console each change it."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kitter.cell.places import Box
from kitter.cell.robot import NO_ROBOT
from kitter.cell.setup import wire
from kitter.cell.setup.changes import changes, emptied_bins, merged
from kitter.cell.setup.layout import Layout, with_layout
from kitter.cell.setup.present import setup_of
from kitter.cell.setup.versions import Versions
from kitter.errors import BadInput
from kitter.example import gearbox
from kitter.simulation.layout import CAMERA, simulated_cell
from kitter.vision.bench.memory import Memory

CELL = simulated_cell([gearbox()], "127.0.0.2", 1)
LAYOUT = Layout.of(CELL)
POST = Box(centre_m=(0, 0.5, 0.2), size_m=(0.05, 0.05, 0.4))


def edited(document, **fields):
    return document.model_copy(update=fields)


def moved(document, name, y_m):
    place = document.places[name]
    centre_m = (place.centre_m[0], round(place.centre_m[1] + y_m, 4), 0)
    return edited(document, places=document.places | {name: edited(place, centre_m=centre_m)})


def saved(cell, layout):
    """The version that the console makes of a new cell."""
    return setup_of(cell, None).next_version(with_layout(cell, layout), layout, "ada", "")


def test_a_changed_file_is_the_next_version_while_the_console_has_changed_nothing():
    first = setup_of(CELL, None).newest
    assert setup_of(CELL, first).version == 1
    setup = setup_of(file := moved(CELL, "slot-1", 0.01), first)
    assert (setup.version, setup.undecided, setup.cell) == (2, "", file)


def test_the_integrators_values_come_from_the_file_and_are_in_no_version():
    version = saved(CELL, moved(LAYOUT, "slot-1", 0.01))
    robot = edited(CELL.robot, address="127.0.0.3", tool_speed_m_s=0.1, serial="7", risk_assessment="RA-2")
    cameras = {CAMERA: edited(CELL.cameras[CAMERA], source="rtsp://ada:secret@127.0.0.3/")}
    setup = setup_of(edited(CELL, robot=robot, cameras=cameras), version)
    assert (setup.version, setup.undecided, setup.cell.robot, setup.cell.cameras) == (2, "", robot, cameras)
    assert setup.cell.places == version.layout.places
    assert "127.0.0." not in version.model_dump_json()


@pytest.mark.parametrize(
    ("file", "in_file", "in_both"),
    [
        (edited(CELL, obstacles=CELL.obstacles | {"post": POST}), "Added the obstacle post", []),
        (moved(CELL, "slot-1", -0.02), "Changed slot-1: moved by 20 mm", ["slot-1"]),
        (edited(CELL, robot=edited(CELL.robot, tool_length_m=0.2)), "Changed the robot", []),
    ],
)
def test_a_file_that_changes_under_the_consoles_changes_awaits_a_decision(file, in_file, in_both):
    setup = setup_of(file, saved(CELL, moved(LAYOUT, "slot-1", 0.01)))
    change = wire.setup_message(setup).undecided
    assert (setup.cell, change.in_setup, change.in_both) == (file, ["Changed slot-1: moved by 10 mm"], in_both)
    assert change.in_file[0].startswith(in_file)
    both = wire.from_message(change.merged)
    assert (both.obstacles, both.places == file.places) == (file.obstacles, bool(in_both))
    decided = setup_of(file, setup.next_version(with_layout(file, both), both, "ada", ""))
    assert (decided.version, decided.undecided, decided.layout) == (3, "", both)


def test_a_file_that_has_caught_up_with_the_console_needs_no_decision():
    version = saved(CELL, moved(LAYOUT, "slot-1", 0.01))
    assert not setup_of(moved(CELL, "slot-1", 0.01), version).undecided


def test_what_is_saved_without_the_robot_is_checked_once_it_is_back():
    without, version = edited(CELL, robot=NO_ROBOT), saved(CELL, moved(LAYOUT, "slot-1", 0.01))
    setup = setup_of(without, version)
    assert (setup.undecided, setup.cell.has_robot, setup.cell.places) == ("", False, version.layout.places)
    overlapping = moved(setup.layout, "slot-1", 0.1)
    version = setup.next_version(with_layout(without, overlapping), overlapping, "ada", "")
    assert not setup_of(without, version).undecided
    assert setup_of(CELL, version).undecided
    with pytest.raises(BadInput, match="slot-2 overlaps slot-1"):
        with_layout(CELL, version.layout)


def test_a_version_reads_back_whole_and_keeps_what_perception_has_learned(tmp_path):
    versions = Versions(tmp_path / "versions")
    versions.add(version := saved(CELL, moved(LAYOUT, "slot-1", 0.01)))
    assert versions.newest() == version
    cameras = (CELL.cameras[CAMERA], setup_of(CELL, versions.newest()).cell.cameras[CAMERA])
    assert len({Memory(tmp_path, CAMERA, camera)._calibration() for camera in cameras}) == 1
    (path,) = versions.folder.iterdir()
    path.write_text(json.dumps({"format": 2}))
    with pytest.raises(BadInput, match="newer kitter"):
        versions.newest()
    path.write_text("[")
    with pytest.raises(BadInput, match="damaged"):
        versions.newest()


@pytest.mark.parametrize(
    ("edit", "cause"),
    [
        (lambda layout: layout.places[0].ClearField("part"), "a bin must name its part"),
        (lambda layout: layout.places[0].size_m.__setitem__(0, 0), "size_m: should be greater than 0"),
        (lambda layout: layout.places[0].centre_m.__setitem__(0, float("nan")), "centre_m: should be a finite number"),
        (lambda layout: layout.places[0].centre_m.__setitem__(0, -3), "out of the arm's reach"),
        (lambda layout: layout.places.append(layout.places[0]), "2 places have the name"),
        (lambda layout: setattr(layout.places[0], "part", layout.places[1].part), "more than one bin"),
        (lambda layout: setattr(layout.places[0], "name", " "), "needs a name"),
        (lambda layout: setattr(layout.places[0], "camera", "other"), "unknown camera"),
        (lambda layout: layout.ClearField("operator_zone"), "'operator_zone' is missing"),
        (lambda layout: layout.operator_zone.centre_m.__setitem__(0, 1.2), "reaches into the operator's zone"),
        (lambda layout: layout.home_rad.__setitem__(3, 0), "must point down"),
        (lambda layout: layout.cameras[0].size_px.__setitem__(0, 640), "calibrated for frames of 640"),
        (lambda layout: layout.obstacles.extend([layout.obstacles[0]] * 200), "at most 200"),
    ],
)
def test_a_layout_is_checked_as_a_cell_file_is(edit, cause):
    edit(message := wire.to_message(LAYOUT))
    with pytest.raises(BadInput, match=cause):
        with_layout(CELL, wire.from_message(message))


@st.composite
def layouts(draw):
    layout = LAYOUT
    for name in draw(st.sets(st.sampled_from(sorted(LAYOUT.places)), max_size=5)):
        others = {other: place for other, place in layout.places.items() if other != name}
        layout = draw(
            st.sampled_from([moved(layout, name, 0.01), moved(layout, name, 0.02), edited(layout, places=others)])
        )
    return edited(layout, obstacles=layout.obstacles | draw(st.sampled_from([{}, {"post": POST}])))


@settings(derandomize=True, max_examples=60, deadline=None)
@given(layouts(), layouts())
def test_a_merge_loses_no_change_without_naming_it(ours, theirs):
    both, disputed = merged(LAYOUT, ours, theirs)
    assert set(changes(LAYOUT, theirs)) <= set(changes(LAYOUT, both))
    lost = set(changes(LAYOUT, ours)) - set(changes(LAYOUT, both))
    assert sorted(line.split()[1].rstrip(":") for line in lost) == sorted(disputed)
    assert wire.from_message(wire.to_message(both)) == both
    assert bool(changes(ours, theirs)) == (ours != theirs)
    assert emptied_bins(LAYOUT, both) == sorted(LAYOUT.bins().keys() - both.places.keys())
