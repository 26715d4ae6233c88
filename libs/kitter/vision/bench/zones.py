"""Tell from the things that nothing explains whether a hand is at a place, or something foreign lies in it."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from kitter.cell.camera import Camera
from kitter.cell.places import Place
from kitter.v1.observations_pb2 import Unseen
from kitter.vision.bench.change import MASK_STEP_PX, grown
from kitter.vision.bench.silhouettes import Silhouettes
from kitter.vision.images import Mask
from kitter.vision.pinhole import Pinhole

HAND_MARGIN_M = 0.015
"""A hand that is seen this near to a place is in it."""
PAST_A_PART_M, UNDER_THE_ARM_M = 0.025, 0.08
"""Where a hand meets one of them in the picture, it is taken to go on so far."""
HAND_LENGTH_M = 0.18
LEAST_COVER_M2 = 1e-4
"""About a fingertip. Less is taken for noise."""
_EDGE_M = 0.006


class Masks(NamedTuple):
    moving: Mask
    arm: Mask
    """Where it may be, and neither the bare bench nor a sure part shows."""
    near_arm: Mask
    explained: Mask
    """By the arm or by a part."""


class _Region(NamedTuple):
    surface: Mask
    """Without its edge."""
    inside: Mask
    around: Mask
    least_cover: float
    """In a mask's values."""


class Zones:
    def __init__(self, camera: Camera, places: Mapping[str, Place]) -> None:
        self._places = places
        silhouettes, pinhole = Silhouettes(camera), Pinhole(camera)
        self._regions = {}
        for name, place in places.items():
            surface, inside, around = (silhouettes.of_place(place, m) for m in (-_EDGE_M, 0, HAND_MARGIN_M))
            values_per_m = float(pinhole.pixels_per_m(place.centre_m)) / MASK_STEP_PX
            self._regions[name] = _Region(surface, inside, around, max(LEAST_COVER_M2 * values_per_m**2, 2))
        self._least_cover = min((region.least_cover for region in self._regions.values()), default=0)
        self._steps_per_m = math.sqrt(self._least_cover / LEAST_COVER_M2)
        self.surfaces = [region.surface for region in self._regions.values()]
        self.watched = np.any([silhouettes.of_hulls([]), *(region.around for region in self._regions.values())], axis=0)
        self._border = np.pad(np.zeros(np.subtract(self.watched.shape, 2), bool), 1, constant_values=True)

    def judge(self, things: Sequence[Mask], masks: Masks) -> dict[str, "Unseen.ValueType"]:
        """For each place, what keeps it from being seen."""
        reaching, lying = np.zeros_like(masks.arm), np.zeros_like(masks.arm)
        for thing in things:
            if np.count_nonzero(thing) >= self._least_cover:
                (reaching if self._reaches_in(thing) else lying)[thing] = True
        # Fingers may come out on the arm's other side, cut off from their hand.
        within_a_hand = grown(self._onward(reaching, masks.near_arm, HAND_LENGTH_M))
        for thing in things if within_a_hand.any() else ():
            reaching |= thing & (thing & lying & within_a_hand).any()
        past_parts = self._onward(reaching, masks.explained, PAST_A_PART_M)
        reaching |= past_parts | self._onward(reaching, masks.near_arm, UNDER_THE_ARM_M)
        return {name: self._judge(name, reaching, lying, masks) for name in self._regions}

    def _onward(self, hand: Mask, hiding: Mask, reach_m: float) -> Mask:
        return grown(grown(hand) & hiding, round(reach_m * self._steps_per_m)) & hiding

    def _reaches_in(self, thing: Mask) -> bool:
        """A part lies within one place, but a hand comes on an arm."""
        values = np.flatnonzero(thing)
        within = (region.around.ravel()[values].all() for region in self._regions.values())
        return bool(self._border.ravel()[values].any() or not any(within))

    def _judge(self, name: str, reaching: Mask, lying: Mask, masks: Masks) -> "Unseen.ValueType":
        region = self._regions[name]

        def covers(mask: Mask, area: Mask) -> bool:
            return bool(np.count_nonzero(mask & area) >= region.least_cover)

        if covers(reaching, region.around):
            return Unseen.UNSEEN_HAND
        if (masks.arm & region.inside).any():
            return Unseen.UNSEEN_ARM
        if not covers(lying, region.surface):
            return Unseen.UNSEEN_UNSPECIFIED
        if (masks.near_arm & region.inside).any():
            return Unseen.UNSEEN_ARM  # It is cutting off a part, which the detector then does not know.
        if covers(lying & masks.moving, region.surface):
            return Unseen.UNSEEN_HAND
        return Unseen.UNSEEN_UNSPECIFIED if self._places[name].kind == "fixture" else Unseen.UNSEEN_FOREIGN
