"""Forecast the next item from what people did next in like situations.

Each moment of an earlier build votes for what was taken then, and against what was passed over. Its vote shrinks
with its distance from the present situation, and if it was another operator's or another product's. So an operator's
own habits count where there are any, and otherwise the product's, and then those of similar products. Two such votes
are taken, a near one and a wide one. The cell, `habits predict` and training all come through `Habits.votes`.
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from kitter.builds.situations import ASPECTS, Floats, Ints, Situations

VOTES = ("near", "wide")
DISTANCES = (*ASPECTS, "any", "other_product", "other_kit", "other_operator")
SIGNALS = ("written_order", "joins_done", "joins_last", "joins_open", "comes_paired")
WEIGHT_NAMES = (*(f"{vote}_{distance}" for vote in VOTES for distance in DISTANCES), *VOTES, *SIGNALS)

_PRIOR_FOR, _PRIOR_OF = 0.1, 0.4
"""With no evidence, an open item is taken so many times out of so many."""
_DEFAULTS = {
    **dict(zip((f"near_{distance}" for distance in DISTANCES), (4, 4, 2, 0, 1, -1, 0, 2, 3), strict=True)),
    **dict(zip((f"wide_{distance}" for distance in DISTANCES), (0, 2, 1, 0, 0, 0, 0, 2, 2), strict=True)),
    "near": 0.5,
    "wide": 0.8,
    "written_order": 0.2,
}
"""Set by hand, for a cell that has no trained model."""


class Weights(NamedTuple):
    distances: Floats
    """(vote, distance): by how much each lowers the logarithm of a moment's say."""
    votes: Floats
    signals: Floats

    @classmethod
    def named(cls, weights: Mapping[str, float]) -> "Weights":
        """With none, the defaults."""
        return cls.from_flat(np.array([(weights or _DEFAULTS).get(name, 0) for name in WEIGHT_NAMES], np.float32))

    @classmethod
    def from_flat(cls, flat: Floats) -> "Weights":
        end = len(VOTES) * len(DISTANCES)
        return cls(flat[:end].reshape(len(VOTES), -1), flat[end : -len(SIGNALS)], flat[-len(SIGNALS) :])

    def flat(self) -> Floats:
        return np.concatenate([self.distances.ravel(), self.votes, self.signals])


class Question(NamedTuple):
    """Situations to forecast from, and what `Habits.question` has worked out for them that no weight changes."""

    vectors: Floats
    open: Floats
    signals: Floats
    """(situation, item, signal)."""
    other_operator: Floats
    """By moment."""


class Votes(NamedTuple):
    say: Floats
    """(vote, situation, moment)."""
    taken: Floats
    """(vote, situation, item). Likewise `offered`."""
    offered: Floats
    scores: Floats
    """(situation, item): logarithms of probabilities, but for a constant."""


class Habits:
    """The moments at which earlier builds took a new item, over the items of one product."""

    def __init__(
        self, handled: Floats, before: Situations, build: Ints, other_product: Floats, other_kit: Floats
    ) -> None:
        """The first three are by row and the others by build. `other_kit` goes from 0, for the same items, to 1."""
        taken = handled * before.open
        is_moment = np.flatnonzero(taken.any(axis=1))
        self.build = build[is_moment]
        self.taken, self.offered = taken[is_moment], before.open[is_moment]
        vectors = before.rows(is_moment).vectors()
        self.vectors = np.asfortranarray(vectors.reshape(len(vectors), len(ASPECTS) * handled.shape[1]))
        of_build = np.stack([np.ones_like(other_kit), other_product, other_kit], axis=1)[self.build]
        self.own_distances = np.concatenate([np.einsum("man,man->ma", vectors, vectors) / 2, of_build], axis=1)
        """(moment, distance): the part of each distance but the last that does not depend on the question."""
        joins = np.flatnonzero(handled @ np.ones(handled.shape[1], np.float32) > 1)
        if len(joins):
            joins = joins[np.unique(np.column_stack([build, handled])[joins], axis=0, return_index=True)[1]]
        self._joined, self._joined_build = handled[joins], build[joins]
        self._likeness = (1 - other_kit) ** 6 * (3 - other_product)
        self._has = np.zeros((len(other_kit), handled.shape[1]), np.float32)
        if len(self._joined):
            np.maximum.at(self._has, build, handled)

    def question(self, now: Situations, other_operator: Floats, left_out: Floats | None = None) -> Question:
        """`other_operator` is 1 for each build that is someone else's. Training has some builds `left_out`."""
        signals = np.zeros((*now.open.shape, len(SIGNALS)), np.float32)
        signals[..., 0] = written_order(now.open)
        if len(self._joined):
            signals[..., 1:] = self._joins(now, self._likeness if left_out is None else self._likeness * (1 - left_out))
        return Question(now.vectors(), now.open, signals, other_operator[self.build])

    def votes(self, question: Question, weights: Weights, silent: Floats | None = None) -> Votes:
        """`silent` is 1 for each situation and moment that has no say in it."""
        aspects = weights.distances[:, : len(ASPECTS)]
        scaled = (question.vectors * aspects[:, None, :, None]).reshape(-1, self.vectors.shape[1])
        say = (scaled @ self.vectors.T).reshape(len(VOTES), len(question.open), len(self.build))
        say -= np.einsum("san,san,va->vs", question.vectors, question.vectors, aspects / 2)[..., None]
        own = weights.distances[:, :-1] @ self.own_distances.T + weights.distances[:, -1:] * question.other_operator
        say -= own[:, None]
        np.exp(say.clip(-40, 20, out=say), out=say)
        if silent is not None:
            say *= 1 - silent
        flat, shape = say.reshape(len(VOTES) * len(question.open), -1), (len(VOTES), *question.open.shape)
        taken = (flat @ self.taken).reshape(shape) + _PRIOR_FOR
        offered = (flat @ self.offered).reshape(shape) + _PRIOR_OF
        scores = np.einsum("v,vsn->sn", weights.votes, np.log(taken / offered)) + question.signals @ weights.signals
        return Votes(say, taken, offered, scores)

    def _joins(self, now: Situations, likeness: Floats) -> Floats:
        """A row with two items joins them, and people go on with what joins the work in hand."""
        share = (self._joined.T * likeness[self._joined_build]) @ self._joined / (likeness @ self._has + 0.5)[:, None]
        np.fill_diagonal(share, 0)
        paired = share.sum(axis=1)
        to = (np.minimum(now.counts, 1), now.last, now.open)
        shares = [*(items @ share.T for items in to), np.broadcast_to(paired, now.open.shape)]
        return np.asarray(np.log(np.stack(shares, axis=2) + 0.1))


def written_order(open_items: Floats) -> Floats:
    """The first of the signals, and all that there is to go by without earlier builds."""
    return np.asarray(-np.log(np.maximum(open_items.cumsum(axis=1), 1)))


def probabilities(scores: Floats, open_items: Floats) -> Floats:
    """Each row sums to 1 over its open items, if it has any."""
    odds = np.exp(scores - scores.max(axis=1, keepdims=True)) * open_items
    return np.asarray(odds / np.maximum(odds.sum(axis=1, keepdims=True), np.float32(1e-30)))
