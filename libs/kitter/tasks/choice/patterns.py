"""The different sequences of actions among the known tasks, and the traits by which they are compared."""

from collections import Counter
from collections.abc import Hashable, Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike, NDArray

from kitter.tasks.cases import KnownCase, Move, Pattern

Table = NDArray[np.float64]
Occurrence = tuple[Move, int]
"""A move, and how many like it came before."""

MOST_TRAITS = 256


class Patterns:
    """A trait is a move or, where only the order differs, two in a row. Those that always go together are one."""

    def __init__(self, known: Sequence[KnownCase]) -> None:
        numbers = {pattern: number for number, pattern in enumerate(dict.fromkeys(case.pattern for case in known))}
        self.all = list(numbers)
        self.of_known = np.array([numbers[case.pattern] for case in known])
        bags = Counter(frozenset(occurrences(pattern)) for pattern in self.all)
        holders: dict[Hashable, list[int]] = {}
        for number, pattern in enumerate(self.all):
            order = pairwise(pattern) if bags[frozenset(occurrences(pattern))] > 1 else ()
            for trait in dict.fromkeys([*occurrences(pattern), *order]):
                holders.setdefault(trait, []).append(number)
        uses = np.bincount(self.of_known)
        groups = sorted(dict.fromkeys(map(tuple, holders.values())), key=lambda group: -uses[list(group)].sum())
        columns = {group: column for column, group in enumerate(groups[:MOST_TRAITS])}
        self.column_of = {trait: columns[key] for trait, group in holders.items() if (key := tuple(group)) in columns}
        self.traits: Table = np.zeros((len(self.all), len(columns)))
        """Shape [patterns, traits]: 1 where a pattern has the trait."""
        for group, column in columns.items():
            self.traits[list(group), column] = 1

    def totals(self, weights: Table) -> Table:
        """From a weight for each known task, shape [cases, known], to their sum for each pattern."""
        order = np.argsort(self.of_known, kind="stable")
        return np.add.reduceat(weights[:, order], np.searchsorted(self.of_known[order], range(len(self.all))), axis=1)


def softmax(scores: ArrayLike, axis: int = 0) -> Table:
    odds = np.exp(np.subtract(scores, np.max(scores, axis=axis, keepdims=True)))
    return np.asarray(odds / odds.sum(axis=axis, keepdims=True))


def occurrences(pattern: Pattern) -> list[Occurrence]:
    seen: Counter[Move] = Counter()
    numbered = []
    for move in pattern:
        numbered.append((move, seen[move]))
        seen[move] += 1
    return numbered
