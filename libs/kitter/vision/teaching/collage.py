"""Make many scenes from few pictures: turn and relight them, and paste parts from one into another."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, TypeVar

import cv2
import numpy as np

from kitter.vision.detection.boxes import Affine, Box, Points, similarity
from kitter.vision.detection.card import Look
from kitter.vision.detection.framing import Pyramid
from kitter.vision.images import Image, Size, size_of
from kitter.vision.teaching.labels import Label, Picture

Item = TypeVar("Item")
_SPOT_PX = 8


class Variety(NamedTuple):
    """How far what will be seen may differ from what is taught."""

    zoom: float
    """The largest factor by which a part looks larger or smaller."""
    slant: float
    """Likewise, along one direction only."""
    colour: float
    """0 keeps colours as they are, and 1 tints some scenes and makes others grey."""
    paste: bool
    latitude: float
    """A sure part is at most this many times as far from the taught ones as nine in ten of their variations are."""


PHOTOS = Variety(zoom=1.35, slant=1.15, colour=1.0, paste=True, latitude=1.3)
RENDERS = Variety(zoom=1.04, slant=1.01, colour=0.0, paste=False, latitude=2.2)
"""These come from the cell's own camera, in any number and light."""


class Instance(NamedTuple):
    picture: int
    label: Label


class Placed(NamedTuple):
    label: Label
    box: Box
    """Where it lies in the scene."""


@dataclass
class Scene:
    image: Image
    parts: list[Placed] = field(default_factory=list)


