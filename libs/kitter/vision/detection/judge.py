"""The second look: which part a proposal is, how it lies exactly, and whether it is like one that was taught."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from kitter.files.models import Network
from kitter.vision.detection.boxes import Affine, Box
from kitter.vision.detection.card import Card, Look
from kitter.vision.detection.finder import Proposal
from kitter.vision.detection.found import Found
from kitter.vision.detection.framing import Pyramid, close_up, log_zoom
from kitter.vision.images import Size

OUTPUTS = ("look", "pose", "distance")
"""For each crop:

look      a logit for each of the card's looks, and a last one for anything else
pose      x and y from the crop's middle to the part's, in units of `SHIFT_UNIT_PX`; the logarithms of its length and
          width in the crop, as shares of the crop's; and the cosine and sine of its angle there times its symmetry
distance  for each look, the Mahalanobis distance of the crop's embedding from the taught ones
"""
SHIFT_UNIT_PX = 4
_BATCH = 32
_CLEAR_CENTRE = 0.55
"""A proposal that scores less than this lowers the part's score."""
_STRANGER = 2.0
"""At this many times the distance of a sure crop, it is no taught part, whichever it resembles most."""

Floats = NDArray[np.float32]


class _Glance(NamedTuple):
    to_crop: Affine
    shares: Floats
    """Of each look."""
    pose: Floats
    distances: Floats


def judge(network: Network, picture: Pyramid, proposals: Sequence[Proposal], card: Card) -> Iterator[Found]:
    """What survives one glance gets another, framed by the first and turned half round, and the two are averaged."""
    assert card.judging is not None
    crop_px, kept = card.judging.crop_px, []
    proposals = [each for each in proposals if each.score >= card.threshold * _CLEAR_CENTRE]  # No other could pass.
    for proposal, first in zip(
        proposals, _glances(network, picture, [box for box, _ in proposals], crop_px), strict=True
    ):
        if (clarity := min(1.0, proposal.score / _CLEAR_CENTRE)) * first.shares.sum() >= card.threshold:
            kept.append((clarity, first, _box(first, card.looks[first.shares.argmax()], crop_px)))
    turned = [box._replace(angle_rad=box.angle_rad + math.pi) for *_, box in kept]
    for (clarity, first, _), second in zip(kept, _glances(network, picture, turned, crop_px), strict=True):
        shares = (first.shares + second.shares) / 2
        channel = int(shares.argmax())
        distance = float(first.distances[channel] + second.distances[channel]) / 2 / card.judging.sure_distance[channel]
        look, score = card.looks[channel], clarity * float(shares[channel]) / max(distance, 1)
        if score >= card.threshold and distance < _STRANGER:
            box = _mean(_box(first, look, crop_px), _box(second, look, crop_px), look.symmetry)
            yield Found(look, box, score, sure=score >= card.judging.sure_score and distance <= 1)


def _glances(network: Network, picture: Pyramid, boxes: Sequence[Box], crop_px: Size) -> Iterator[_Glance]:
    for first in range(0, len(boxes), _BATCH):
        affines = [close_up(box, crop_px) for box in boxes[first : first + _BATCH]]
        crops = np.stack([picture.warp(affine, crop_px) for affine in affines])
        logits, poses, distances = network(crops, np.array([log_zoom(affine) for affine in affines], np.float32))
        odds = np.exp(logits - logits.max(axis=1, keepdims=True))
        yield from map(_Glance, affines, odds[:, :-1] / odds.sum(axis=1, keepdims=True), poses, distances)


def _box(glance: _Glance, look: Look, crop_px: Size) -> Box:
    (width, height), (dx, dy, log_length, log_width, cosine, sine) = crop_px, glance.pose.clip(-8, 8).tolist()
    in_crop = Box(
        (width - 1) / 2 + SHIFT_UNIT_PX * dx,
        (height - 1) / 2 + SHIFT_UNIT_PX * dy,
        math.atan2(sine, cosine) / look.symmetry if look.symmetry else 0,
        width * math.exp(min(log_length, 1)),
        height * math.exp(min(log_width, 1)),
    )
    return in_crop.mapped(np.asarray(cv2.invertAffineTransform(glance.to_crop)))


def _mean(first: Box, second: Box, symmetry: int) -> Box:
    between_rad = math.remainder(first.angle_rad - second.angle_rad, math.tau / max(symmetry, 1))
    middle = Box(*((one + other) / 2 for one, other in zip(first, second, strict=True)))
    return middle._replace(angle_rad=math.remainder(second.angle_rad + between_rad / 2, math.pi) if symmetry else 0.0)
