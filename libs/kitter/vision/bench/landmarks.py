"""Judge a camera by the corners of the bench: whether it still sees them, sharply, and where they were."""

from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from kitter.v1.observations_pb2 import Unseen
from kitter.vision.bench.change import grown
from kitter.vision.images import Image, Mask, size_of

_Grey = NDArray[np.uint8]
_Points = NDArray[np.float32]

_DARKEST, _DARKEST_GAIN = 15, 0.3
"""A median level out of 255, and a share of the reference's."""
_LEAST_SHARPNESS = 0.45
_MOST_CORNERS, _LEAST_CORNERS, _LEAST_CORNERNESS = 80, 12, 3e-4
_LEAST_TRACKED = 0.2
_LEAST_LIKENESS = 0.6
_THUMBNAIL_PX = (32, 24)


class Condition(NamedTuple):
    fault: "Unseen.ValueType" = Unseen.UNSEEN_UNSPECIFIED
    shift_px: float = 0.0
    """How far the picture has moved from the reference."""


def is_dark(image: Image) -> bool:
    return _level(_halved(image)) < _DARKEST


class Landmarks:
    def __init__(self, reference: Image, covered: Mask) -> None:
        """What is `covered` may move, so it gives no landmark."""
        self._grey = _halved(reference)
        free = cv2.resize((~grown(covered, 2)).view(np.uint8), size_of(self._grey), interpolation=cv2.INTER_NEAREST)
        distinct = free * (cv2.cornerMinEigenVal(self._grey, 5) > _LEAST_CORNERNESS)
        corners = cv2.goodFeaturesToTrack(
            self._grey, _MOST_CORNERS, 0.001, max(free.shape) / 24, mask=distinct, blockSize=5
        )
        self._corners = np.asarray([] if corners is None else corners, np.float32).reshape(-1, 2)
        self._sharpness = _sharpness(self._grey, self._corners)

    def examine(self, image: Image) -> Condition:
        grey = _halved(image)
        gain = float(np.median((grey[::8, ::8] + 1.0) / (self._grey[::8, ::8] + 1.0)))
        if _level(grey) < _DARKEST or gain < _DARKEST_GAIN:
            return Condition(Unseen.UNSEEN_CAMERA_DARK)
        if len(self._corners) < _LEAST_CORNERS:
            return Condition()  # On a bench without features, neither blur nor a move shows.
        grey = np.asarray(cv2.convertScaleAbs(grey, alpha=1 / gain), np.uint8)
        # Coarse levels follow a long way, but parts that come and go mislead them.
        now = next((ends for levels in (0, 2, 4) if (ends := self._track(grey, levels)) is not None), None)
        sharpness = _sharpness(grey, self._corners if now is None else now) / self._sharpness
        blurred = np.percentile(sharpness, 70) < _LEAST_SHARPNESS
        if now is None and not (blurred and _likeness(grey, self._grey) > _LEAST_LIKENESS):
            return Condition(Unseen.UNSEEN_CAMERA_COVERED)
        if now is None or blurred:
            return Condition(Unseen.UNSEEN_CAMERA_BLURRED)
        return Condition(shift_px=2 * float(np.percentile(np.linalg.norm(now - self._corners, axis=1), 90)))

    def _track(self, grey: _Grey, levels: int) -> _Points | None:
        """Where all corners are, by the one motion that explains enough of them."""
        ends, found, errors = cv2.calcOpticalFlowPyrLK(
            self._grey, grey, self._corners, self._corners.copy(), winSize=(15, 15), maxLevel=levels
        )
        good = (found.ravel() == 1) & (errors.ravel() < 25)
        least = max(_LEAST_TRACKED * len(self._corners), _LEAST_CORNERS / 2)
        if good.sum() < least:
            return None
        motion, agree = cv2.estimateAffinePartial2D(self._corners[good], ends[good], ransacReprojThreshold=0.6)
        if motion is None or agree.sum() < least:
            return None
        return np.asarray(self._corners @ motion[:, :2].T + motion[:, 2], np.float32)


def _halved(image: Image) -> _Grey:
    return np.asarray(cv2.pyrDown(cv2.cvtColor(image, cv2.COLOR_BGR2GRAY)), np.uint8)


def _level(grey: _Grey) -> float:
    return max(float(np.median(grey[::8, ::8])), 1)


def _sharpness(grey: _Grey, corners: _Points) -> _Points:
    curvature = cv2.blur(cv2.convertScaleAbs(cv2.Laplacian(grey, cv2.CV_16S)), (7, 7))
    columns, rows = np.clip(np.rint(corners).astype(int), 0, np.subtract(size_of(grey), 1)).T
    return np.asarray(curvature[rows, columns], np.float32) + 0.5


def _likeness(first: _Grey, second: _Grey) -> float:
    thumbnails = (cv2.resize(grey, _THUMBNAIL_PX, interpolation=cv2.INTER_AREA) for grey in (first, second))
    return float(cv2.matchTemplate(next(thumbnails), next(thumbnails), cv2.TM_CCOEFF_NORMED)[0, 0])
