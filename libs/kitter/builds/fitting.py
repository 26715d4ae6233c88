"""Fit the weights of the forecast, by forecasting each build from the others."""

import random
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize

from kitter.builds.files import Build, Kits
from kitter.builds.habits import VOTES, WEIGHT_NAMES, Habits, Question, Weights, probabilities
from kitter.builds.recorded import LEAST_OPERATORS, ProductHabits
from kitter.builds.situations import ASPECTS, Floats

ROUNDS = 40
_MOST_ROWS = 5_000
_STIFFNESS = 1.0
"""How firmly the weights are held to their defaults, which is all that a few builds leave them."""


class _Exercise(NamedTuple):
    habits: Habits
    question: Question
    silent: Floats
    taken: Floats


def fit_weights(builds: Sequence[Build], kits: Kits, show_round: Callable[[int], None]) -> dict[str, float]:
    exercises, defaults = list(_exercises(builds, kits)), Weights.named({}).flat()
    rounds = iter(range(1, ROUNDS + 1))

    def loss(flat: Floats) -> tuple[float, Floats]:
        weights = Weights.from_flat(flat.astype(np.float32))
        total, gradient = _STIFFNESS * float(np.sum((flat - defaults) ** 2)) / 2, _STIFFNESS * (flat - defaults)
        for exercise in exercises:
            surprise, slope = _surprise(exercise, weights)
            total, gradient = total + surprise, gradient + slope.flat()
        return total, gradient

    options = {"maxiter": ROUNDS}
    best = minimize(
        loss, defaults, jac=True, method="L-BFGS-B", options=options, callback=lambda _: show_round(next(rounds))
    )
    return {name: round(float(weight), 3) for name, weight in zip(WEIGHT_NAMES, best.x, strict=True)}


def _exercises(builds: Sequence[Build], kits: Kits) -> Iterator[_Exercise]:
    """Each build is forecast twice: as a newcomer's, and with the help of its operator's other builds."""
    sample = random.Random(0).sample(builds, len(builds))
    del sample[int(np.searchsorted(np.cumsum([len(build.rows) for build in sample]), _MOST_ROWS)) + 1 :]
    products = {name: ProductHabits(name, builds, kits) for name in {build.product for build in sample} if kits[name]}
    times = 1 if len({build.operator for build in builds}) < LEAST_OPERATORS else 2
    for build in (build for build in sample if build.product in products):
        product = products[build.product]
        now, handled = product.situations(build)
        asked = np.flatnonzero((handled * now.open).any(axis=1))
        others, itself = (
            product.not_by(build.operator),
            np.array([each is build for each in product.builds], np.float32),
        )
        for left_out in (itself, np.maximum(itself, 1 - others))[:times] if len(asked) else ():
            question = product.habits.question(now.rows(asked), others, left_out)
            yield _Exercise(product.habits, question, left_out[product.habits.build], (handled * now.open)[asked])


def _surprise(exercise: _Exercise, weights: Weights) -> tuple[float, Weights]:
    """Minus the logarithm of the probability of what was taken, and its gradient."""
    habits, question, silent, taken = exercise
    votes = habits.votes(question, weights, silent)
    forecast = probabilities(votes.scores, question.open)
    by_score = forecast * taken.sum(axis=1, keepdims=True) - taken
    by_rate = by_score * weights.votes[:, None, None]
    by_say = votes.say * (by_rate / votes.taken @ habits.taken.T - by_rate / votes.offered @ habits.offered.T)
    by_moment = by_say.sum(axis=1)
    by_distance = -np.column_stack([by_moment @ habits.own_distances, by_moment @ question.other_operator])
    pulls = (by_say @ habits.vectors).reshape(len(VOTES), *question.vectors.shape)
    pulls -= by_say.sum(axis=2)[..., None, None] * question.vectors / 2
    by_distance[:, : len(ASPECTS)] += np.einsum("vsan,san->va", pulls, question.vectors)
    by_vote = np.einsum("sn,vsn->v", by_score, np.log(votes.taken / votes.offered))
    surprise = -float(np.log(forecast[taken > 0] + 1e-20).sum())
    return surprise, Weights(by_distance, by_vote, np.einsum("sn,snk->k", by_score, question.signals))
