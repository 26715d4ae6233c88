"""Kinematics, planning and the choice of spots, against checks that share no logic with them."""

from itertools import combinations
from math import pi

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from kitter.cell.places import Box
from kitter.errors import BadInput
from kitter.example import gearbox
from kitter.robot import planning
from kitter.robot.collision import Load
from kitter.robot.faults import MoveFailed
from kitter.robot.kinematics import Kinematics, pointing_down
from kitter.robot.planning import Planner
from kitter.robot.shape import base_capsules
from kitter.robot.spots import spot_to_put, spot_to_take
from kitter.simulation.layout import simulated_cell
from kitter.v1.perception_pb2 import Detection

CELL = simulated_cell([gearbox()], "127.0.0.2", 1)
COVER_M = (0.084, 0.056, 0.014)
COVER = Load(COVER_M[1], COVER_M)
SHAFT_M = (0.07, 0.02, 0.02)


def gap_m(joints_rad, box, held_size_m):
    capsules = base_capsules(CELL.robot.kinematics, joints_rad, held_size_m=held_size_m)[1:]
    points_m = np.array([np.linspace(capsule.start_m, capsule.end_m, 40) for capsule in capsules])
    outside_m = np.maximum(np.abs(points_m - box.centre_m) - np.array(box.size_m) / 2, 0)
    return (np.linalg.norm(outside_m, axis=2).min(axis=1) - [capsule.radius_m for capsule in capsules]).min()


def shaft(x_m, y_m, yaw_rad=0.0, score=0.9, part="shaft"):
    return Detection(part=part, x_m=x_m, y_m=y_m, yaw_rad=yaw_rad, grasp_yaw_rad=yaw_rad, score=score, sure=True)


@pytest.mark.parametrize(
    ("model", "flange_m"), [("ur5", (-0.81725, -0.19145, -0.005491)), ("ur5e", (-0.8172, -0.2329, 0.0628))]
)
def test_the_flange_at_zero_is_in_the_controllers_frame(model, flange_m):
    assert Kinematics.of(model, 0.1).link_frames(np.zeros(6))[6, :3, 3] == pytest.approx(flange_m)


@given(st.sampled_from(["ur5", "ur5e"]), st.lists(st.floats(-3.1, 3.1), min_size=6, max_size=6))
def test_inverse_kinematics_undoes_forward_kinematics(model, joints_rad):
    assume(min(abs(joints_rad[2]), abs(joints_rad[4])) > 0.05)
    arm = Kinematics.of(model, 0.16)
    pose = arm.tool_pose(joints_rad)
    assert np.allclose(arm.tool_pose(arm.solutions(pose)), pose, atol=1e-6)
    assert arm.nearest(pose, joints_rad) == pytest.approx(joints_rad, abs=1e-4)


def test_a_pose_out_of_reach_has_no_solution():
    for x_m in (0.0, 1.5):
        assert CELL.robot.kinematics.nearest(pointing_down(x_m, 0, 0.2, 0), np.zeros(6)) is None


@settings(max_examples=25)
@given(st.permutations(list(CELL.places_of("bin") | CELL.places_of("slot"))), st.floats(-pi / 2, pi / 2))
def test_any_two_places_are_joined_with_the_tool_pointing_down(places, yaw_rad):
    planner = Planner(CELL)
    start, goal = (planner.above(*CELL.places[name].centre_m[:2], 0.1, yaw_rad) for name in places[:2])
    down = planner.straight(goal, (*CELL.places[places[1]].centre_m[:2], 0.002), COVER, 0.25, 100)
    assert np.allclose(down.tool_m[:, :2], CELL.places[places[1]].centre_m[:2], atol=5e-5)
    for segment in [*planner.travel(start, goal, COVER, 1.0), down]:
        assert np.abs(np.diff(segment.path_rad, axis=0)).max() <= 0.005
        assert np.allclose(planner.arm.tool_pose(segment.path_rad)[:, 2, 2], -1, atol=1e-4)
        assert min(gap_m(joints, CELL.operator_zone, COVER_M) for joints in segment.path_rad[::40]) > 0


def test_a_path_leads_the_held_part_round_an_obstacle():
    post = Box(centre_m=(0.55, 0.0, 0.1), size_m=(0.3, 0.04, 0.2))
    planner = Planner(CELL.model_copy(update={"obstacles": CELL.obstacles | {"post": post}}))
    start, goal = (planner.above(0.5, y_m, 0.1, 0) for y_m in (-0.3, 0.3))
    segments = planner.travel(start, goal, COVER, 1.0)
    assert len(segments) > 1
    assert np.allclose([segments[0].path_rad[0], segments[-1].path_rad[-1]], [start, goal])
    for segment in segments:
        path_rad = np.linspace(segment.path_rad[0], segment.path_rad[-1], 100)
        assert min(gap_m(joints, box, COVER_M) for joints in path_rad for box in (post, CELL.obstacles["bench"])) > 0
        assert np.allclose(planner.arm.tool_pose(path_rad)[:, 2, 2], -1, atol=1e-4)


