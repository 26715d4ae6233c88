"""Read pairs of poses: the gripper in the robot's base, and a target as the camera saw it at that moment."""

import math
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy.spatial.transform import RigidTransform, Rotation

from kitter.errors import BadInput
from kitter.files.numbers import number_in
from kitter.files.tables import Row, read_table
from kitter.files.text import replacing

MAX_PAIRS = 10_000
_FARTHEST_M = 10.0
_AXES = ("x", "y", "z", "qx", "qy", "qz", "qw")
_COLUMNS = [f"{thing}_{axis}" for thing in ("gripper", "target") for axis in _AXES]


@dataclass(frozen=True)
class Pairs:
    base_tform_gripper: RigidTransform
    camera_tform_target: RigidTransform


def read_pairs(path: Path) -> Pairs:
    rows = read_table(path, _COLUMNS)
    if not 0 < len(rows) <= MAX_PAIRS:
        raise BadInput(f"{path}: has {len(rows)} pairs; give at least one and at most {MAX_PAIRS}")
    return Pairs(_poses(rows, "gripper"), _poses(rows, "target"))


def write_pairs(path: Path, pairs: Pairs) -> None:
    poses = (pairs.base_tform_gripper, pairs.camera_tform_target)
    rows = np.hstack([values for pose in poses for values in (pose.translation, pose.rotation.as_quat())])
    with replacing(path) as file:
        np.savetxt(file, rows, fmt="%.7f", delimiter=",", header=",".join(_COLUMNS), comments="")


def _poses(rows: list[Row], thing: str) -> RigidTransform:
    values = [[number_in(row, f"{thing}_{axis}") for axis in _AXES] for row in rows]
    for row, pose in zip(rows, values, strict=True):
        if (distance_m := math.hypot(*pose[:3])) > _FARTHEST_M:
            raise BadInput(f"{row.place}: the {thing} is {distance_m:.0f} m away; give positions in metres")
        if abs((length := math.hypot(*pose[3:])) - 1) > 0.02:
            raise BadInput(f"{row.place}: the {thing}'s quaternion has the length {length:.3g}, not 1")
    poses = np.array(values)
    return RigidTransform.from_components(poses[:, :3], Rotation.from_quat(poses[:, 3:]))
