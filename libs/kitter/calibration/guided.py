"""Collect views of the board while a person moves the arm, and find the lens and the pairs of poses from them."""

import math
from typing import NamedTuple

import cv2
import numpy as np
from scipy.spatial.transform import RigidTransform, Rotation

from kitter.calibration.board import Board, Corners
from kitter.calibration.chain import Chain
from kitter.calibration.pairs import Pairs
from kitter.errors import BadInput
from kitter.vision.images import Image, Size, size_of

_NEW_POSE_M, _NEW_POSE_RAD = 0.04, math.radians(8)
_ENOUGH_SWING_RAD = math.radians(10)
_WORST_ERROR_PX, _WORST_FOCAL_DOUBT = 2.0, 0.01
_THIRDS = (("top", "middle", "bottom"), ("left", "centre", "right"))


class Lens(NamedTuple):
    size_px: Size
    focal_px: tuple[float, float]
    centre_px: tuple[float, float]
    distortion: tuple[float, ...]
    error_px: float
    """The root mean square by which it misses the corners."""


class Collection:
    def __init__(self, board: Board) -> None:
        self._board = board
        self._poses: list[RigidTransform] = []
        self.corners: list[Corners] = []
        self._size_px = (0, 0)

    def __len__(self) -> int:
        return len(self._poses)

    def offer(self, base_tform_gripper: RigidTransform, image: Image) -> str:
        """Keep a view, taken with the arm at rest, if it is a new one. Returns what to do next."""
        steps = (pose.inv() * base_tform_gripper for pose in self._poses)
        if all(np.linalg.norm(s.translation) > _NEW_POSE_M or s.rotation.magnitude() > _NEW_POSE_RAD for s in steps):
            if (corners := self._board.find(image)) is None:
                return "The camera does not see enough of the board. Turn its face to the camera"
            self._poses.append(base_tform_gripper)
            self.corners.append(corners)
            self._size_px = size_of(image)
        return self._advice()

    def solve(self) -> tuple[Lens, Pairs]:
        on_board_m, in_picture_px = zip(*self.corners, strict=True)
        # Fewer terms than OpenCV's default, since a few views of a small board would let the others run wild.
        flags = cv2.CALIB_FIX_K3 | cv2.CALIB_ZERO_TANGENT_DIST
        error_px, matrix, distortion, turns, shifts_m, doubts, *_ = cv2.calibrateCameraExtended(
            on_board_m, in_picture_px, self._size_px, np.eye(3), np.zeros(5), flags=flags
        )
        (focal_x, _, centre_x), (_, focal_y, centre_y), _ = matrix.tolist()
        if not error_px < _WORST_ERROR_PX:
            raise BadInput(
                f"no lens fits the views, which miss by {error_px:.1f} pixels; mount the board flat and stiff"
            )
        if not doubts.ravel()[0] < _WORST_FOCAL_DOUBT * focal_x:
            raise BadInput("the views cannot determine the focal length; tilt the board more, and bring it nearer")
        lens = Lens(
            self._size_px, (focal_x, focal_y), (centre_x, centre_y), tuple(distortion.ravel().tolist()), error_px
        )
        targets = RigidTransform.from_components(
            np.reshape(shifts_m, (-1, 3)), Rotation.from_rotvec(np.reshape(turns, (-1, 3)))
        )
        return lens, Pairs(RigidTransform.concatenate(self._poses), targets)

    def _advice(self) -> str:
        points_px = np.vstack([corners.in_picture_px for corners in self.corners])
        seen, *_ = np.histogramdd(points_px[:, ::-1], bins=3, range=[(0, side) for side in self._size_px[::-1]])
        row, column = np.unravel_index(seen.argmin(), seen.shape)
        poses = RigidTransform.concatenate(self._poses)
        steady = Chain(poses, poses).least_swing_rad() < _ENOUGH_SWING_RAD
        tilt = "tilt it by 25 degrees or so, another way than before" if steady else "turn it a little"
        return f"Bring the board toward the picture's {_THIRDS[0][row]} {_THIRDS[1][column]}, {tilt}, and let go"
