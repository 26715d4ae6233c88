"""The cell file's checks, the calibration file, `doctor` for a robot, and `up`."""

import asyncio
import json
import re
import signal
from contextlib import asynccontextmanager

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from kitter.cell.file import read_cell
from kitter.cell.places import Box
from kitter.client import AsyncClient
from kitter.errors import BadInput, Refused
from kitter.files.documents import to_yaml
from kitter.robot.control.examination import examine_robot
from kitter.robot.rehearsal import surveyed_planner
from kitter.runtime.clock import Clock
from kitter.simulation.snapshot import Person, Snapshot
from kitter.simulation.ur import Controller, serving
from kitter.simulation.ur.controller import Program
from kitter.v1.motion_pb2 import GetRobotRequest, HomeRequest
from kitter_simulator.camera import CameraStream
from support.commands import KITTER, kitter
from support.robot_rig import cell_for

NOMINAL = {
    "shoulder": (0, 0, 0.089159, 0, 0, 0),
    "upper_arm": (0, 0, 0, np.pi / 2, 0, 0),
    "forearm": (-0.425, 0, 0, 0, 0, 0),
    "wrist_1": (-0.39225, 0, 0.10915, 0, 0, 0),
    "wrist_2": (0, -0.09465, 0, np.pi / 2, 0, 0),
    "wrist_3": (0, 0.0823, 0, np.pi / 2, np.pi, np.pi),
}
ORIGINS = np.add(list(NOMINAL.values()), np.random.default_rng(0).normal(0, 0.001, (6, 6)))


@pytest.fixture
def cell_file(tmp_path):
    """A real cell's, whose arm has a calibration."""
    origins = [dict(zip(("x", "y", "z", "roll", "pitch", "yaw"), row, strict=True)) for row in ORIGINS.tolist()]
    (tmp_path / "arm.yaml").write_text(json.dumps({"kinematics": dict(zip(NOMINAL, origins, strict=True))}))
    text = to_yaml(cell_for(serial="2018350000", risk_assessment="RA-7"))
    (tmp_path / "cell.yaml").write_text(text.replace("robot:\n", "robot:\n  calibration: arm.yaml\n"))
    return tmp_path / "cell.yaml"


def edit(path, pattern, new):
    text, changes = re.subn(pattern, new, path.read_text(), count=1)
    assert changes
    path.write_text(text)


def test_a_calibrated_arm_follows_its_file_and_is_solved_exactly(cell_file):
    arm = read_cell(cell_file).robot.kinematics
    for joints_rad in np.random.default_rng(1).uniform(0.3, 2.8, (20, 6)):
        at_m, turn = np.zeros(3), Rotation.identity()
        for origin, angle_rad in zip(ORIGINS, joints_rad, strict=True):
            at_m = at_m + turn.apply(origin[:3])
            turn = turn * Rotation.from_euler("xyz", origin[3:]) * Rotation.from_euler("z", angle_rad)
        pose = arm.tool_pose(joints_rad)
        assert pose[:3, 3] == pytest.approx(at_m + turn.apply([0, 0, arm.tool_length_m]), abs=1e-9)
        assert arm.nearest(pose, joints_rad + 0.05) == pytest.approx(joints_rad, abs=1e-4)


@pytest.mark.parametrize(
    ("pattern", "new", "cause"),
    [
        ("model: ur5", "model: ur5e", r"arm.yaml:1: shoulder is 73 mm .* another model"),
        ("arm.yaml", "lost.yaml", "lost.yaml: No such file"),
        (r"  address: .*\n", "", "the key 'address' is missing"),
        (r"  address: .*", r"\g<0>:30004", "without a port"),
        ("tool_length_m: 0.16", "tool_length_m: 160", r"cell.yaml:\d+: robot.tool_length_m: should be less"),
        ("tool_speed_m_s: 0.5", "tool_speed_m_s: 250", "tool_speed_m_s: should be less than or equal to 1"),
        ("tool_speed_m_s: 0.5", "payload_kg: 4.5", "more than the arm's 5 kg"),
        ("tool_speed_m_s: 0.5", "payload_kg: 0.05", "has cups of .* kg, more than"),
        ("1.9327", "110.7", "give radians"),
        ("-1.5708", "1.5708", "must point down at home"),
        ("0.715", "0.95", r"cell.yaml:\d+: slot-1 is out of the arm's reach"),
        ("0.715", "0.6", "slot-1 overlaps bin-"),
        (r"1\.35", "1.25", "slot-1 reaches into the operator's zone"),
        ("-0.025", "0.0", "is covered by the obstacle 'bench'"),
        (r"operator_zone:\n(  .*\n)+", "", "the key 'operator_zone' is missing"),
    ],
)
def test_a_wrong_cell_file_is_refused_on_load(cell_file, pattern, new, cause):
    edit(cell_file, pattern, new)
    with pytest.raises(BadInput, match=cause):
        read_cell(cell_file)


