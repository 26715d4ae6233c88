import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import ValidationError
from scipy.spatial.transform import Rotation

from kitter.cell.camera import Camera, Transform
from kitter.cell.robot import Robot
from kitter.v1.motion_pb2 import Arm
from kitter.vision.arm_track import ArmTrack
from kitter.vision.pinhole import Pinhole


def looking_down(tilt_rad=0.0, spin_rad=0.0):
    rotation = Rotation.from_euler("xz", [math.pi + tilt_rad, spin_rad])
    transform = Transform(translation_m=(0.5, 0, 1), quaternion_xyzw=tuple(rotation.as_quat()))
    return Pinhole(
        Camera(source="", size_px=(640, 480), focal_px=(1000, 900), centre_px=(320, 240), base_tform_camera=transform)
    )


def test_a_point_lands_where_a_ruler_says():
    assert looking_down().to_pixels([0.6, 0.1, 0.5]) == pytest.approx([320 + 200, 240 - 180])


@settings(derandomize=True, deadline=None)
@given(*(st.floats(-limit, limit) for limit in (0.6, 3.1, 0.3, 0.3, 0.1, 1.5)))
def test_a_pose_survives_the_way_to_pixels_and_back(tilt_rad, spin_rad, x_m, y_m, z_m, yaw_rad):
    pinhole, centre_m = looking_down(tilt_rad, spin_rad), (0.5 + x_m, y_m, z_m)
    pose = pinhole.pose_of(*pinhole.to_pixels(centre_m), pinhole.angle_of(centre_m, yaw_rad), z_m)
    assert pose == pytest.approx((*centre_m[:2], yaw_rad), abs=1e-6)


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
    assert sorted(10 * np.arctan2(shoulders_m[:, 0], -shoulders_m[:, 1])) == pytest.approx(readings)
