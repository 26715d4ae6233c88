"""Random crops of labelled pictures, turned, mirrored and relit, with what the network should answer."""

import math
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from kitter.vision.card import STRIDE_PX, Look
from kitter.vision.images import scaled_px
from kitter.vision.training.labels import Picture

SIDE_PX = 160
_TILES = SIDE_PX // STRIDE_PX
_ROWS, _COLUMNS = np.mgrid[:_TILES, :_TILES].astype(np.float32)

Floats = NDArray[np.float32]


class Crop(NamedTuple):
    image: NDArray[np.uint8]
    centre: Floats
    """1 in the tile of each part's centre, and falling off around it."""
    judged: Floats
    """0 where a centre may be found or missed."""
    near: Floats
    """Each tile's weight for the look, offset and turn of the part that it is near."""
    look: NDArray[np.int64]
    offset: Floats
    turn: Floats
    """Zero for a round part."""
    cover: Floats


class Cropper:
    def __init__(self, pictures: Sequence[Picture], looks: Sequence[Look], seed: int) -> None:
        self._pictures = pictures
        self._channels = {look: channel for channel, look in enumerate(looks)}
        self._random = np.random.default_rng(seed)
        self._noise = self._random.standard_normal((4 * SIDE_PX, SIDE_PX, 3), np.float32)
        self._covers = [np.dstack([p.hand, p.robot]).astype(np.uint8) * 255 for p in pictures]
        # Every look, hands and the robot are each in the middle of a crop equally often, however rare they are.
        subjects: dict[Look | str, list[tuple[int, float, float]]] = defaultdict(list)
        for index, picture in enumerate(pictures):
            for label in picture.labels:
                subjects[label.look].append((index, label.x_px, label.y_px))
            anywhere = np.ones_like(picture.hand)
            for name, mask in (("hand", picture.hand), ("robot", picture.robot), ("anywhere", anywhere)):
                subjects[name] += [(index, 32 * x, 32 * y) for y, x in np.argwhere(mask[::32, ::32]).tolist()]
        self._subjects = [
            spots for subject, spots in subjects.items() if spots for _ in range(3 if isinstance(subject, str) else 1)
        ]

    def crop(self) -> Crop:
        random = self._random
        spots = self._subjects[random.integers(len(self._subjects))]
        index, *middle_px = spots[random.integers(len(spots))]
        scale, angle_rad = random.uniform(0.92, 1.08), random.uniform(0, math.tau)
        cosine, sine = scale * math.cos(angle_rad), scale * math.sin(angle_rad)
        linear = np.array([[cosine, -sine], [sine, cosine]]) * [random.choice([-1, 1]), 1]
        if random.random() < 0.4:  # Turning blurs, so some crops stay as sharp as the camera gives them.
            scale, linear = 1.0, np.eye(2)
        shift_px = np.round(random.uniform(0.2, 0.8, 2) * SIDE_PX - linear @ middle_px)
        affine = np.column_stack([linear, shift_px])

        size = (SIDE_PX, SIDE_PX)
        image = cv2.warpAffine(self._pictures[index].image, affine, size, borderValue=(114, 114, 114))
        cover = cv2.warpAffine(self._covers[index], affine, size, flags=cv2.INTER_NEAREST)
        cover = cv2.resize(cover, (_TILES, _TILES), interpolation=cv2.INTER_AREA)
        crop = Crop(
            image=self._relit(image.astype(np.float32)),
            centre=np.zeros((_TILES, _TILES), np.float32),
            judged=np.ones((_TILES, _TILES), np.float32),
            near=np.zeros((_TILES, _TILES), np.float32),
            look=np.zeros((_TILES, _TILES), np.int64),
            offset=np.zeros((2, _TILES, _TILES), np.float32),
            turn=np.zeros((2, _TILES, _TILES), np.float32),
            cover=np.divide(cover.transpose(2, 0, 1), 255, dtype=np.float32),
        )
        self._mark_parts(crop, self._pictures[index], affine, scale)
        return crop

    def _relit(self, image: Floats) -> NDArray[np.uint8]:
        random = self._random
        gain = (random.uniform(0.75, 1.25) * random.uniform(0.95, 1.05, 3)).astype(np.float32)
        noise = self._noise[random.integers(3 * SIDE_PX) :][:SIDE_PX] * random.uniform(0, 4)
        return np.clip(image * gain + noise + random.uniform(-12, 12), 0, 255).astype(np.uint8)

    def _mark_parts(self, crop: Crop, picture: Picture, affine: NDArray[np.float64], scale: float) -> None:
        (xx, xy, x0), (yx, yy, y0) = affine.tolist()
        for label in picture.labels:
            x = scaled_px(xx * label.x_px + xy * label.y_px + x0, 1 / STRIDE_PX)
            y = scaled_px(yx * label.x_px + yy * label.y_px + y0, 1 / STRIDE_PX)
            radius = scale * label.width_px / STRIDE_PX / 2
            inside = min(x, y, _TILES - 1 - x, _TILES - 1 - y)
            if inside < -radius:
                continue
            squared = (_COLUMNS - x) ** 2 + (_ROWS - y) ** 2
            if label.covered or inside < radius / 2:
                crop.judged[squared < max(radius, 2) ** 2] = 0
                continue
            sigma = min(max(radius / 3, 0.7), 1.5)
            bell = np.exp((squared.min() - squared) / (2 * sigma**2))
            own = (bell > crop.centre) & (bell > 0.1)
            np.maximum(crop.centre, bell, out=crop.centre)
            crop.near[own] = bell[own] / bell[own].sum()
            crop.look[own] = self._channels[label.look]
            crop.offset[:, own] = x - _COLUMNS[own], y - _ROWS[own]
            dx, dy = math.cos(label.angle_rad), math.sin(label.angle_rad)
            turn_rad = label.look.symmetry * math.atan2(yx * dx + yy * dy, xx * dx + xy * dy)
            crop.turn[:, own] = [[math.cos(turn_rad)], [math.sin(turn_rad)]] if label.look.symmetry else 0
