"""Teach the finder where parts of any kind have their centres, and how they lie."""

import math
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional

from kitter.vision.detection.boxes import Box, scaling
from kitter.vision.detection.finder import EXTENT_UNIT_PX, propose
from kitter.vision.detection.framing import STRIDE_PX, Pyramid
from kitter.vision.images import Image, size_of
from kitter.vision.teaching.collage import Collage, Placed, Scene, could_be, has_room
from kitter.vision.teaching.fitting import Fitting, stacked
from kitter.vision.teaching.labels import Picture
from kitter.vision.teaching.networks import Finder

SIDE_PX = 128
BATCH = 8
LEARNING_RATE = 4e-3
_MOST_MISTAKES = 40
_TILES = SIDE_PX // STRIDE_PX
_ROWS, _COLUMNS = np.mgrid[:_TILES, :_TILES].astype(np.float32)
_TO_TILES = scaling(1 / STRIDE_PX)

Floats = NDArray[np.float32]


class _Example(NamedTuple):
    image: Image
    centre: Floats
    """1 in the tile of each part's centre, and falling off around it."""
    judged: Floats
    """0 where a centre may be found or missed."""
    near: Floats
    """Each tile's weight for the pose of the part that it is near."""
    pose: Floats
    """The finder's offset and extent."""


def fit_finder(finder: Finder, collage: Collage, scale: float, steps: int) -> Iterator[None]:
    """Yields after each step."""
    fitting = Fitting(finder, steps, LEARNING_RATE)
    for _ in fitting:
        scenes = [_scene(collage, scale) for _ in range(BATCH)]
        images, *wanted = stacked([_example(collage.relit(scene.image), scene.parts) for scene in scenes])
        fitting.descend(_loss(finder(images), wanted))
        yield


def mistakes_of(finder: Finder, picture: Picture, scale: float) -> list[Box]:
    """What it proposes in a picture where there is no part, or not that part's middle."""

    def network(image: Image) -> list[Floats]:
        with torch.no_grad():
            return [maps.numpy() for maps in finder(torch.from_numpy(image))]

    boxes = (box for box, _ in propose(network, Pyramid(picture.image), size_of(picture.image), scale))
    wrong = (box for box in boxes if not any(could_be(box, label.box, label.covered) for label in picture.labels))
    return list(islice(wrong, _MOST_MISTAKES))


def _scene(collage: Collage, scale: float) -> Scene:
    random = collage.random

    def anywhere(margin_px: float) -> tuple[float, float]:
        return random.uniform(margin_px, SIDE_PX - margin_px), random.uniform(margin_px, SIDE_PX - margin_px)

    index, spot_px = collage.any_spot()
    if (chance := random.random()) < 0.55:
        index, label = collage.any_part()
        spot_px = label.box.centre_px
    elif chance < 0.8 and collage.mistakes:
        index, mistake = collage.pick(collage.mistakes)
        spot_px = mistake.centre_px
    scene = collage.view(index, collage.varied(spot_px, anywhere(SIDE_PX / 4), scale), (SIDE_PX, SIDE_PX))
    for _ in range(random.integers(7) if collage.variety.paste else 0):
        instance = collage.any_part()
        affine = collage.varied(instance.label.box.centre_px, anywhere(8), scale)
        if not has_room(scene, box := instance.label.box.mapped(affine)):
            continue
        if random.random() < 0.25:
            collage.paste_nothing(scene, box, scale)
        else:
            collage.paste(scene, instance, affine)
            if random.random() < 0.4:
                collage.paste_beside(scene, box, scale)
    return scene


def _example(image: Image, parts: Sequence[Placed]) -> _Example:
    blank = np.zeros((_TILES, _TILES), np.float32)
    example = _Example(image, blank.copy(), blank + 1, blank.copy(), np.stack([blank] * 6))
    for label, box in parts:
        x, y, angle_rad, length, width = box.mapped(_TO_TILES)
        inside = min(x, y, _TILES - 1 - x, _TILES - 1 - y)
        if inside < -length / 2:
            continue
        dx, dy, cosine, sine = _COLUMNS - x, _ROWS - y, math.cos(angle_rad), math.sin(angle_rad)
        along, across = dx * cosine + dy * sine, dy * cosine - dx * sine
        if label.covered or inside < width / 4:
            example.judged[(abs(along) < max(length / 2, 2)) & (abs(across) < max(width / 2, 2))] = 0
            continue
        squared = (along / min(max(length / 7, 0.7), 2.5)) ** 2 + (across / min(max(width / 7, 0.7), 2.5)) ** 2
        bell = np.exp((squared.min() - squared) / 2)
        own = (bell > example.centre) & (bell > 0.2)
        np.maximum(example.centre, bell, out=example.centre)
        example.near[own] = bell[own] / bell[own].sum()
        example.pose[:2, own] = -dx[own], -dy[own]
        turn = (math.cos(2 * angle_rad), math.sin(2 * angle_rad)) if label.look.symmetry == 2 else (0, 0)
        sides = (math.log(box.length_px / EXTENT_UNIT_PX), math.log(box.width_px / EXTENT_UNIT_PX))
        example.pose[2:, own] = np.array([*turn, *sides])[:, None]
    return example


def _loss(maps: Sequence[Tensor], wanted: Sequence[Tensor]) -> Tensor:
    (centres, offsets, extents), (centre, judged, near, pose) = maps, wanted
    logits, peak = centres[:, 0], centre == 1
    # CenterNet's focal loss, which forgives a centre that is found next to the true one.
    missed = torch.sigmoid(-logits) ** 2 * functional.softplus(-logits)
    invented = torch.sigmoid(logits) ** 2 * functional.softplus(logits) * (1 - centre) ** 4
    batch, row, column = near.nonzero(as_tuple=True)
    given = torch.cat([offsets[batch, :, row, column], extents[batch, :, row // 2, column // 2]], dim=1)
    errors = (given - pose[batch, :, row, column]).abs() @ torch.tensor([0.7, 0.7, 1, 1, 2, 1.5])
    total = torch.where(peak, missed, invented * judged).sum() + errors @ near[batch, row, column]
    return total / peak.sum().clamp(min=BATCH)
