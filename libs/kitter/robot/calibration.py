"""Read one arm's factory calibration, from the file that Universal Robots' `ur_calibration` writes."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from kitter.errors import BadInput
from kitter.files.documents import Document, YamlFile
from kitter.robot.kinematics import Kinematics, transform

_MOST_OFF_M, _MOST_OFF_RAD = 0.01, 0.03
"""A calibration moves a joint by a few millimetres. The models differ by centimetres."""


class _Origin(Document):
    """A joint's frame in the one before."""

    x: float
    y: float
    z: float
    roll: float
    pitch: float
    yaw: float


class _Origins(Document):
    shoulder: _Origin
    upper_arm: _Origin
    forearm: _Origin
    wrist_1: _Origin
    wrist_2: _Origin
    wrist_3: _Origin
    hash: str = ""


class _Calibration(Document):
    kinematics: _Origins


def calibrated(nominal: Kinematics, path: Path) -> Kinematics:
    file = YamlFile(path)
    origins = [(name, origin) for name, origin in file.as_model(_Calibration).kinematics if name != "hash"]
    corrections, across = [], np.eye(4)
    for (name, origin), link, d_m in zip(origins, nominal.links, nominal.d_m, strict=True):
        # The file's frames have a link's length along its axis before the joint, and the maker's have it after.
        back = transform((0, 0, -d_m))
        given = transform((origin.x, origin.y, origin.z), (origin.roll, origin.pitch, origin.yaw))
        correction, across = np.linalg.inv(across) @ given @ back, back @ link
        off = np.abs(correction - np.eye(4))
        if off[:3, 3].max() > _MOST_OFF_M or off[:3, :3].max() > _MOST_OFF_RAD:
            raise BadInput(
                f"{path}:{file.line_of(('kinematics', name))}: {name} is {1000 * off[:3, 3].max():.0f} mm and "
                f"{np.degrees(off[:3, :3].max()):.0f}° off the robot's model; is this the file of another model?"
            )
        corrections.append(correction)
    return replace(nominal, corrections=np.array(corrections))
