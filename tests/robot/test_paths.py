"""The compiled checks and `motion plan`, against plain geometry that shares no code with them."""

import json
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from kitter.errors import BadInput
from kitter.robot.kinematics import transform
from kitter.robot.paths.model import CollisionModel, Obstacle
from kitter.robot.paths.urdf import read_arm
from support.commands import kitter

AXES, LENGTH_M, RADIUS_M = ("z", "y", "y", "x"), 0.3, 0.04
CENTRES_M = [(0.1, 0.0, 0.0), (0.2, 0.02, 0.0), (0.3, 0.0, 0.05)]
WALL = {"shape": "box", "size": [0.5, 0.004, 0.5], "position": [0.9, 0, 0], "quaternion_xyzw": [0, 0, 0, 1]}


def urdf():
    """Four like links on a pedestal, which is to be left out."""
    ball = '<collision><origin xyz="{} {} {}"/><geometry><sphere radius="0.04"/></geometry></collision>'
    text = '<robot name="r"><link name="floor"/><link name="base_link"/><joint name="pedestal" type="fixed">'
    text += '<parent link="floor"/><child link="base_link"/><origin xyz="0 0 9"/></joint>'
    for n, axis in enumerate(AXES):
        text += f'<link name="l{n}">{"".join(ball.format(*centre_m) for centre_m in CENTRES_M)}</link>'
        text += f'<joint name="j{n}" type="revolute"><parent link="{f"l{n - 1}" if n else "base_link"}"/>'
        text += f'<child link="l{n}"/><origin xyz="{LENGTH_M * bool(n)} 0 0" rpy="0.1 0 0.2"/>'
        text += (
            f'<axis xyz="{" ".join(str(int(axis == each)) for each in "xyz")}"/><limit lower="-3" upper="3"/></joint>'
        )
    return f"{text}</robot>"


def clearance_m(joints_rad, solids):
    """For poses (n, 4): the least gap to any solid, and between links that are no neighbours."""
    turn, at_m, links = Rotation.identity(len(joints_rad)), np.zeros((len(joints_rad), 3)), []
    for n, axis in enumerate(AXES):
        at_m = at_m + turn.apply([LENGTH_M * bool(n), 0, 0])
        turn = turn * Rotation.from_euler("xyz", [0.1, 0, 0.2]) * Rotation.from_euler(axis, joints_rad[:, n : n + 1])
        links.append([at_m + turn.apply(centre_m) for centre_m in CENTRES_M])
    apart = [(a, b) for first, second in ((0, 2), (0, 3), (1, 3)) for a in links[first] for b in links[second]]
    gaps_m = [np.linalg.norm(a - b, axis=1) - 2 * RADIUS_M for a, b in apart]
    for solid in solids:
        for centres_m in (each for link in links for each in link):
            x, y, z = np.abs(Rotation.from_quat(solid["quaternion_xyzw"]).inv().apply(centres_m - solid["position"])).T
            size = solid["size"]
            outside_m = {
                "box": lambda: [x - size[0] / 2, y - size[1] / 2, z - size[2] / 2],  # noqa: B023
                "cylinder": lambda: [np.hypot(x, y) - size[0], z - size[1] / 2],  # noqa: B023
                "sphere": lambda: [np.sqrt(x * x + y * y + z * z) - size[0]],  # noqa: B023
            }[solid["shape"]]()
            gaps_m.append(np.linalg.norm(np.maximum(outside_m, 0), axis=0) - RADIUS_M)
    return np.min(gaps_m, axis=0)


@pytest.fixture(scope="module")
def robot(tmp_path_factory):
    path = tmp_path_factory.mktemp("robot") / "robot.urdf"
    path.write_text(urdf())
    return path


@pytest.fixture(scope="module")
def chain(robot):
    return read_arm(robot, None).chain


