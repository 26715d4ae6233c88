"""Work out, across skills, which properties decide the actions.

A hypothesis names up to three attributes. Under it, a trait that varies within a skill follows from some of them,
alike in all such skills or in each its own way. A property that brings the same trait in three skills so explains with
three classes what any other needs nine for, and one that is equal where the actions differ is ruled out. Answers are
averaged over the hypotheses by their evidence.
"""

from collections.abc import Iterator, Mapping, Sequence
from functools import cache, reduce
from itertools import combinations
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.special import gammaln

from kitter.links.arrays import Flags, Ints
from kitter.tasks.cases import Case, KnownCase
from kitter.tasks.choice.attributes import SKILL, Attributes
from kitter.tasks.choice.patterns import Patterns, Table, softmax

IMPURITY = 0.1
"""The weight, in tasks, of a class's prior: how readily it holds tasks with a trait and without."""
UNSEEN_CLASS = 0.02
"""How much a hypothesis counts for a task whose class no template of its skill is in."""
LUCK = 0.5
"""So much of a gain in log likelihood does not count: some property always fits a few templates that well."""
COINCIDENCE = 2.0
"""The cost, in log likelihood, of one trait having a cause of its own in each of several skills."""
JOINT_CAUSE = 3.0
"""The cost, in log likelihood, of a trait that follows only from two properties together."""
LEAST_DECIDING = 0.35
MOST_ATTRIBUTES = 3
_MOST_WEIGHED = 1_000
_ANY_SKILL = "\n"
"""No skill has this name."""
_LONER = 0.2
"""How much a cause counts that none of a trait's kin has."""
_LEAST_SHARE = 1e-12
_BEAM, _PARTNERS, _KEPT = 4, 40, 24

Columns = tuple[int, ...]


class Expectation(NamedTuple):
    """What one hypothesis expects of some tasks."""

    chances: Table
    """Shape [cases, traits]."""
    cover: Table
    """From 0 to 1: how far the skill has templates of the task's class, by the attributes that matter to it."""
    is_matched: Flags
    """Whether one template of the skill agrees in all of its attributes."""


