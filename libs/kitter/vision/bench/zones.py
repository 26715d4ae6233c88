"""Tell from the things that nothing explains whether a hand is at a place, or something foreign lies in it."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from kitter.cell.camera import Camera
from kitter.cell.places import Place
from kitter.v1.observations_pb2 import Unseen
from kitter.vision.bench.change import MASK_STEP_PX
from kitter.vision.bench.silhouettes import Silhouettes
from kitter.vision.images import Mask
from kitter.vision.pinhole import Pinhole

HAND_MARGIN_M = 0.015
"""A hand that is seen this near to a place is in it."""
UNDER_ARM_MARGIN_M = 0.04
"""Likewise while the arm is over the place, since the hand may go on beneath it."""
LEAST_COVER_M2 = 1e-4
"""About a fingertip. Less is taken for noise."""
_EDGE_M = 0.006


class _Region(NamedTuple):
    surface: Mask
    """Without its edge."""
    inside: Mask
    around: Mask
    farther: Mask
    least_cover: float
    """In a mask's values."""


class Zones:
    def __init__(self, camera: Camera, places: Mapping[str, Place]) -> None:
        self._places = places
        silhouettes, pinhole = Silhouettes(camera), Pinhole(camera)
        self._regions = {}
        for name, place in places.items():
            surface, inside, around, farther = (
                silhouettes.of_place(place, m) for m in (-_EDGE_M, 0, HAND_MARGIN_M, UNDER_ARM_MARGIN_M)
            )
            values_per_m = float(pinhole.pixels_per_m(place.centre_m)) / MASK_STEP_PX
            self._regions[name] = _Region(surface, inside, around, farther, max(LEAST_COVER_M2 * values_per_m**2, 2))
        self.surfaces = [region.surface for region in self._regions.values()]
        self.watched = np.any([silhouettes.of_hulls([]), *(region.around for region in self._regions.values())], axis=0)
        self._border = np.pad(np.zeros(np.subtract(self.watched.shape, 2), bool), 1, constant_values=True)

    def judge(self, things: Sequence[Mask], moving: Mask, arm: Mask, near_arm: Mask) -> dict[str, "Unseen.ValueType"]:
        """For each place, what keeps it from being seen."""
        reaching, lying = np.zeros_like(arm), np.zeros_like(arm)
        for thing in things:
            (reaching if self._reaches_in(thing) else lying)[thing] = True
        return {name: self._judge(name, reaching, lying, moving, arm, near_arm) for name in self._regions}

    def _reaches_in(self, thing: Mask) -> bool:
        """A part lies within one place, but a hand comes on an arm."""
        values = np.flatnonzero(thing)
        within = (region.around.ravel()[values].all() for region in self._regions.values())
        return bool(self._border.ravel()[values].any() or not any(within))

    def _judge(
        self, name: str, reaching: Mask, lying: Mask, moving: Mask, arm: Mask, near_arm: Mask
    ) -> "Unseen.ValueType":
        region = self._regions[name]

        def covers(mask: Mask, area: Mask) -> bool:
            return bool(np.count_nonzero(mask & area) >= region.least_cover)

        under_arm = (arm & region.inside).any()
        if covers(reaching, region.farther if under_arm else region.around):
            return Unseen.UNSEEN_HAND
        if under_arm:
            return Unseen.UNSEEN_ARM
        if not covers(lying, region.surface):
            return Unseen.UNSEEN_UNSPECIFIED
        if (near_arm & region.inside).any():
            return Unseen.UNSEEN_ARM  # It is cutting off a part, which the detector then does not know.
        if covers(lying & moving, region.surface):
            return Unseen.UNSEEN_HAND
        return Unseen.UNSEEN_UNSPECIFIED if self._places[name].kind == "fixture" else Unseen.UNSEEN_FOREIGN
