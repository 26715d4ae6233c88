"""The emulated controller, as a plain ur_rtde script meets it."""

import asyncio
import json
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kitter.launch.ports import own_loopback_host
from kitter.robot.kinematics import Kinematics
from kitter.simulation.ur import Controller, serving
from kitter.simulation.ur.moves import Move, joint_path

ARM = Kinematics.of("ur5", 0.16)
START_RAD = [2.9, -1.67, 1.85, -1.75, -1.57, -1.8]
SCRIPT = """
import json, os, sys
from rtde_control import RTDEControlInterface

control = RTDEControlInterface(sys.argv[1], rt_priority=-1)
moved = control.moveL_FK(json.loads(sys.argv[2]), 0.25, 1.0)
try:
    RTDEControlInterface(sys.argv[1], rt_priority=-1)
except RuntimeError as error:
    print(json.dumps([moved, str(error)]), flush=True)
os._exit(0)
"""


async def test_a_blocking_straight_move_and_a_second_client():
    controller, host = Controller(ARM, START_RAD), own_loopback_host()
    goal = ARM.tool_pose(START_RAD)
    goal[2, 3] -= 0.15
    goal_rad, tool_m = ARM.nearest(goal, START_RAD), []
    async with serving(controller, host), asyncio.timeout(60):
        client = await asyncio.create_subprocess_exec(
            sys.executable, "-c", SCRIPT, host, json.dumps(goal_rad.tolist()), stdout=asyncio.subprocess.PIPE
        )
        while client.returncode is None:
            time_s = controller.time_s + 0.02
            controller.sense(time_s, controller.targets(time_s).joints_rad, 0.085, False)
            tool_m.append(ARM.tool_pose(controller.joints_rad)[:3, 3])
            await asyncio.sleep(0.005)
    moved, refusal = json.loads((await client.stdout.read()).splitlines()[-1])
    assert moved
    assert "already in use" in refusal
    assert controller.joints_rad == pytest.approx(goal_rad)
    assert np.allclose(np.array(tool_m)[:, :2], goal[:2, 3], atol=2e-4)


@given(st.floats(0.01, 3), st.floats(0.1, 3), st.floats(0.5, 10), st.floats(0, 1))
def test_a_move_keeps_its_limits_and_brakes_on_its_path(length_rad, speed, acceleration, share):
    move = Move.along(*joint_path(np.zeros(6), np.full(6, length_rad)), 10.0, speed, acceleration)
    times_s = np.linspace(10.0, move.end_s, 50)
    speeds = np.diff([move.at(time_s)[0][0] for time_s in times_s]) / np.diff(times_s)
    assert 0 <= speeds.min() <= speeds.max() <= speed * 1.001
    assert np.abs(np.diff(speeds) / np.diff(times_s)[1:]).max() <= acceleration * 1.001
    assert move.at(move.end_s + 1)[0] == pytest.approx(length_rad)

    time_s = 10.0 + share * (move.end_s - 10.0)
    braked = move.braked(time_s, 0.15)
    assert braked.at(time_s)[0] == pytest.approx(move.at(time_s)[0], abs=1e-6)
    assert move.at(time_s)[0][0] - 1e-6 <= braked.at(time_s + 1)[0][0] <= length_rad + 1e-6