def test_a_remembered_way_is_used_only_while_it_is_free(monkeypatch):
    post = Box(centre_m=(0.55, 0.0, 0.1), size_m=(0.3, 0.04, 0.2))
    planner, searches, search = Planner(CELL.model_copy(update={"obstacles": {"post": post}})), [], planning.way_round
    monkeypatch.setattr(planning, "way_round", lambda *asked: searches.append(asked) or search(*asked))
    start, goal = (planner.above(0.5, y_m, 0.1, 0) for y_m in (-0.3, 0.3))
    for _ in range(2):
        planner.travel(start, goal, Load(), 1.0)
    assert len(searches) == 1
    for way_rad in planner._ways.values():
        way_rad[1:-1] = start  # Now it leads through the post.
    segments = planner.travel(start, goal, Load(), 1.0)
    assert len(searches) == 2
    assert min(gap_m(joints, post, ()) for segment in segments for joints in segment.path_rad[::10]) > 0


def test_the_final_check_catches_what_a_search_lets_through(monkeypatch):
    post = Box(centre_m=(0.55, 0.0, 0.1), size_m=(0.3, 0.04, 0.2))
    planner = Planner(CELL.model_copy(update={"obstacles": {"post": post}}))
    monkeypatch.setattr(planning, "way_round", lambda model, ends_rad, *_: ends_rad)
    with pytest.raises(MoveFailed, match="too near an obstacle"):
        planner.travel(*(planner.above(0.5, y_m, 0.1, 0) for y_m in (-0.3, 0.3)), Load(), 1.0)


def test_the_fingers_may_touch_the_bench_but_not_a_bins_wall():
    wall = Box(centre_m=(0.5, 0.06, 0.015), size_m=(0.2, 0.004, 0.03))
    planner = Planner(CELL.model_copy(update={"obstacles": CELL.obstacles | {"wall": wall}}))
    above = planner.above(0.5, 0, 0.1, 0)
    planner.straight(above, (0.5, 0, 0), Load(opening_m=0.03), 0.25, 100)
    with pytest.raises(MoveFailed, match="too near an obstacle"):
        planner.straight(above, (0.5, 0, 0), Load(opening_m=0.085), 0.25, 100)


def test_no_path_ends_in_the_operators_zone():
    zone = Box(centre_m=(1.1, 0, 0.5), size_m=(1.0, 2.0, 2.0))
    planner = Planner(CELL.model_copy(update={"operator_zone": zone}))
    with pytest.raises(MoveFailed, match="operator's zone"):
        planner.travel(planner.home_rad, planner.above(0.6, 0, 0.1, 0), Load(), 1.0)


def test_a_home_in_an_obstacle_is_refused():
    lamp = Box(centre_m=tuple(CELL.robot.kinematics.tool_pose(CELL.robot.home_rad)[:3, 3]), size_m=(0.1, 0.1, 0.1))
    with pytest.raises(BadInput, match="home_rad"):
        Planner(CELL.model_copy(update={"obstacles": {"lamp": lamp}}))


def test_the_part_taken_has_room_for_the_fingers():
    crowded = [shaft(0.5, 0.0, score=0.99), shaft(0.5, 0.025, score=0.99)]
    assert spot_to_take("shaft", crowded, SHAFT_M, 0.038) is None
    assert spot_to_take("shaft", [*crowded, shaft(0.5, 0.1, score=0.6)], SHAFT_M, 0.038) == (0.5, 0.1, 0.0)
    assert spot_to_take("shaft", [shaft(0.5, 0.1, part="gear")], SHAFT_M, 0.038) is None
    unsure = shaft(0.5, 0.1)
    unsure.sure = False
    assert spot_to_take("shaft", [unsure], SHAFT_M, 0.038) is None


def test_a_round_part_is_taken_across_its_neighbours():
    row = [shaft(0.5, y_m) for y_m in (0.0, 0.045, 0.09)]
    assert spot_to_take("shaft", row, (0.042, 0.042, 0.014), 0.06).yaw_rad == pytest.approx(pi / 2)


def test_a_bin_is_filled_without_overlap_until_it_has_no_room():
    place, size_m = CELL.places["bin-spur-gear"], (0.056, 0.056, 0.016)
    lying = [shaft(place.centre_m[0] - 0.055, place.centre_m[1] - 0.03)]
    while spot := spot_to_put(place, lying, size_m, 0.074):
        assert (np.abs(np.subtract(spot[:2], place.centre_m[:2])) + 0.028 < np.array(place.size_m) / 2).all()
        lying.append(shaft(*spot))
    assert len(lying) >= 3
    assert all(np.hypot(a.x_m - b.x_m, a.y_m - b.y_m) > 0.056 for a, b in combinations(lying, 2))
