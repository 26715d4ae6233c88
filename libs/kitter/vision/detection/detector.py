"""A detector's folder at work, in ONNX Runtime."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from kitter.files.models import open_network
from kitter.vision.detection.boxes import scaling
from kitter.vision.detection.card import FINDER_FILE, JUDGE_FILE, Card, card_in, networks_in
from kitter.vision.detection.finder import find_in_format_1, propose
from kitter.vision.detection.found import Findings, Found
from kitter.vision.detection.framing import Pyramid, zoom_to_match
from kitter.vision.detection.judge import judge
from kitter.vision.images import Image, scaled, size_of

_SAME_SPOT_PX = 1.5
"""Of the finder's. A proposal this near to a known part is that part."""


class Detector:
    def __init__(self, folder: Path, threads: int = 1) -> None:
        self.card = card_in(folder)
        files = networks_in(folder, self.card)
        self._layers = [_Layer(card, files, threads) for card in reversed(self.card.layers)]

    def detect(self, image: Image, known: Sequence[Found] = ()) -> Findings:
        """`known` are parts of the frame before that nothing has disturbed. They need no second look."""
        oldest, *newer = self._layers
        findings = oldest.detect(image, known)
        for layer in newer:
            findings = replace(findings, parts=_merged(findings.parts, layer.detect(image, known).parts, layer.card))
        return findings


class _Layer:
    """One finder and its judge."""

    def __init__(self, card: Card, files_by_checksum: Mapping[str, bytes], threads: int) -> None:
        self.card = card
        self._networks = {name: open_network(files_by_checksum[each], threads) for name, each in card.files.items()}

    def detect(self, image: Image, known: Sequence[Found]) -> Findings:
        finder = self._networks[FINDER_FILE]
        if self.card.judging is None:
            return find_in_format_1(finder, Pyramid(image), size_of(image), self.card)
        zoom = zoom_to_match(size_of(image), self.card.judging.picture_px)
        image = scaled(image, zoom)
        picture, known = Pyramid(image), _zoomed(known, zoom)
        known_px = np.array([found.box.centre_px for found in known]).reshape(-1, 2)
        parts, new = [], []
        for proposal in propose(finder, picture, size_of(image), self.card.scale):
            same = np.flatnonzero(np.hypot(*(known_px - proposal.box.centre_px).T) < _SAME_SPOT_PX / self.card.scale)
            parts += [known[index] for index in same]
            new += [] if same.size else [proposal]
        parts += judge(self._networks[JUDGE_FILE], picture, new, self.card)
        return Findings(_zoomed(_apart(parts), 1 / zoom))


def _merged(older: Iterable[Found], newer: Iterable[Found], card: Card) -> list[Found]:
    """Where both see a part, a sure older answer stands, unless teaching showed that it is given to the new parts."""

    def overrules(new: Found, old: Found) -> bool:
        if old.sure:
            return new.sure and old.look.name in card.mistaken_for
        return new.sure or new.score > old.score

    taught_anew = {look.name for look in card.looks}
    parts = [old for old in older if old.look.name not in taught_anew]
    for new in (new for new in newer if new not in parts):
        rivals = [old for old in parts if old.look.name not in taught_anew and old.is_at(new.box)]
        if all(overrules(new, old) for old in rivals):
            parts = [*(old for old in parts if old not in rivals), new]
    return sorted(parts, key=lambda found: (found.sure, found.score), reverse=True)


def _zoomed(parts: Iterable[Found], zoom: float) -> list[Found]:
    return list(parts) if zoom == 1 else [replace(found, box=found.box.mapped(scaling(zoom))) for found in parts]


def _apart(parts: Iterable[Found]) -> list[Found]:
    """Parts lie in one layer, so of two that hold each other's centre, only the better is real."""
    ranked = sorted(parts, key=lambda found: (found.sure, found.score), reverse=True)
    centres_px = np.array([found.box.centre_px for found in ranked]).reshape(-1, 2)
    lengths_px = np.array([found.box.length_px for found in ranked])
    near = np.abs(centres_px[:, None] - centres_px).max(axis=2) < lengths_px[:, None] / 2
    beaten = [False] * len(ranked)
    for better, worse in np.argwhere(np.triu(near, 1)).tolist():
        beaten[worse] |= not beaten[better] and ranked[better].box.reach(*ranked[worse].box.centre_px) < 0.9
    return [found for found, lost in zip(ranked, beaten, strict=True) if not lost]
