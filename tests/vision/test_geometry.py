import math

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import ValidationError
from scipy.spatial.transform import Rotation

from kitter.cell.camera import Camera, Transform
from kitter.cell.places import Place
from kitter.cell.robot import Robot
from kitter.v1.motion_pb2 import Arm
from kitter.vision.bench.arm_track import ArmTrack
from kitter.vision.bench.room import Footprint, grasp_yaw_rad
from kitter.vision.pinhole import Pinhole


def looking_down(tilt_rad=0.0, spin_rad=0.0, distortion=(0,) * 5):
    rotation = Rotation.from_euler("xz", [math.pi + tilt_rad, spin_rad])
    transform = Transform(translation_m=(0.5, 0, 1), quaternion_xyzw=tuple(rotation.as_quat()))
    return Pinhole(
        Camera(
            source="",
            size_px=(640, 480),
            focal_px=(1000, 900),
            centre_px=(320, 240),
            distortion=distortion,
            base_tform_camera=transform,
        )
    )


def test_a_point_lands_where_a_ruler_says():
    assert looking_down().to_pixels([0.6, 0.1, 0.5]) == pytest.approx([320 + 200, 240 - 180])


@settings(derandomize=True, deadline=None)
@given(*(st.floats(-limit, limit) for limit in (0.6, 3.1, 0.3, 0.3, 0.1, 1.5)))
def test_a_pose_survives_the_way_to_pixels_and_back(tilt_rad, spin_rad, x_m, y_m, z_m, yaw_rad):
    pinhole, centre_m = looking_down(tilt_rad, spin_rad), (0.5 + x_m, y_m, z_m)
    pixel, angle_rad = pinhole.to_pixels(centre_m), pinhole.angle_of(centre_m, yaw_rad)
    back_m, ahead_m = pinhole.to_plane([pixel, pixel + np.array([math.cos(angle_rad), math.sin(angle_rad)])], z_m)
    assert (*back_m, math.atan2(*(ahead_m - back_m)[1::-1])) == pytest.approx((*centre_m, yaw_rad), abs=1e-6)


@given(st.floats(-0.3, 0.3), st.floats(-0.25, 0.25))
def test_a_lens_distorts_as_opencv_says_and_is_undone(x_m, y_m):
    distortion = (-0.25, 0.08, 0.002, -0.001, 0.01)
    pinhole, matrix = looking_down(distortion=distortion), np.array([[1000.0, 0, 320], [0, 900, 240], [0, 0, 1]])
    expected, _ = cv2.projectPoints(np.array([[x_m, -y_m, 1]]), np.zeros(3), np.zeros(3), matrix, np.array(distortion))
    assert pinhole.to_pixels([0.5 + x_m, y_m, 0]) == pytest.approx(expected.ravel())
    assert pinhole.to_plane(expected.ravel(), 0) == pytest.approx([0.5 + x_m, y_m, 0], abs=1e-5)


BIN = Place(kind="bin", centre_m=(0, 0, 0), size_m=(0.2, 0.1), camera="top", part="rod")
ROD, DISC = Footprint(0, 0, 0, 0.06, 0.02, 2), Footprint(0, 0, 0, 0.03, 0.03, 0)


@pytest.mark.parametrize(
    ("part", "others", "walled", "expected_rad"),
    [
        (ROD, [ROD._replace(y_m=0.036)], False, 0),
        (ROD, [ROD._replace(y_m=0.03)], False, None),
        (ROD, [ROD._replace(x_m=0.061)], False, 0),
        (ROD._replace(y_m=0.03), [], False, 0),
        (ROD._replace(y_m=0.03), [], True, None),
        (ROD._replace(width_m=0.09), [], False, None),
        (
            DISC,
            [DISC._replace(x_m=x_m, y_m=y_m) for x_m, y_m in ((0, 0.035), (0.035, 0), (-0.026, 0.026), (0.026, 0.026))],
            False,
            None,
        ),
        (DISC._replace(symmetry=4), [DISC._replace(y_m=0.035)], False, math.pi / 2),
    ],
)
def test_the_fingers_need_room(part, others, walled, expected_rad):
    assert grasp_yaw_rad(part, others, BIN.model_copy(update={"walled": walled})) == expected_rad


@given(st.floats(-math.pi, math.pi))
def test_a_round_part_is_gripped_away_from_its_neighbour(bearing_rad):
    neighbour = DISC._replace(x_m=0.032 * math.cos(bearing_rad), y_m=0.032 * math.sin(bearing_rad))
    closing_rad = grasp_yaw_rad(DISC, [neighbour], BIN) + math.pi / 2
    assert abs(math.remainder(closing_rad - bearing_rad, math.pi)) > 0.7


def test_a_quaternion_that_is_no_rotation_is_refused():
    with pytest.raises(ValidationError, match="length 1, not 0"):
        Transform(translation_m=(0, 0, 1), quaternion_xyzw=(0, 0, 0, 0))


@pytest.mark.parametrize(
    ("start_s", "end_s", "readings"), [(2.5, 4.5, [2, 3, 4, 5]), (3.2, 3.4, [3, 4]), (20, 21, [9]), (-2, -1, [0])]
)
def test_the_sweep_brackets_the_exposure(start_s, end_s, readings):
    track = ArmTrack(Robot(model="ur5", address="", home_rad=(0,) * 6, tool_length_m=0.16))
    for time_s in range(10):
        track.add(Arm(time_s=time_s, joints_rad=[time_s / 10, 0, 0, 0, 0, 0]))
    shoulders_m = np.array([shoulder.end_m for _, shoulder, *_ in track.swept(start_s, end_s)])
    tenths_rad = sorted(10 * np.arctan2(shoulders_m[:, 0], -shoulders_m[:, 1]))
    assert (tenths_rad[0], tenths_rad[-1]) == pytest.approx((readings[0], readings[-1]))
    assert (np.diff(tenths_rad) <= 0.301).all()
