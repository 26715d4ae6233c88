"""What a detector answers."""

import math
from dataclasses import dataclass

from kitter.vision.detection.boxes import Box
from kitter.vision.detection.card import Look
from kitter.vision.images import Mask


@dataclass(frozen=True)
class Found:
    """A part in a picture."""

    look: Look
    box: Box
    """Its angle is 0 if the part is round. A detector of format 1 measures no size, and gives 0."""
    score: float
    sure: bool

    def is_at(self, box: Box) -> bool:
        """Whether either holds the other's centre. Parts lie in one layer, so they are then the same thing."""
        pairs = ((box, self.box), (self.box, box))
        return any(one.width_px and one.reach(*other.centre_px) < 0.9 for one, other in pairs)

    def as_row(self) -> dict[str, object]:
        """In COCO's pixels, which count from the picture's top left corner and not from that pixel's middle."""
        x_px, y_px, angle_rad, length_px, width_px = self.box
        figures = {
            "x": x_px + 0.5,
            "y": y_px + 0.5,
            "angle_deg": math.degrees(angle_rad),
            "length": length_px,
            "width": width_px,
        }
        named = {"part": self.look.part, "cup": self.look.cup, "score": round(self.score, 4), "sure": self.sure}
        return {**named, **{name: round(figure, 1) for name, figure in figures.items()}}


@dataclass(frozen=True)
class Findings:
    parts: list[Found]
    """Best first."""
    hands: Mask | None = None
    """Only from a detector of format 1, which was trained on hands. As large as the picture."""
