"""The ChArUco board: its pattern, and its corners in a picture."""

import io
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

import cv2
import numpy as np
import PIL.Image
import PIL.ImageOps
from numpy.typing import NDArray

from kitter.vision.images import Image

SQUARES = (7, 5)
SQUARE_MM = 35.0
"""With a margin, it fills a sheet of A4 or of letter paper."""
LEAST_CORNERS = 12
_PRINTED_PX_PER_MM, _MARGIN_MM = 10, 12


class Corners(NamedTuple):
    on_board_m: NDArray[np.float32]
    """Shape (n, 3). The board's x runs right, and its y down."""
    in_picture_px: NDArray[np.float32]
    """Shape (n, 2)."""


@dataclass(frozen=True)
class Board:
    square_m: float = SQUARE_MM / 1000

    def pattern(self, square_px: int) -> NDArray[np.uint8]:
        return np.asarray(self._charuco.generateImage((SQUARES[0] * square_px, SQUARES[1] * square_px)), np.uint8)

    def find(self, image: Image) -> Corners | None:
        """None unless enough of it shows."""
        corners_px, ids, _, _ = cv2.aruco.CharucoDetector(self._charuco).detectBoard(image)
        if ids is None or len(ids) < LEAST_CORNERS:
            return None
        on_board_m = np.asarray(self._charuco.getChessboardCorners(), np.float32).reshape(-1, 3)[
            ids.ravel().astype(int)
        ]
        return Corners(on_board_m, np.asarray(corners_px, np.float32).reshape(-1, 2))

    @cached_property
    def _charuco(self) -> cv2.aruco.CharucoBoard:
        markers = cv2.aruco.getPredefinedDictionary(cv2.aruco.DICT_4X4_50)
        return cv2.aruco.CharucoBoard(SQUARES, self.square_m, 0.72 * self.square_m, markers)


def printable(form: Literal["PDF", "PNG"]) -> bytes:
    pattern = PIL.Image.fromarray(Board().pattern(round(SQUARE_MM * _PRINTED_PX_PER_MM)))
    sheet, file = PIL.ImageOps.expand(pattern, _MARGIN_MM * _PRINTED_PX_PER_MM, 255), io.BytesIO()
    sheet.convert("1").save(file, form, dpi=(25.4 * _PRINTED_PX_PER_MM,) * 2)
    return file.getvalue()
