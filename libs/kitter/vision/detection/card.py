"""A detector's folder: its networks, and the card that says what their outputs mean."""

import operator
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import Field, NonNegativeInt, PositiveFloat, PositiveInt, model_validator

from kitter.files.documents import Document
from kitter.files.models import Checksums, read_card, read_files

KIND = "a detector"
FINDER_FILE = "model.onnx"
JUDGE_FILE = "judge.onnx"
MOST_KEPT = 2
"""Each adds its own time to every frame."""

Share = Annotated[float, Field(gt=0, lt=1)]


class Look(Document):
    """One thing that the detector tells from all others: a part, or a cup of that part."""

    part: str
    cup: bool = False
    height_m: PositiveFloat | None = None
    """None: half of the width that is measured."""
    symmetry: NonNegativeInt
    """How many times it looks the same in a full turn; 0 if it is round."""

    @property
    def rounded(self) -> bool:
        """Whether an ellipse outlines it better than a rectangle."""
        return self.symmetry not in (2, 4)

    @property
    def name(self) -> str:
        return f"{self.part} (cup)" if self.cup else self.part


class Judging(Document):
    """How the second network is shown a proposal, and when its answer is sure."""

    picture_px: tuple[PositiveInt, PositiveInt]
    """The size of the pictures that were taught."""
    crop_px: tuple[PositiveInt, PositiveInt]
    sure_score: Share
    sure_distance: tuple[float, ...]
    """For each look, how far a sure crop's embedding may be from the taught ones."""


class Card(Document):
    format: Annotated[int, Field(ge=1, le=3)]
    kind: Literal["detector"]
    files: Checksums
    data_sha256: str
    """Of the pictures that it was trained on."""
    looks: Annotated[tuple[Look, ...], Field(min_length=1)]
    """In the order of the networks' channels, and then those that only the `kept` detectors know."""
    scale: Annotated[float, Field(gt=0, le=4)]
    """Pictures are resized by this factor before the first network sees them."""
    threshold: Share
    """The least score of a part that is reported."""
    judging: Judging | None = None
    """Format 1 has one network, which also names the parts."""
    problems: tuple[str, ...] = ()
    """What teaching found wrong with the parts or their photos."""
    metrics: dict[str, float] = Field(default_factory=dict)
    kept: Annotated[tuple["Card", ...], Field(max_length=MOST_KEPT, exclude_if=operator.not_)] = ()
    """Format 3: earlier detectors, newest first, which go on finding their parts. Their files are among `files`."""
    mistaken_for: Annotated[tuple[str, ...], Field(exclude_if=operator.not_)] = ()
    """The looks that the kept detectors take this one's parts for. It overrules them only about these."""

    @property
    def layers(self) -> tuple["Card", ...]:
        """The card of each finder and its judge, newest first."""
        if not self.kept or self.judging is None:
            return (self,)
        files = {name: self.files[name] for name in (FINDER_FILE, JUDGE_FILE)}
        looks = self.looks[: len(self.judging.sure_distance)]
        return (self.model_copy(update={"format": 2, "files": files, "looks": looks, "kept": ()}), *self.kept)

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        own = {FINDER_FILE} if self.format == 1 else {FINDER_FILE, JUDGE_FILE}
        kept = {checksum for card in self.kept for checksum in card.files.values()}
        if not own <= self.files.keys() or {self.files[name] for name in self.files.keys() - own} != kept:
            raise ValueError("`files` does not list the networks of this format")
        if (self.format == 3) != bool(self.kept) or any(card.kept for card in self.kept):
            raise ValueError("`kept` does not fit this format")
        if self.format > 1 and (self.judging is None or len(self.judging.sure_distance) != len(self.layers[0].looks)):
            raise ValueError("`judging` does not cover the looks")
        return self


def card_in(folder: Path) -> Card:
    return read_card(folder, Card, KIND)


def networks_in(folder: Path, card: Card) -> dict[str, bytes]:
    """By checksum, which is how each layer's card names its own."""
    return {card.files[name]: contents for name, contents in read_files(folder, card.files).items()}
