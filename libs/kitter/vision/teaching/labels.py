"""What a detector learns from."""

from dataclasses import dataclass

from kitter.vision.detection.boxes import Box, Points
from kitter.vision.detection.card import Look
from kitter.vision.images import Image


@dataclass(frozen=True)
class Label:
    look: Look
    box: Box
    outline_px: Points
    covered: bool = False
    """So much of it is hidden that neither finding nor missing it is a fault."""


@dataclass(frozen=True)
class Picture:
    image: Image
    labels: list[Label]
