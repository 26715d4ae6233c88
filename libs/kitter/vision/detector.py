"""Find parts, hands and the robot in a picture with an ONNX network."""

import math
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray

from kitter.files.models import open_network, read_card, read_files
from kitter.vision.card import NETWORK_FILE, STRIDE_PX, Card, Look
from kitter.vision.images import Image, Mask, scaled, scaled_px

MASK_STEP_PX = 4
SIDE_MULTIPLE_PX = 16
OUTPUTS = ("centre", "look", "offset", "turn", "cover")
"""Maps of shape (1, channels, rows, columns), one value a tile:

centre  the logit that a part's centre is here
look    a logit for each of the card's looks
offset  x and y from the tile to that centre, in tiles
turn    cosine and sine of the part's angle times its symmetry
cover   the logits that a hand, and that the robot, is here
"""

_Map = NDArray[np.float32]
_PEAK_WINDOW = np.ones((3, 3), np.uint8)
_SAME_PART_TILES = 1.5


@dataclass(frozen=True)
class Found:
    """A part in a picture."""

    look: Look
    x_px: float
    y_px: float
    angle_rad: float
    """The direction of its length, from x toward y; 0 if it is round."""
    score: float


@dataclass(frozen=True)
class Findings:
    parts: list[Found]
    """Best first."""
    hand: Mask
    """One value for each square of `MASK_STEP_PX`."""
    robot: Mask
    """Likewise."""


class Detector:
    def __init__(self, folder: Path) -> None:
        self.card = read_card(folder, Card, "a detector")
        self._network = open_network(read_files(folder, self.card.files)[NETWORK_FILE], threads=1)

    def detect(self, image: Image) -> Findings:
        small = scaled(image, self.card.scale)
        height, width = small.shape[:2]
        padding = (0, -height % SIDE_MULTIPLE_PX, 0, -width % SIDE_MULTIPLE_PX)
        maps = self._network(cv2.copyMakeBorder(small, *padding, cv2.BORDER_REPLICATE)[None])
        rows, columns = math.ceil(height / STRIDE_PX), math.ceil(width / STRIDE_PX)
        centre, looks, offsets, turns, cover = (values[0, :, :rows, :columns] for values in maps)
        mask_size = (image.shape[1] // MASK_STEP_PX, image.shape[0] // MASK_STEP_PX)
        hand, robot = (cv2.resize(logits, mask_size) > 0 for logits in cover)
        return Findings(self._parts(centre[0], looks, offsets, turns), hand, robot)

    def _parts(self, centre: _Map, looks: _Map, offsets: _Map, turns: _Map) -> list[Found]:
        scores = 0.5 + 0.5 * np.tanh(centre / 2)
        peaks = np.argwhere((scores >= self.card.threshold) & (scores == cv2.dilate(scores, _PEAK_WINDOW)))
        tile_px = STRIDE_PX / self.card.scale
        parts: list[Found] = []
        for row, column in sorted(peaks.tolist(), key=lambda peak: -scores[*peak]):
            dx, dy = offsets[:, row, column].tolist()
            x_px, y_px = scaled_px(column + dx, tile_px), scaled_px(row + dy, tile_px)
            if any(math.hypot(x_px - other.x_px, y_px - other.y_px) < _SAME_PART_TILES * tile_px for other in parts):
                continue
            look = self.card.looks[looks[:, row, column].argmax()]
            cosine, sine = turns[:, row, column]
            angle_rad = math.atan2(sine, cosine) / look.symmetry if look.symmetry else 0.0
            parts.append(Found(look, x_px, y_px, angle_rad, float(scores[row, column])))
        return parts
