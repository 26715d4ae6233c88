"""A grasp holds by contact, or fails."""

import numpy as np
import pytest

from kitter.example import all_parts, gearbox
from kitter.robot.kinematics import pointing_down
from kitter.simulation.items import FASTENERS, Shape
from kitter.simulation.layout import simulated_cell
from kitter.simulation.physics import TICK_S, Body, Physics
from kitter.simulation.ur import Targets

ROBOT = simulated_cell([gearbox()], "localhost", 1).robot
CARRIED = [Shape(part, cup=part in FASTENERS) for part in all_parts() if part != "housing"]


def glide(physics, start, end, seconds, force_n):
    """Each end is the tool's x, y, z and yaw, and the opening."""
    joints = physics.joints_rad
    for share in (1 - np.cos(np.linspace(0, np.pi, round(seconds / TICK_S)))) / 2:
        *pose, opening_m = np.add(start, share * np.subtract(end, start))
        joints = ROBOT.kinematics.nearest(pointing_down(*pose), joints)
        physics.tick(Targets(joints, np.zeros(6), opening_m, force_n))
    return np.abs(physics.joints_rad - joints).max()


def carry(shape, *, force_n=20, off_m=(0.002, 0.002), mass_kg=None):
    """Try to take it from (0.4, 0.1) to (0.7, 0). Returns where it lies, and what was gripped on the way."""
    physics = Physics(
        ROBOT, [Body(shape.size_m, mass_kg or (0.34 if shape.cup else shape.form.mass_kg), not shape.boxy)]
    )
    physics.put(0, 0.4 + off_m[0], 0.1 + off_m[1], 0.05)
    wide_m = shape.size_m[1] + 0.018
    here, gripped = (0.2, -0.22, 0.2, 0, 0.085), None
    for index, (goal, seconds) in enumerate(
        [
            ((0.4, 0.1, 0.1, 0, wide_m), 1.5),
            ((0.4, 0.1, 0.002, 0, wide_m), 0.5),
            ((0.4, 0.1, 0.002, 0, 0), 0.8),
            ((0.4, 0.1, 0.1, 0, 0), 0.4),
            ((0.7, 0, 0.1, 1, 0), 1.0),
            ((0.7, 0, 0.003, 1, 0), 0.4),
            ((0.7, 0, 0.003, 1, wide_m), 0.8),
            ((0.7, 0, 0.1, 1, wide_m), 0.5),
        ]
    ):
        assert glide(physics, here, here := goal, seconds, force_n) < 0.002
        if index == 4:
            gripped = physics.gripped(), physics.fingers_blocked, physics.opening_m
    assert not physics.fingers_blocked
    assert physics.opening_m == pytest.approx(wide_m, abs=0.0005)
    return physics.pose(0), gripped


@pytest.mark.parametrize("force_n", [20, 100])
@pytest.mark.parametrize("shape", CARRIED, ids=lambda shape: shape.part)
def test_every_part_is_carried_and_set_down_level(shape, force_n):
    pose, (body, blocked, opening_m) = carry(shape, force_n=force_n)
    assert (body, blocked) == (0, True)
    assert opening_m == pytest.approx(shape.size_m[1], abs=0.002)
    assert pose[:3, 3] == pytest.approx((0.7, 0, 0), abs=0.005)
    assert pose[2, 2] > 0.999


def test_fingers_beside_a_part_close_on_nothing():
    pose, (body, blocked, opening_m) = carry(Shape("ball-bearing"), off_m=(0.04, 0))
    assert (body, blocked) == (None, False)
    assert opening_m < 0.001
    assert pose[:2, 3] == pytest.approx((0.44, 0.1), abs=0.001)


def test_a_part_too_heavy_for_the_grip_stays_behind():
    pose, (body, _, _) = carry(Shape("cover"), mass_kg=5)
    assert body is None
    assert pose[:2, 3] == pytest.approx((0.4, 0.1), abs=0.01)
