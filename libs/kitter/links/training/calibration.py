"""Fit a model's probabilities, and its threshold for abstaining, on validation facts."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
from scipy import optimize, sparse, special

from kitter.links.arrays import Flags, Floats, Ints, best_columns, log_softmax
from kitter.links.card import AnswerScale, Calibration, JudgmentScale
from kitter.links.metrics import false_twins, judgment_metrics, mean_ranks, rank_metrics
from kitter.links.ranker import Ranker, every_link
from kitter.links.scorers import Scorer
from kitter.links.training.problem import Problem
from kitter.links.training.trainer import Run

MOST_FACTS = 3000
ANSWERS_PER_QUERY = 3
OWN_WEIGHTS_SPREAD = 0.5
WANTED_PRECISION = 0.9
LOWEST_THRESHOLD = 0.6
"""Above a half, so that a tie between two answers never passes."""


class Asked(NamedTuple):
    """A batch of validation queries."""

    scores: Floats
    answers: Ints
    true: Flags


def calibrate(
    problem: Problem, scorer: Scorer, negatives: Ints, run: Run
) -> tuple[Calibration, float, dict[str, float]]:
    """Return the calibration, the threshold, and the validation figures."""
    ranker, valid = problem.ranker(scorer), problem.valid[:MOST_FACTS]

    def ask_tails(facts: Ints) -> Asked:
        heads, relations, tails = ranker.graph.both_ways(facts).T
        true = np.zeros((len(heads), ranker.graph.entity_count), bool)
        true[problem.truth.answers(heads, relations)] = True
        return Asked(ranker.tails(heads, relations).values, tails, true)

    def ask_relations(facts: Ints) -> Asked:
        heads, relations, tails = facts.T
        true = problem.truth.holds(every_link(heads, tails, ranker.graph.relation_count)).reshape(len(facts), -1)
        return Asked(ranker.relations(heads, tails), relations, true)

    entities, threshold, ranks = fit_answers(ask_tails, _while_time(ranker, valid, run.share(0.4)))
    relations, _, _ = fit_answers(ask_relations, _while_time(ranker, valid, run.share(0.1)))
    generator = np.random.default_rng(run.seed)
    false = generator.permutation(negatives) if len(negatives) else false_twins(valid, problem.truth, generator)
    judgments, f1 = _fit_judgments(ranker, valid, false, run)
    calibration = Calibration(entities=entities, relations=relations, judgments=judgments)
    return calibration, threshold, {name: round(value, 4) for name, value in (rank_metrics(ranks) | {"f1": f1}).items()}


def _while_time(ranker: Ranker, rows: Ints, run: Run) -> Iterator[Ints]:
    for batch in ranker.batches(rows):
        yield batch
        if run.left_s < 0:
            return


def fit_answers(ask: Callable[[Ints], Asked], batches: Iterator[Ints]) -> tuple[AnswerScale, float, Floats]:
    first = [ask(batch) for _, batch in zip(range(2), batches, strict=False)]
    scale = AnswerScale(sharpness=_sharpness(first))
    shares, right, ranks = [], [], []
    for scores, answers, true in (asked for part in (first, map(ask, batches)) for asked in part):
        best = best_columns(scores, ANSWERS_PER_QUERY)
        shares.append(np.take_along_axis(scale.shares(scores), best, axis=1))
        right.append(np.take_along_axis(true, best, axis=1))
        ranks.append(mean_ranks(scores, answers, ~true))
    all_shares, all_right = np.concatenate(shares), np.concatenate(right)
    possible = all_shares > 1e-9
    terms = sparse.csr_array(scale.terms(all_shares[possible]))
    # The first two weights stay positive, so that a better answer never gets a lower probability.
    weights = _logistic(terms, all_right[possible], np.array(scale.weights), 1.0, [0.05, 0.05, -np.inf])
    scale = AnswerScale(sharpness=scale.sharpness, weights=tuple(weights.tolist()))
    return scale, _threshold(scale.probabilities(all_shares[:, 0]), all_right[:, 0]), np.concatenate(ranks)


def _sharpness(batches: list[Asked]) -> float:
    """The factor on the scores under which the right answers are likeliest, held near 1 where there are few."""

    def surprise(log_sharpness: float) -> float:
        total = 2 * log_sharpness**2
        for scores, answers, _ in batches:
            total -= log_softmax(scores * np.float32(np.exp(log_sharpness)))[np.arange(len(answers)), answers].sum()
        return float(total)

    return float(np.exp(optimize.minimize_scalar(surprise, bounds=(-3, 3), options={"xatol": 0.02}).x))


def _threshold(probabilities: Floats, right: Flags) -> float:
    """The lowest probability from which the first answers were right often enough; 1 if there is none."""
    for threshold in np.arange(LOWEST_THRESHOLD, 1, 0.01).round(2).tolist():
        passed = right[probabilities >= threshold]
        if passed.sum() >= WANTED_PRECISION * (len(passed) + 1):
            return float(threshold)
    return 1.0


def _fit_judgments(ranker: Ranker, true: Ints, false: Ints, run: Run) -> tuple[JudgmentScale, float]:
    # Interleaved, so that both kinds are there wherever the time ends.
    order = np.argsort(np.concatenate([np.linspace(0, 1, len(facts)) for facts in (true, false)]), kind="stable")
    facts = np.vstack([true, false])[order]
    found = [ranker.signs_of_truth(batch) for batch in _while_time(ranker, facts[: 2 * MOST_FACTS], run)]
    signs, possible = (np.concatenate(parts) for parts in zip(*found, strict=True))
    relations, labels = facts[: len(signs), 1], order[: len(signs)] < len(true)
    centre, spread = signs.mean(axis=0), signs.std(axis=0) + 1e-3
    shared = np.column_stack([(signs - centre) / spread, np.ones(len(signs))])
    # A relation has weights of its own on top of the shared ones, which it leaves only for good reason.
    count, width = ranker.graph.relation_count, shared.shape[1]
    columns = relations[:, None] * width + np.arange(width)
    own = sparse.csr_array(
        (shared.ravel(), columns.ravel(), width * np.arange(len(signs) + 1)), (len(signs), count * width)
    )
    terms = sparse.hstack([shared, OWN_WEIGHTS_SPREAD * own], format="csr")
    fitted = _logistic(terms[possible], labels[possible], np.zeros(terms.shape[1]), 1.0, -np.inf).reshape(-1, width)
    fitted = fitted[0] + OWN_WEIGHTS_SPREAD * fitted[1:]
    weights = fitted[:, :-1] / spread
    scale = JudgmentScale(weights=weights.round(6).tolist(), offsets=(fitted[:, -1] - weights @ centre).tolist())
    return scale, judgment_metrics((scale.probabilities(signs, relations) >= 0.5) & possible, labels)["f1"]


def _logistic(
    terms: sparse.csr_array, labels: Flags, prior: Floats, pull: float, lowest: list[float] | float
) -> Floats:
    """Logistic regression, drawn towards `prior` so that a handful of facts still gives a sane result."""

    def loss(weights: Floats) -> tuple[float, Floats]:
        logits, away = terms @ weights, weights - prior
        value = (np.logaddexp(0, logits) - labels * logits).sum() + pull * away @ away / 2
        return value, terms.T @ (special.expit(logits) - labels) + pull * away

    weights: Floats = optimize.minimize(loss, prior, jac=True, method="L-BFGS-B", bounds=optimize.Bounds(lowest)).x
    return weights
