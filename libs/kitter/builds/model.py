"""A habits model: a folder with the builds that it draws on, the forecast's weights and the judges of mistakes."""

import hashlib
import io
from collections import Counter
from functools import cached_property
from pathlib import Path
from typing import Annotated, Literal, NamedTuple

import numpy as np
from pydantic import BaseModel, Field

from kitter.builds.files import RECORDED, Build, Kits, Recorded, Spellings
from kitter.builds.forest import Forest
from kitter.builds.habits import Weights
from kitter.builds.judging import FLAGS_FROM, Action, Forests, MistakeJudge
from kitter.builds.recorded import ProductHabits
from kitter.builds.rules import Breach
from kitter.files.models import Checksums, checksums, read_card, read_files, write_model

KIND = "a habits model"
_BUILDS_FILE = "builds.json"


class Card(BaseModel):
    format: Annotated[int, Field(ge=1, le=1)] = 1
    kind: Literal["habits"] = "habits"
    version: str
    data_sha256: str
    metrics: dict[str, float]
    weights: dict[str, float]
    thresholds: dict[Action, Annotated[float, Field(gt=0, lt=1)]]
    """For each action that has a judge, the probability of a mistake that is given the score 0.5."""
    files: Checksums


class Verdict(NamedTuple):
    next_parts: list[tuple[str, float]]
    """The parts not used yet, with their probabilities, the likeliest first."""
    last_is_mistake: float
    """It flags from 0.5."""
    breach: Breach | None
    """For a flagged row, the rule that it is likeliest to have broken."""


class HabitsModel:
    def __init__(self, folder: Path, kits: Kits | None = None, spellings: Spellings | None = None) -> None:
        """`kits` are for products that are new, or whose parts have changed."""
        self.card = read_card(folder, Card, KIND)
        files = read_files(folder, self.card.files)
        self.builds, own_kits, own_spellings = RECORDED.validate_json(files[_BUILDS_FILE])
        self.kits, self.spellings = own_kits | (kits or {}), own_spellings | (spellings or {})
        self._files = files
        self._weights = Weights.named(self.card.weights)
        self._products: dict[tuple[str, ...], ProductHabits] = {}

    def judge(self, build: Build) -> Verdict:
        """No outcome of `build` is read, and it leaves no trace in later answers."""
        kit = self.kits.get(build.product) or self._likeliest_kit(build)
        if (key := (build.product, *kit)) not in self._products:
            self._products[key] = ProductHabits(build.product, self.builds, self.kits | {build.product: kit})
        score, breach = self._judge.score(build)
        ranked = self._products[key].next_parts(build, self._weights)
        next_parts = [(self.spellings.get(part, part), share) for part, share in ranked]
        return Verdict(next_parts, score, breach if score >= FLAGS_FROM else None)

    @cached_property
    def forests(self) -> Forests:
        return {
            action: (Forest(**np.load(io.BytesIO(self._files[f"{action}.npz"]))), threshold)
            for action, threshold in self.card.thresholds.items()
        }

    @cached_property
    def _judge(self) -> MistakeJudge:
        return MistakeJudge(self.builds, self.kits, self.forests)

    def _likeliest_kit(self, build: Build) -> list[str]:
        """For a product with no kit: the parts of the products that have the most of those used so far."""
        used = {part for row in build.rows for part in row.parts}
        shared = Counter({product: len(used.intersection(kit)) for product, kit in self.kits.items()})
        most = max(shared.values())
        return sorted(
            {part for product, count in shared.items() if most and count == most for part in self.kits[product]}
        )


def save_model(
    folder: Path,
    recorded: Recorded,
    weights: dict[str, float],
    judges: Forests,
    metrics: dict[str, float],
) -> Card:
    files = {_BUILDS_FILE: RECORDED.dump_json(recorded)}
    for action, (forest, _) in judges.items():
        np.savez_compressed(packed := io.BytesIO(), **forest._asdict())
        files[f"{action}.npz"] = packed.getvalue()
    sums = checksums(files)
    card = Card(
        version=hashlib.sha256(repr((sums, weights)).encode()).hexdigest()[:12],
        data_sha256=sums[_BUILDS_FILE],
        metrics=metrics,
        weights=weights,
        thresholds={action: threshold for action, (_, threshold) in judges.items()},
        files=sums,
    )
    write_model(folder, card, files)
    for name in {"install.npz", "remove.npz"} - files.keys():  # An older model's judge must not outlive its data.
        (folder / name).unlink(missing_ok=True)
    return card
