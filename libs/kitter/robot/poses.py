"""Between a pose as a matrix and as a message."""

import numpy as np
from scipy.spatial.transform import Rotation

from kitter.errors import BadInput
from kitter.robot.kinematics import Array, transform
from kitter.v1.motion_pb2 import Pose


def as_message(pose: Array) -> Pose:
    return Pose(translation_m=pose[:3, 3], quaternion_xyzw=Rotation.from_matrix(pose[:3, :3]).as_quat())


def as_matrix(pose: Pose) -> Array:
    whole = len(pose.translation_m) == 3 and len(pose.quaternion_xyzw) == 4
    if not (whole and np.isfinite(pose.translation_m).all() and abs(np.linalg.norm(pose.quaternion_xyzw) - 1) < 0.01):
        raise BadInput("a pose needs three lengths, and a quaternion of four numbers and of length 1")
    matrix = transform(list(pose.translation_m))
    matrix[:3, :3] = Rotation.from_quat(list(pose.quaternion_xyzw)).as_matrix()
    return matrix