class Collage:
    def __init__(self, pictures: Sequence[Picture], variety: Variety, seed: int) -> None:
        self.variety = variety
        self.random = np.random.default_rng(seed)
        self.instances: dict[Look, list[Instance]] = defaultdict(list)
        for index, picture in enumerate(pictures):
            for label in picture.labels:
                if not label.covered:
                    self.instances[label.look].append(Instance(index, label))
        self.mistakes: list[tuple[int, Box]] = []
        """What the finder has wrongly proposed, each with its picture."""
        self._pictures = pictures
        self._pyramids = [Pyramid(picture.image) for picture in pictures]
        self._centres_px = [np.array([label.box.centre_px for label in p.labels]).reshape(-1, 2) for p in pictures]
        self._spots_px = [self._busy_spots(picture) for picture in pictures]
        self._noise = self.random.standard_normal(200_000, np.float32)

    def pick(self, items: Sequence[Item]) -> Item:
        return items[int(self.random.integers(len(items)))]

    def any_part(self) -> Instance:
        """Each look equally often, however rare it is."""
        return self.pick(self.pick(list(self.instances.values())))

    def any_spot(self) -> tuple[int, tuple[float, float]]:
        """A picture and a point in it, more often where there is something to see."""
        index = int(self.random.integers(len(self._pictures)))
        return index, self.pick(self._spots_px[index])

    def factor(self, largest: float) -> float:
        return float(largest ** self.random.uniform(-1, 1))

    def varied(self, from_px: tuple[float, float], to_px: tuple[float, float], scale: float) -> Affine:
        """Turned any way, and seen from another distance and angle. Never mirrored, as left and right parts differ."""
        before_rad, after_rad = self.random.uniform(0, math.tau, 2)
        slanted = similarity(from_px, (0, 0), 1, before_rad) * [[self.factor(self.variety.slant)], [1]]
        return chained(slanted, similarity((0, 0), to_px, scale * self.factor(self.variety.zoom), after_rad))

    def view(self, index: int, affine: Affine, size: Size) -> Scene:
        centres_px = self._centres_px[index] @ affine[:, :2].T + affine[:, 2]
        near = np.flatnonzero((np.abs(centres_px - np.divide(size, 2)) < max(size)).all(axis=1))
        labels = [self._pictures[index].labels[number] for number in near]
        return Scene(
            self._pyramids[index].warp(affine, size), [Placed(each, each.box.mapped(affine)) for each in labels]
        )

    def paste(self, scene: Scene, instance: Instance, affine: Affine) -> None:
        self._blend(scene, instance.picture, affine, instance.label.outline_px @ affine[:, :2].T + affine[:, 2])
        scene.parts.append(Placed(instance.label, instance.label.box.mapped(affine)))

    def paste_beside(self, scene: Scene, box: Box, scale: float) -> None:
        """A part that touches the one in `box`, often lying alongside: the hardest to keep apart."""
        random, instance = self.random, self.any_part()
        affine = self.varied(instance.label.box.centre_px, (0, 0), scale)
        if random.random() < 0.5:
            turn_rad = box.angle_rad - instance.label.box.mapped(affine).angle_rad + math.pi * random.integers(2)
            affine = chained(affine, similarity((0, 0), (0, 0), 1, turn_rad + random.normal(0, 0.15)))
        bearing_rad = random.uniform(0, math.tau)
        for far_px in np.geomspace(0.05, 0.6, 12) * (box.length_px + scale * instance.label.box.length_px):
            spot_px = (box.x_px + far_px * math.cos(bearing_rad), box.y_px + far_px * math.sin(bearing_rad))
            there = chained(affine, similarity((0, 0), spot_px, 1))
            if has_room(scene, instance.label.box.mapped(there)):
                self.paste(scene, instance, there)
                return

    def paste_nothing(self, scene: Scene, box: Box, scale: float) -> None:
        """A patch of bare background, lest the seam of a pasted part be taken for the part."""
        index, spot_px = self.any_spot()
        clear_px = box.length_px / scale / 2
        if all(
            math.dist(spot_px, x.box.centre_px) > clear_px + x.box.length_px / 2 for x in self._pictures[index].labels
        ):
            self._blend(scene, index, self.varied(spot_px, box.centre_px, scale), box.outline(rounded=True))

    def scribble(self, scene: Scene, box: Box) -> None:
        """Something that was never taught."""
        random = self.random
        for _ in range(random.integers(1, 4)):
            corners = np.round(box.outline()[random.permutation(4)] + random.normal(0, box.width_px / 3, (4, 2)))
            colour = np.clip(random.uniform(0, 255) + random.normal(0, random.uniform(0, 90), 3), 0, 255).tolist()
            thickness = max(1, round(box.width_px * random.uniform(0.1, 0.7)))
            cv2.polylines(
                scene.image, [corners[: random.integers(2, 5)].astype(np.int32)], False, colour, thickness, cv2.LINE_AA
            )

    def relit(self, image: Image) -> Image:
        random, colour = self.random, self.variety.colour
        saturation = 0 if random.random() < 0.1 * colour else 1 + colour * random.uniform(-0.4, 0.3)
        mixing = saturation * np.eye(3) + (1 - saturation) * np.array([0.114, 0.587, 0.299])
        tint = 1 + (0.02 + 0.06 * colour) * random.uniform(-1, 1, (3, 1)) * bool(saturation)
        gain, lift = self.factor(1.25 + 0.15 * colour), random.uniform(-1, 1) * (8 + 14 * colour)
        lit = cv2.transform(image, np.column_stack([gain * tint * mixing, np.full(3, lift)]))
        if random.random() < 0.3 * colour:
            lit = cv2.GaussianBlur(lit, (5, 5), random.uniform(0.4, 1.1))
        noise = self._noise[random.integers(len(self._noise) - image.size) :][: image.size].reshape(image.shape)
        return np.asarray(cv2.addWeighted(lit, 1, noise, random.uniform(0, 3 + 2 * colour), 0, dtype=cv2.CV_8U))

    def _blend(self, scene: Scene, index: int, affine: Affine, outline_px: Points) -> None:
        """An outline is a guess, so a rim around it comes along and fades out."""
        rim_px = 1 + round(min(cv2.minAreaRect(outline_px.astype(np.float32))[1]) * self.random.uniform(0.05, 0.25))
        left, top = np.maximum(outline_px.min(axis=0) - 2 * rim_px, 0).astype(int).tolist()
        right, bottom = np.maximum(outline_px.max(axis=0) + 2 * rim_px + 1, 0).astype(int).tolist()
        under = scene.image[top:bottom, left:right]
        if not under.size:
            return
        corners, cover = np.round(outline_px - (left, top)).astype(np.int32), np.zeros(under.shape[:2], np.float32)
        cv2.polylines(cv2.fillPoly(cover, [corners], 1), [corners], True, 1, 2 * rim_px)
        share = cv2.blur(cover, (rim_px | 1, rim_px | 1))
        over = self._pyramids[index].warp(affine - [[0, 0, left], [0, 0, top]], size_of(under))
        under[:] = cv2.blendLinear(over, under, share, 1 - share)

    def _busy_spots(self, picture: Picture) -> list[tuple[float, float]]:
        grey = cv2.cvtColor(picture.image, cv2.COLOR_BGR2GRAY)
        coarse = cv2.resize(
            grey, [math.ceil(side / _SPOT_PX) for side in size_of(picture.image)], interpolation=cv2.INTER_AREA
        )
        edges = cv2.morphologyEx(coarse, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8)).astype(float) ** 1.5 + 8
        rows, columns = np.divmod(self.random.choice(edges.size, 2000, p=edges.ravel() / edges.sum()), edges.shape[1])
        spots_px = (np.column_stack([columns, rows]) + self.random.random((2000, 2))) * _SPOT_PX
        return [(x_px, y_px) for x_px, y_px in spots_px.tolist()]


def chained(first: Affine, second: Affine) -> Affine:
    both: Affine = second[:, :2] @ first
    both[:, 2] += second[:, 2]
    return both


def has_room(scene: Scene, box: Box) -> bool:
    """Parts may touch, and overlap a little."""
    near = [
        other for _, other in scene.parts if math.dist(other.centre_px, box.centre_px) < other.length_px + box.length_px
    ]
    outline = box.outline().astype(np.float32)
    return all(
        cv2.intersectConvexConvex(outline, other.outline().astype(np.float32))[0]
        < 0.15 * min(box.length_px * box.width_px, other.length_px * other.width_px)
        for other in near
    )


def could_be(proposed: Box, part: Box, covered: bool) -> bool:
    """Whether the finder may mean the part by that proposal."""
    off_px = math.dist(proposed.centre_px, part.centre_px)
    if covered or off_px > part.length_px:
        return off_px < part.length_px / 2
    central = part.reach(*proposed.centre_px) < 0.55 or off_px < min(0.15 * part.length_px, 0.6 * part.width_px)
    return central and part.length_px < 2.5 * proposed.length_px
