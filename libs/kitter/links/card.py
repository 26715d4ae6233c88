"""A model's card: what it is, what it learned from, how well it did, and how its scores become probabilities."""

from typing import Annotated, Literal

import numpy as np
from pydantic import BaseModel, ConfigDict, Field

from kitter.files.models import Checksums
from kitter.links.arrays import Floats, Ints, log_softmax

KIND = "a link model"


class _Stored(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


class AnswerScale(_Stored):
    """A softmax gives each answer its share of a query; a beta calibration turns that into the chance it is true."""

    sharpness: float = 1.0
    weights: tuple[float, float, float] = (1.0, 1.0, 0.0)

    def shares(self, scores: Floats) -> Floats:
        return np.exp(log_softmax(scores * np.float32(self.sharpness)))

    def probabilities(self, shares: Floats) -> Floats:
        return _sigmoid(self.terms(shares) @ np.array(self.weights))

    @staticmethod
    def terms(shares: Floats) -> Floats:
        shares = shares.clip(1e-12, 1 - 1e-6)
        return np.stack([np.log(shares), -np.log1p(-shares), np.ones_like(shares)], axis=-1)


class JudgmentScale(_Stored):
    """A logistic regression on a fact's signs of truth, fitted where true and false facts were equally common."""

    weights: list[list[float]]
    offsets: list[float]
    """Both have an entry for each relation."""

    def probabilities(self, signs: Floats, relations: Ints) -> Floats:
        return _sigmoid((signs * np.array(self.weights)[relations]).sum(axis=1) + np.array(self.offsets)[relations])


class Calibration(_Stored):
    entities: AnswerScale
    relations: AnswerScale
    judgments: JudgmentScale


class Card(_Stored):
    format: Literal[1] = 1
    kind: Literal["links"] = "links"
    version: str
    """Derived from everything that decides an answer."""
    method: str
    seed: int
    steps: dict[str, int]
    """How many each network was trained for."""
    data_sha256: str
    metrics: dict[str, float]
    """On validation facts, which also chose and calibrated the model."""
    threshold: Annotated[float, Field(ge=0, le=1)]
    """Abstain below this probability."""
    calibration: Calibration
    unseen_calibration: Calibration | None = None
    """For questions about an entity that training never saw, where a blend's paths answer alone."""
    files: Checksums


def _sigmoid(logits: Floats) -> Floats:
    return np.exp(-np.logaddexp(0, -logits))
