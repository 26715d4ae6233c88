"""Compare states, names and verbs by their words."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from functools import lru_cache

import numpy as np
from scipy import sparse

from kitter.tasks.choice.patterns import Table

Bag = Collection[str]


@lru_cache(maxsize=65536)
def _stem(word: str) -> str:
    """Rough, but alike for `chop` and `chopped`, `fry` and `fried`, `dice` and `diced`."""
    bare = re.sub(r"(?<=..)(ing|ed|es|e|s)$", "", word)
    return re.sub(r"(.)\1$", r"\1", re.sub(r"y$", "i", bare))


def stems(*texts: str) -> frozenset[str]:
    return frozenset(_stem(word) for text in texts for word in re.findall(r"[^\W_]+", text.casefold()))


def doings(name: str) -> frozenset[str]:
    """The stems of what a tool is named after: `grate` for a grater, `scoop` for a scoop."""
    return stems(*(re.sub(r"(?<=...)[eo]rs?$", "e", word) for word in name.casefold().split()))


class Bags:
    """Sets of words, of which a rare one weighs more."""

    def __init__(self, known: Sequence[Bag]) -> None:
        counts = Counter(word for bag in known for word in bag)
        self._columns = {word: column for column, word in enumerate(sorted(counts))}
        self._weights = {word: float(np.log1p(len(known) / count)) for word, count in counts.items()}
        self._unknown_weight = float(np.log1p(len(known)))
        self._known = self._vectors(known)

    def likeness(self, bags: Sequence[Bag]) -> Table:
        """The cosine with each known set, shape [bags, known]."""
        return np.asarray((self._vectors(bags) @ self._known.T).toarray())

    def _vectors(self, bags: Sequence[Bag]) -> sparse.csr_array:
        entries = [(row, *entry) for row, bag in enumerate(bags) for entry in self._entries(bag)]
        rows, columns, values = zip(*entries, strict=True) if entries else ((), (), ())
        return sparse.csr_array((values, (rows, columns)), shape=(len(bags), len(self._columns)))

    def _entries(self, bag: Bag) -> Iterable[tuple[int, float]]:
        length = sum(self._weights.get(word, self._unknown_weight) ** 2 for word in sorted(bag)) ** 0.5
        return ((self._columns[word], self._weights[word] / length) for word in bag if word in self._columns)