class Deciding:
    def __init__(self, known: Sequence[KnownCase], patterns: Patterns) -> None:
        self.attributes = Attributes(known)
        self.codes = self.attributes.codes(known)
        self._patterns = patterns
        traits = patterns.traits[patterns.of_known]
        self._skills = _members(self.codes, (SKILL,)).T
        having = self._skills.T @ traits
        self._varies = ((having > 0) & (having < self._skills.sum(axis=0)[:, None])).astype(float)
        """Shape [skills, traits]: whether some of the skill's tasks have the trait, and some do not."""
        self._traits, self._varying = map(sparse.csr_array, (traits, traits * (self._skills @ self._varies)))
        self._rates = (self._varying.sum(axis=0) + 0.5) / (self._skills.sum(axis=0) @ self._varies + 1)
        kinds = np.unique(self._varies, axis=1, return_inverse=True)[1].ravel()
        self._kin = (kinds[:, None] == kinds) & ~np.eye(len(kinds), dtype=bool)
        """Traits that vary in the same skills."""
        self._evidence, self._score = cache(self._evidence_of), cache(self._score_of)
        self.hypotheses = self._search()
        """The likeliest first."""
        self.beliefs: Table = softmax([self._score(each) for each in self.hypotheses])
        of_skills = {case.skill_key: self._varies[code] for case, code in zip(known, self.codes[:, SKILL], strict=True)}
        self._importance = self._importance_in({_ANY_SKILL: self._varies.max(axis=0), **of_skills})

    def deciders(self, case: Case) -> list[str]:
        """The properties that are likely to matter in the case's skill, the likeliest first."""
        beliefs = self._importance.get(case.skill_key, self._importance[_ANY_SKILL])
        return sorted((name for name in beliefs if beliefs[name] >= LEAST_DECIDING), key=lambda name: -beliefs[name])

    def agreement(self, cases: Sequence[Case]) -> Table:
        """The share of attributes in which each case equals each known task, shape [cases, known]."""
        columns = zip(self.attributes.codes(cases).T, self.codes.T, strict=True)
        return np.asarray(sum(own[:, None] == known for own, known in columns) / len(self.attributes.all))

    def log_shares(self, expected: Sequence[Expectation]) -> Table:
        """Each pattern's, shape [cases, patterns]."""
        shares = [softmax(np.log(c / (1 - c)) @ self._patterns.traits.T, axis=1) for c, _, _ in expected]
        return np.asarray(np.log((self.weights(expected)[:, :, None] * shares).sum(axis=0) + _LEAST_SHARE))

    def weights(self, expected: Sequence[Expectation]) -> Table:
        """Each hypothesis's, shape [hypotheses, cases]."""
        weights = self.beliefs[:, None] * np.maximum([each.cover for each in expected], UNSEEN_CLASS)
        return np.asarray(weights / weights.sum(axis=0))

    def expect(self, cases: Sequence[Case], visible: Flags) -> Iterator[Expectation]:
        """Under each hypothesis in turn. `visible`, shape [cases, known], is what each case may learn from."""
        codes = self.attributes.codes(cases)
        equal_in = cache(lambda column: codes[:, column, None] == self.codes[:, column])

        def equal(columns: Columns) -> Flags:
            return reduce(np.logical_and, map(equal_in, columns), visible)

        @cache
        def is_seen(columns: Columns) -> Flags:
            return np.asarray(equal((SKILL, *columns)).any(axis=1))

        own = equal((SKILL,))
        having, size = own @ self._traits, own.sum(axis=1, keepdims=True)
        in_skill = _smoothed(having, size, (self._traits.sum(axis=0) + 0.5) / (len(self.codes) + 1))
        varies = (having > 0) & (having < size)

        @cache
        def within(cause: Columns) -> Table:
            peers = equal(cause)
            if SKILL in cause:
                return _smoothed(peers @ self._traits, peers.sum(axis=1, keepdims=True), in_skill)
            return _smoothed(peers @ self._varying, peers @ self._skills @ self._varies, in_skill)

        for hypothesis in self.hypotheses:
            chances, support = np.zeros((2, *in_skill.shape))
            for cause, share in self._shares(hypothesis):
                # A trait that the skill's templates agree on is borrowed only for a class that they lack, and as far
                # as the same cause explains the traits in which they differ.
                reach = np.where(varies, 1, (varies * share).max(axis=1, keepdims=True) * ~is_seen(cause)[:, None])
                chances += share * (in_skill + reach * (within(cause) - in_skill))
                support += share * is_seen(cause)[:, None]
            yield Expectation(chances, support.min(axis=1, where=varies, initial=1), is_seen(hypothesis))

    def _importance_in(self, varying: Mapping[str, Table]) -> dict[str, dict[str, float]]:
        """By skill and property: the most belief that any trait which varies in the skill follows from the property."""
        of_traits: dict[str, Table] = {}
        for hypothesis, belief in zip(self.hypotheses, self.beliefs, strict=True):
            for cause, share in self._shares(hypothesis):
                attributes = (self.attributes.all[column] for column in cause)
                for name in sorted({each.name for each in attributes if each.is_property}):
                    of_traits[name] = of_traits.get(name, 0) + belief * share
        return {
            skill: {name: float((beliefs * varies).max()) for name, beliefs in of_traits.items()}
            for skill, varies in varying.items()
        }

    def _shares(self, hypothesis: Columns) -> Iterator[tuple[Columns, Table]]:
        """Each cause, with how far each trait is put down to it. A tie goes to the cause of the trait's kin."""
        causes = _causes(hypothesis)
        coincidence = COINCIDENCE * (self._varies.sum(axis=0) > 1)
        alone = softmax([self._evidence(each) - coincidence * (SKILL in each) for each in causes])
        shares = alone * (alone @ self._kin + _LONER) ** 2
        return zip(causes, shares / shares.sum(axis=0), strict=True)

    def _search(self) -> list[Columns]:
        def ranked(hypotheses: set[Columns]) -> list[Columns]:
            return sorted(hypotheses, key=lambda each: (-self._score(each), each))

        if not self._varies.any():
            return [()]
        level = ranked({(column,) for column in range(1, len(self.attributes.all))})
        partners, found = level[:_PARTNERS], {(), *level}
        for _ in range(MOST_ATTRIBUTES - 1):
            level = ranked(
                {tuple(sorted(one + more)) for one in level[:_BEAM] for more in partners if more[0] not in one}
            )
            found.update(level)
        return ranked(found)[:_KEPT]

    def _score_of(self, hypothesis: Columns) -> float:
        of_traits = np.max([self._evidence(each) for each in _causes(hypothesis)], axis=0)
        return float(of_traits.sum()) + sum(self.attributes.all[column].log_prior for column in hypothesis)

    def _evidence_of(self, cause: Columns) -> Table:
        """Each trait's beta-Bernoulli log likelihood if it follows from `cause`, over that by chance."""
        members = _members(self.codes, cause, every=len(self.codes) // _MOST_WEIGHED + 1)
        sizes = members @ self._skills @ self._varies
        classes, traits = np.nonzero(sizes > 1)  # A class of one fits any trait as well as chance does.
        having = (members @ self._varying).toarray()[classes, traits]
        size, rates = sizes[classes, traits], self._rates[traits]
        of_classes = _log_rising(IMPURITY * rates, having) + _log_rising(IMPURITY * (1 - rates), size - having)
        of_classes -= _log_rising(IMPURITY, size) + having * np.log(rates) + (size - having) * np.log1p(-rates)
        gains = np.bincount(traits, of_classes, len(self._rates))
        names = {self.attributes.all[column].name for column in cause if column != SKILL}
        return np.asarray(gains - gains.clip(0, LUCK) - JOINT_CAUSE * max(len(names) - 1, 0))


def _members(codes: Ints, columns: Columns, every: int = 1) -> sparse.csr_array:
    """Which tasks are in each class, shape [classes, known]; of a large set, only about one in `every`."""
    rows = np.sort(np.random.default_rng(0).permutation(len(codes))[::every]) if every > 1 else np.arange(len(codes))
    classes: Ints = np.zeros(len(rows), np.int64)
    for column in columns:
        classes = np.unique(classes * len(codes) + codes[rows, column], return_inverse=True)[1]
    return sparse.csr_array((np.ones(len(rows)), (classes, rows)), shape=(classes.max() + 1, len(codes)))


def _causes(hypothesis: Columns) -> list[Columns]:
    """What a trait may follow from: the skill alone, or some of the attributes, with the skill or without."""
    subsets = [subset for count in range(len(hypothesis)) for subset in combinations(hypothesis, count + 1)]
    return [(SKILL,), *subsets, *((SKILL, *subset) for subset in subsets)]


def _smoothed(having: Table, size: Table | Ints, prior: Table) -> Table:
    return (having + IMPURITY * prior) / (size + IMPURITY)


def _log_rising(start: Table | float, count: Table) -> Table:
    return np.asarray(gammaln(start + count) - gammaln(start))