def test_a_place_that_the_whole_arm_cannot_get_to_is_refused():
    cell = cell_for()
    shelf = Box(centre_m=(0.715, 0.16, 0.25), size_m=(0.1, 0.1, 0.02))
    with pytest.raises(BadInput, match="the arm cannot serve slot-3"):
        surveyed_planner(cell.model_copy(update={"obstacles": {"shelf": shelf}}), None)


async def failed_checks(robot):
    return {check: message async for check, ok, message in examine_robot(robot) if not ok}


async def test_doctor_finds_what_is_wrong_with_a_robot_and_starts_nothing(cell_file):
    robot = read_cell(cell_file).robot
    assert list(await failed_checks(robot)) == ["robot link"]
    controller = Controller(robot.kinematics, robot.home_rad)
    async with serving(controller, robot.address):
        said = await asyncio.to_thread(kitter, "doctor", "--config", cell_file)
        assert re.search(r"ok +calibration", said.stdout)
        assert list(await failed_checks(robot.model_copy(update={"calibration": None}))) == ["calibration"]
        assert (controller.program, controller.payload_kg) == (Program.STOPPED, 0)

    controller = Controller(robot.kinematics, robot.home_rad, e_series=True)
    controller.switch_to_local()
    controller.emergency_stop()
    async with serving(controller, robot.address):
        failed = await failed_checks(robot)
    assert list(failed) == ["robot model", "remote", "safety mode", "power", "gripper"]
    assert "is a ur5e, and the cell file says ur5" in failed["robot model"]


def test_up_needs_a_commissioned_cell_and_claims_no_folder_without_one(cell_file, own_home):
    edit(cell_file, r"  risk_assessment: .*\n", "")
    assert "a real cell needs 'risk_assessment'" in kitter("up", "--config", cell_file, code=2).stderr
    assert not own_home.exists()


@asynccontextmanager
async def camera_of(cell):
    bare = Snapshot(cell.robot.home_rad, 0.085, [], Person())
    streaming = asyncio.create_task(CameraStream(cell, Clock(), seed=0).run(lambda: bare))
    try:
        yield
    finally:
        streaming.cancel()


async def test_up_without_a_robot_never_calls_on_it(cell_file, own_home):
    cell, calls = read_cell(cell_file), []
    robot = await asyncio.start_server(lambda *streams: calls.append(streams), cell.robot.address, 30004)
    pipe = asyncio.subprocess.PIPE
    async with robot, camera_of(cell), asyncio.timeout(120):
        up = await asyncio.create_subprocess_exec(
            KITTER, "up", "--config", cell_file, "--no-robot", "--json", stdout=pipe, stderr=pipe
        )
        try:
            assert b"The cell is ready" in (said := await up.stderr.readline()), said
            client = AsyncClient.local()
            status = await client.motion.GetRobot(GetRobotRequest())
            with pytest.raises(Refused, match="without a robot"):
                await client.motion.Home(HomeRequest(epoch=status.epoch))
            await client.close()
        finally:
            up.send_signal(signal.SIGINT)
            score, _ = await up.communicate()
    assert (status.no_robot, bool(status.epoch), calls) == (True, True, [])
    assert (up.returncode, json.loads(score)["steps"]) == (0, 0)
    assert json.loads((own_home / "home.json").read_text())["kind"] == "real"
