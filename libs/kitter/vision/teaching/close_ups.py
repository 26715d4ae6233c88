"""The crops that the judge learns from."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kitter.vision.detection.boxes import Box
from kitter.vision.detection.card import Look
from kitter.vision.detection.framing import close_up, log_zoom
from kitter.vision.detection.judge import SHIFT_UNIT_PX
from kitter.vision.images import Image, Size
from kitter.vision.teaching.collage import Collage, Instance, Scene, chained, could_be, has_room


class Example(NamedTuple):
    crop: Image
    log_zoom: np.float32
    channel: int
    pose: NDArray[np.float32]


class CloseUps:
    """Crops as the finder would propose them: a little off in position, size and angle."""

    def __init__(self, collage: Collage, looks: Sequence[Look], crop_px: Size) -> None:
        self.collage = collage
        self.looks = looks
        self._crop_px = crop_px
        self._middle_px = ((crop_px[0] - 1) / 2, (crop_px[1] - 1) / 2)

    def of_part(self, instance: Instance) -> Example:
        collage, label = self.collage, instance.label
        seen = collage.varied(label.box.centre_px, (0, 0), 1)
        to_crop = close_up(self._proposed(label.box.mapped(seen), label.look), self._crop_px)
        affine = chained(seen, to_crop)
        box, scale = label.box.mapped(affine), math.exp(log_zoom(to_crop))
        scene = None
        if collage.variety.paste and collage.random.random() < 0.5:
            index, spot_px = collage.any_spot()
            elsewhere = collage.view(index, collage.varied(spot_px, self._middle_px, scale), self._crop_px)
            if has_room(elsewhere, box):
                collage.paste(scene := elsewhere, instance, affine)
        scene = scene or collage.view(instance.picture, affine, self._crop_px)
        if collage.variety.paste and collage.random.random() < 0.4:
            collage.paste_beside(scene, box, scale)
        turn_rad = label.look.symmetry * box.angle_rad
        turn = (math.cos(turn_rad), math.sin(turn_rad)) if label.look.symmetry else (0, 0)
        pose = (
            *np.subtract(box.centre_px, self._middle_px) / SHIFT_UNIT_PX,
            *np.log(np.divide(box[3:], self._crop_px)),
            *turn,
        )
        return self._example(scene, scale, self.looks.index(label.look), pose)

    def of_other_thing(self) -> Example:
        """Background, the gap between two, or a scribble."""
        collage, random = self.collage, self.collage.random
        for _ in range(20):
            index, (x_px, y_px) = collage.any_spot()
            *_, length_px, width_px = collage.any_part().label.box
            zoom = collage.factor(1.5)
            proposed = Box(x_px, y_px, random.uniform(0, math.tau), zoom * length_px, zoom * width_px)
            to_crop = close_up(proposed, self._crop_px)
            scene, box, scale = (
                collage.view(index, to_crop, self._crop_px),
                proposed.mapped(to_crop),
                math.exp(log_zoom(to_crop)),
            )
            if not any(could_be(box, part, label.covered) for label, part in scene.parts):
                break
        if collage.variety.paste and has_room(scene, box) and (chance := random.random()) < 0.7:
            collage.scribble(scene, box) if chance < 0.4 else collage.paste_nothing(scene, box, scale)
        return self._example(scene, scale, len(self.looks), (0,) * 6)

    def of_mistake(self) -> Example:
        if not self.collage.mistakes:
            return self.of_other_thing()
        index, box = self.collage.pick(self.collage.mistakes)
        random, zoom = self.collage.random, self.collage.factor(1.15)
        angle_rad = box.angle_rad + random.normal(0, 0.15) + math.pi * random.integers(2)
        return self._no_part(index, Box(box.x_px, box.y_px, angle_rad, zoom * box.length_px, zoom * box.width_px))

    def of_piece(self) -> Example:
        """One end of a part, which must not pass for a shorter part."""
        collage, (index, label) = self.collage, self.collage.any_part()
        x_px, y_px, angle_rad, length_px, width_px = label.box
        share = collage.random.uniform(0.35, 0.55)
        angle_rad += math.pi * collage.random.integers(2)
        along_px = (1 - share) * length_px / 2 * collage.random.choice([-1, 1])
        x_px, y_px = x_px + along_px * math.cos(angle_rad), y_px + along_px * math.sin(angle_rad)
        piece = Box(x_px, y_px, angle_rad, share * length_px, min(width_px, share * length_px))
        return self._no_part(index, self._proposed(piece, label.look))

    def _no_part(self, index: int, box: Box) -> Example:
        to_crop = close_up(box, self._crop_px)
        scene = self.collage.view(index, to_crop, self._crop_px)
        return self._example(scene, math.exp(log_zoom(to_crop)), len(self.looks), (0,) * 6)

    def _proposed(self, box: Box, look: Look) -> Box:
        random = self.collage.random
        slack = random.uniform(0.3, 1.7)
        along_px, across_px = slack * random.normal(0, 1, 2) * (0.04 * box.length_px + 0.5, 0.05 * box.width_px + 0.5)
        cosine, sine = math.cos(box.angle_rad), math.sin(box.angle_rad)
        # The finder is the less sure of an angle, the nearer a part is to round.
        error_rad = slack * random.normal(0, 0.05 + 0.25 * (box.width_px / box.length_px) ** 2)
        return Box(
            box.x_px + along_px * cosine - across_px * sine,
            box.y_px + along_px * sine + across_px * cosine,
            box.angle_rad + error_rad + math.pi * random.integers(2)
            if look.symmetry == 2
            else random.uniform(0, math.tau),
            box.length_px * math.exp(slack * random.normal(0, 0.09)),
            box.width_px * math.exp(slack * random.normal(0, 0.11)),
        )

    def _example(self, scene: Scene, scale: float, channel: int, pose: Sequence[float]) -> Example:
        crop = self.collage.relit(scene.image)
        return Example(crop, np.float32(math.log(scale)), channel, np.array(pose, np.float32))