@settings(max_examples=150)
@given(st.integers(0, 2**32))
def test_both_checks_agree_with_plain_geometry(chain, seed):
    random, solids, obstacles = np.random.default_rng(seed), [], []
    for shape, sizes in (("box", 3), ("cylinder", 2), ("sphere", 1)):
        size_m, at_m, turn = (
            random.uniform(0.002, 0.3, sizes),
            random.uniform(-0.8, 0.8, 3),
            Rotation.random(rng=random),
        )
        solids.append({"shape": shape, "size": size_m, "position": at_m, "quaternion_xyzw": turn.as_quat()})
        obstacles.append(Obstacle(shape, size_m, transform(at_m, turn.as_euler("xyz"))))
    model, ends_rad = CollisionModel(chain, obstacles, 0.0), random.uniform(-2.5, 2.5, (2, 4))
    line_rad = np.linspace(*ends_rad, 1500)
    gaps_m = clearance_m(line_rad, solids)
    assert (model.free(line_rad) == (gaps_m >= 0)).all()
    if not 0 <= gaps_m.min() < 0.002:  # Nearer than that, the samples cannot say.
        assert model.free_line(ends_rad) == (gaps_m.min() > 0)


def plan(tmp_path, problems, *options, code=0):
    path = tmp_path / "problems.jsonl"
    path.write_text("\ufeff" + "\r\n\r\n".join(p if isinstance(p, str) else json.dumps(p) for p in problems))
    return kitter("motion", "plan", path, "--json", *options, code=code)


def test_plan_leads_round_a_thin_wall_or_says_why_not(robot, tmp_path):
    across = {"start": [-1.4, 0, 0, 0], "goal": [0.6, 0, 0, 0], "obstacles": [WALL]}
    problems = [
        across,
        across | {"goal": [-0.2, 0, 0, 0], "obstacles": [WALL | {"size": [0.5, 1, 1]}]},
        across | {"start": [3.1, 0, 0, 0]},
    ]
    said = plan(tmp_path, problems, "--robot", robot, "--margin=0.02")
    found, in_the_wall, too_far = map(json.loads, said.stdout.splitlines())
    path_rad = np.array(found["path"])
    assert path_rad[[0, -1]].tolist() == [across["start"], across["goal"]]
    assert len(path_rad) > 2
    samples_rad = np.vstack([np.linspace(*leg, 2000) for leg in pairwise(path_rad)])
    grown = WALL | {"size": np.add(WALL["size"], 0.02)}
    assert clearance_m(samples_rad, [grown]).min() > 0
    assert (in_the_wall["path"], in_the_wall["reason"]) == (None, "the goal is in collision or within the margin")
    assert too_far["reason"] == "the start is beyond a joint's limit"


def test_kitters_own_ur5_stands_in_base_link(tmp_path):
    stretched = {"start": [0] * 6, "goal": [0.1, 0, 0, 0, 0, 0]}
    balls = [{"shape": "sphere", "size": [0.1], "position": [x_m, 0, 0.09]} for x_m in (0.6, -0.6)]
    said = plan(tmp_path, [stretched | {"obstacles": [ball]} for ball in balls])
    assert [bool(json.loads(line)["path"]) for line in said.stdout.splitlines()] == [False, True]


def test_a_bad_problem_is_named_with_its_line(tmp_path):
    fine = {"start": [0] * 6, "goal": [0] * 6, "obstacles": []}
    said = plan(tmp_path, [fine, fine | {"obstacles": [WALL | {"size": [1, 1]}]}], code=2)
    assert "problems.jsonl:3: obstacles[1]: the size of a box is 3 long, not 2" in said.stderr
    assert not said.stdout


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("</robot>", "", "not valid XML"),
        (
            '<sphere radius="0.04"/>',
            '<mesh filename="a.stl"/>',
            "the link 'l0' has a collision shape that is no sphere",
        ),
        ('"revolute"', '"prismatic"', "the joint 'j0' is not part of one chain"),
        ('lower="-3"', 'lower="nan"', "the joint 'j0' has 'nan 3' where it needs 2 numbers"),
        ('<child link="l3"/>', '<child link="l0"/>', "missing or has two parents"),
    ],
)
def test_a_urdf_that_cannot_be_used_says_why(tmp_path, old, new, cause):
    (tmp_path / "bad.urdf").write_text(urdf().replace(old, new))
    with pytest.raises(BadInput, match=f"bad.urdf: .*{cause}"):
        read_arm(tmp_path / "bad.urdf", None)
