"""Bins, tray slots, fixture places, and the boxes that the arm stays out of."""

from typing import Literal, Self

from pydantic import PositiveFloat, PositiveInt, model_validator

from kitter.files.documents import Document

Vector3 = tuple[float, float, float]
Size3 = tuple[PositiveFloat, PositiveFloat, PositiveFloat]


class Box(Document):
    """A box along the axes of the base frame."""

    centre_m: Vector3
    size_m: Size3


class Cup(Document):
    """A counted set of small parts that is carried as one."""

    parts: PositiveInt
    size_m: Size3
    mass_kg: PositiveFloat


class Place(Document):
    """A level rectangle, along the axes of the base frame, on which parts lie in one layer."""

    kind: Literal["bin", "slot", "fixture"]
    centre_m: Vector3
    """The middle of its surface."""
    size_m: tuple[PositiveFloat, PositiveFloat]
    camera: str
    part: str | None = None
    """What a bin holds."""
    cup: Cup | None = None
    """Set for a bin whose parts come in cups."""
    walled: bool = False
    """Whether the fingers must stay within its rectangle."""

    @model_validator(mode="after")
    def _only_bins_hold_a_part(self) -> Self:
        if self.kind == "bin" and self.part is None:
            raise ValueError("a bin must name its part")
        if self.kind != "bin" and (self.part or self.cup):
            raise ValueError("only a bin has a part or a cup")
        return self

    def contains(self, x_m: float, y_m: float) -> bool:
        return abs(x_m - self.centre_m[0]) <= self.size_m[0] / 2 and abs(y_m - self.centre_m[1]) <= self.size_m[1] / 2
