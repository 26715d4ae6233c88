"""Run the first network over a whole picture, and read the centres of parts from its maps."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from kitter.files.models import Network
from kitter.vision.detection.boxes import Box, scaling
from kitter.vision.detection.card import Card
from kitter.vision.detection.found import Findings, Found
from kitter.vision.detection.framing import SIDE_MULTIPLE_PX, STRIDE_PX, Pyramid
from kitter.vision.images import Size

OUTPUTS = ("centre", "offset", "extent")
"""Maps of shape (1, channels, rows, columns):

centre  for each tile, the logit that a part's centre is there
offset  for each tile, x and y from it to that centre, in tiles
extent  for each two tiles by two, the cosine and sine of twice the part's angle, and the logarithms of its length
        and width in units of `EXTENT_UNIT_PX`
"""
EXTENT_UNIT_PX = 16
MOST_PARTS = 1000
_LEAST_CENTRE = 0.1
_PEAK_WINDOW = np.ones((3, 3), np.uint8)
_SAME_PART_TILES = 1.5

_Map = NDArray[np.float32]


class Proposal(NamedTuple):
    box: Box
    score: float


def propose(network: Network, picture: Pyramid, size: Size, scale: float) -> list[Proposal]:
    """Whatever may be a part of any kind, likeliest first."""
    centre, offsets, extents = _maps(network, picture, size, scale)
    to_picture, proposals = scaling(1 / scale), []
    for row, column, x_px, y_px, score in _peaks(centre, offsets, size, scale, _LEAST_CENTRE):
        cosine, sine, *log_sides = extents[:, row // 2, column // 2].tolist()
        length_px, width_px = (EXTENT_UNIT_PX * math.exp(min(max(side, -3), 5)) for side in log_sides)
        box = Box(x_px, y_px, math.atan2(sine, cosine) / 2, length_px, width_px)
        proposals.append(Proposal(box.mapped(to_picture), score))
    return proposals


def find_in_format_1(network: Network, picture: Pyramid, size: Size, card: Card) -> Findings:
    """Its one network gives each tile a look, a turn times that look's symmetry, and the logit of a hand."""
    centre, looks, offsets, turns, cover = _maps(network, picture, size, card.scale)
    to_picture, apart_px = scaling(1 / card.scale), _SAME_PART_TILES * STRIDE_PX / card.scale
    parts: list[Found] = []
    for row, column, x_px, y_px, score in _peaks(centre, offsets, size, card.scale, card.threshold):
        look = card.looks[looks[:, row, column].argmax()]
        cosine, sine = turns[:, row, column].tolist()
        box = Box(x_px, y_px, math.atan2(sine, cosine) / look.symmetry if look.symmetry else 0, 0, 0).mapped(to_picture)
        if all(math.dist(box.centre_px, other.box.centre_px) >= apart_px for other in parts):
            parts.append(Found(look, box, score, sure=True))
    return Findings(parts, cv2.warpAffine(cover[0], scaling(STRIDE_PX / card.scale), size) > 0)


def _maps(network: Network, picture: Pyramid, size: Size, scale: float) -> Sequence[_Map]:
    width, height = (SIDE_MULTIPLE_PX * math.ceil(scale * side / SIDE_MULTIPLE_PX) for side in size)
    return [maps[0] for maps in network(picture.warp(scaling(scale), (width, height))[None])]


def _peaks(
    centre: _Map, offsets: _Map, size: Size, scale: float, least: float
) -> Iterator[tuple[int, int, float, float, float]]:
    """Each one's tile, its position in the network's pixels, and its score."""
    columns, rows = (math.ceil(scale * side / STRIDE_PX) for side in size)
    scores = 0.5 + 0.5 * np.tanh(centre[0, :rows, :columns] / 2)
    peaks = np.argwhere((scores >= least) & (scores == cv2.dilate(scores, _PEAK_WINDOW)))
    for row, column in peaks[np.argsort(-scores[*peaks.T], kind="stable")[:MOST_PARTS]].tolist():
        dx, dy = offsets[:, row, column].tolist()
        x_px, y_px = ((tile + 0.5) * STRIDE_PX - 0.5 for tile in (column + dx, row + dy))
        yield row, column, x_px, y_px, float(scores[row, column])
