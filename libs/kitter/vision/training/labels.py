"""What a detector learns from."""

from dataclasses import dataclass, replace

import numpy as np

from kitter.vision.card import Look
from kitter.vision.images import Image, Mask, scaled, scaled_px


@dataclass(frozen=True)
class Label:
    look: Look
    x_px: float
    y_px: float
    angle_rad: float
    """The direction of its length, from x toward y."""
    width_px: float
    """Its shorter side."""
    covered: bool = False
    """So much of it is hidden that neither finding nor missing it is a fault."""


@dataclass(frozen=True)
class Picture:
    image: Image
    labels: list[Label]
    hand: Mask
    """As large as the image."""
    robot: Mask
    """As large as the image."""

    def scaled(self, scale: float) -> "Picture":
        labels = [
            replace(
                old, x_px=scaled_px(old.x_px, scale), y_px=scaled_px(old.y_px, scale), width_px=old.width_px * scale
            )
            for old in self.labels
        ]
        hand, robot = (scaled(mask.astype(np.uint8), scale) > 0 for mask in (self.hand, self.robot))
        return Picture(scaled(self.image, scale), labels, hand, robot)
