"""The default method. It weighs properties, states and verbs as the known tasks show that they should be weighed."""

from collections.abc import Sequence
from typing import NamedTuple, TypeVar

import numpy as np

from kitter.links.arrays import Flags, Ints
from kitter.tasks.cases import Case, KnownCase, are_skills_groups, folded
from kitter.tasks.choice.answers import Answer
from kitter.tasks.choice.borrowing import mended
from kitter.tasks.choice.clues import Clues
from kitter.tasks.choice.deciding import Deciding, Expectation
from kitter.tasks.choice.patterns import Patterns, Table, softmax

FIRST_WEIGHTS = {"properties": 1.0, "same skill": 6.0, "votes by goal": 2.0, "verbs name the goal": 2.0}
"""All that there is to go by with a few templates. Other clues count only as far as the known tasks show."""
STIFFNESS = 0.2
"""How firmly the weights are held near those."""
FEWEST_TO_LEARN_FROM = 20
_MOST_LEARNED_FROM, _MOST_PAIRS_LEARNED = 1_000, 200_000
_UNCOVERED_TRUST = 0.25
_RULED_OUT = -1e3
_NEWTON_STEPS = 100

AnyCase = TypeVar("AnyCase", bound=Case)


class _Weighed(NamedTuple):
    clues: dict[str, Table]
    """Each of shape [cases, patterns]."""
    expected: list[Expectation]
    like: dict[str, Table]

    def stacked(self) -> Table:
        return np.stack(list(self.clues.values()), axis=2)


class Evidence:
    def __init__(self, known: Sequence[KnownCase]) -> None:
        self._by_group = are_skills_groups(known)
        self._known = known = self._with_skills(known)
        self._patterns = Patterns(known)
        self._deciding = Deciding(known, self._patterns)
        self._clues = Clues(known, self._patterns)
        self._weights, self._reach = self._learn()

    def answer(self, cases: Sequence[Case]) -> list[Answer]:
        cases = self._with_skills(cases)
        weighed = self._weigh(cases, np.ones((len(cases), len(self._known)), bool))
        shares = softmax(weighed.stacked() @ self._weights, axis=1)
        like, beliefs = weighed.like, self._deciding.weights(weighed.expected)
        nearness = np.hstack([like["skill"], like["goal"], weighed.clues["verbs name the goal"]]).max(axis=1)
        cover = (beliefs * [each.cover for each in weighed.expected]).sum(axis=0)
        trust = self._reach * nearness * (_UNCOVERED_TRUST + (1 - _UNCOVERED_TRUST) * cover)
        closeness = 4 * like["skill"] + 2 * like["goal"] + like["initial"] + like["name"]
        closeness += self._deciding.agreement(cases)

        def answer(row: int, case: Case) -> Answer:
            if not nearness[row]:
                return Answer(task=case.task)
            best, deciders = shares[row].argmax(), self._deciding.deciders(case)
            source = self._known[int(np.where(self._patterns.of_known == best, closeness[row], -1).argmax())]
            pattern, likeliest = source.pattern, weighed.expected[beliefs[:, row].argmax()]
            if deciders and not likeliest.is_matched[row]:
                pattern = mended(pattern, self._patterns, likeliest.chances[row]) or pattern
            return Answer(
                task=case.task,
                actions=case.steps(pattern),
                source=source.task,
                confidence=round(min(shares[row, best] * trust[row], 1), 4),
                decided_by=tuple(deciders or ["goal"]),
                added=case.steps(tuple(move for move in pattern if move not in source.pattern)),
            )

        return [answer(row, case) for row, case in enumerate(cases)]

    def _with_skills(self, cases: Sequence[AnyCase]) -> Sequence[AnyCase]:
        return [case.model_copy(update={"skill": case.group}) for case in cases] if self._by_group else cases

    def _weigh(self, cases: Sequence[Case], visible: Flags) -> _Weighed:
        like, expected = self._clues.likenesses(cases), list(self._deciding.expect(cases, visible))
        clues = {"properties": self._deciding.log_shares(expected), **self._clues.of(cases, like, visible)}
        return _Weighed(clues, expected, like)

    def _learn(self) -> tuple[Table, float]:
        """Ask each known task of those on other objects. Returns the weights, and how often any answer was right."""
        count = min(len(self._known), _MOST_LEARNED_FROM, _MOST_PAIRS_LEARNED // len(self._patterns.all))
        asked = np.linspace(0, len(self._known) - 1, count).round().astype(int)
        objects = np.unique([folded(case.object) for case in self._known], return_inverse=True)[1]
        visible = objects[asked, None] != objects
        offered, right = self._patterns.totals(visible.astype(float)) > 0, self._patterns.of_known[asked]
        answerable = offered[np.arange(count), right]
        weighed = self._weigh([self._known[index] for index in asked[answerable]], visible[answerable])
        first = np.array([FIRST_WEIGHTS.get(name, 0.0) for name in weighed.clues])
        if answerable.sum() < FEWEST_TO_LEARN_FROM:
            return first, 1.0
        return _fitted(first, weighed.stacked(), offered[answerable], right[answerable]), float(answerable.mean())


def _fitted(first: Table, clues: Table, offered: Flags, right: Ints) -> Table:
    """A softmax regression over each case's patterns, by Newton's method in steps of bounded length."""
    weights, of_right = first, clues[np.arange(len(clues)), right].sum(axis=0)
    for _ in range(_NEWTON_STEPS):
        shares = softmax(clues @ weights + _RULED_OUT * ~offered, axis=1)
        means = np.einsum("cp,cpk->ck", shares, clues)
        spread = ((clues - means[:, None]) * np.sqrt(shares)[:, :, None]).reshape(-1, len(first))
        slope = means.sum(axis=0) - of_right + STIFFNESS * (weights - first)
        step = np.linalg.solve(spread.T @ spread + STIFFNESS * np.eye(len(first)), slope)
        if (length := np.sqrt(max(slope @ step, 0))) < 1e-3:
            break
        weights = weights - step / (1 + length / 4)
    return weights
