"""Add parts to a detector whose own photos are gone: its networks are kept whole, and work beside the new ones."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from string import ascii_lowercase

from kitter.errors import BadInput
from kitter.files.models import checksums
from kitter.vision.detection.boxes import Box
from kitter.vision.detection.card import MOST_KEPT, Card, networks_in
from kitter.vision.detection.detector import Detector
from kitter.vision.teaching.labels import Label, Picture


@dataclass
class Heritage:
    pictures: Sequence[Picture]
    """In which a part that is taught anew, and that the person left unlabelled, is no longer background."""
    other_parts: list[tuple[int, Box]] = field(default_factory=list)
    """The old parts, each with its picture. The new networks learn to leave them alone."""
    mistaken_for: set[str] = field(default_factory=set)
    layers: Sequence[Card] = ()
    files_by_checksum: Mapping[str, bytes] = field(default_factory=dict)

    def passed_to(self, card: Card, files: dict[str, bytes]) -> tuple[Card, dict[str, bytes]]:
        if not self.layers:
            return card, files
        looks = {look.name: look for look in card.looks}
        for letter, layer in zip(ascii_lowercase, self.layers, strict=False):
            files = files | {f"kept_{letter}_{name}": self.files_by_checksum[sha] for name, sha in layer.files.items()}
            looks |= {look.name: look for look in layer.looks if look.name not in looks}
        grown = {"format": 3, "files": checksums(files), "looks": tuple(looks.values()), "kept": self.layers}
        return Card.model_validate(dict(card) | grown | {"mistaken_for": sorted(self.mistaken_for)}), files


def inherit(folder: Path, pictures: Sequence[Picture]) -> Heritage:
    old = Detector(folder)
    taught = {label.look.name: label.look for picture in pictures for label in picture.labels if not label.covered}
    files = networks_in(folder, old.card)
    relabelled = [Picture(picture.image, list(picture.labels)) for picture in pictures]
    heritage = Heritage(relabelled, layers=_still_needed(old.card, set(taught), folder), files_by_checksum=files)
    for index, picture in enumerate(pictures):
        for found in old.detect(picture.image).parts:
            name, box = found.look.name, found.box
            if any(found.is_at(label.box) for label in picture.labels):
                heritage.mistaken_for |= {name} - taught.keys()
            elif found.sure and box.width_px and name in taught:
                relabelled[index].labels.append(Label(taught[name], box, box.outline(), covered=True))
            elif found.sure and box.width_px:
                heritage.other_parts.append((index, box))
    return heritage


def _still_needed(card: Card, taught: set[str], folder: Path) -> list[Card]:
    """A layer goes once newer ones have all of its parts, so teaching from a growing album adds none."""
    needed, known = [], set(taught)
    for layer in card.layers:
        if only_its_own := sorted({look.name for look in layer.looks} - known):
            needed.append((layer, only_its_own))
            known.update(only_its_own)
    if len(needed) > MOST_KEPT:
        fewest = min((names for _, names in needed), key=len)
        raise BadInput(f"{folder}: has been added to {MOST_KEPT} times, the limit; also label {', '.join(fewest)}")
    return [layer for layer, _ in needed]
