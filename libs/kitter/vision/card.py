"""A detector's folder: its network, and the card that says what the network's outputs mean."""

from typing import Annotated, Literal

from pydantic import Field, NonNegativeInt, PositiveFloat

from kitter.files.documents import Document
from kitter.files.models import Checksums

NETWORK_FILE = "model.onnx"

STRIDE_PX = 4
"""The network answers once for each square of this many of its pixels, which is called a tile."""


class Look(Document):
    """One thing that the detector tells from all others: a part, or a cup of that part."""

    part: str
    cup: bool = False
    height_m: PositiveFloat
    symmetry: NonNegativeInt
    """How many times it looks the same in a full turn; 0 if it is round."""


class Card(Document):
    format: Annotated[int, Field(ge=1, le=1)]
    kind: Literal["detector"]
    files: Checksums
    data_sha256: str
    """Of the pictures that it was trained on."""
    looks: tuple[Look, ...]
    """In the order of the network's channels."""
    scale: PositiveFloat
    """Pictures are resized by this factor before the network sees them."""
    threshold: Annotated[float, Field(gt=0, lt=1)]
    """The least score of a part that counts."""
    metrics: dict[str, float] = Field(default_factory=dict)
