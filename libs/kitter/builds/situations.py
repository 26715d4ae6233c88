"""Describe how far a build has come, as vectors whose distances say how alike two such situations are.

An item is a step in a cell, and a kind of part in a recorded build.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]
Ints = NDArray[np.intp]

ASPECTS = ("done", "open", "last", "before_last", "repeats")


class Situations(NamedTuple):
    """One row a situation, and one column an item."""

    counts: Floats
    """How often each item has been handled."""
    open: Floats
    """1 for each item that could come next."""
    last: Floats
    """1 for each item of the last row."""
    before_last: Floats

    def rows(self, which: Ints | slice) -> "Situations":
        return Situations(*(matrix[which] for matrix in self))

    def vectors(self) -> Floats:
        """(situation, aspect, item)."""
        done = np.minimum(self.counts, 1)
        vectors = np.array([done, self.open, self.last, self.before_last, np.sqrt(self.counts - done) / 2])
        sets = vectors[:-1]
        sets /= np.sqrt(np.maximum(sets @ np.ones(done.shape[1], np.float32), 1))[..., None]
        return vectors.swapaxes(0, 1)


def before_each_row(handled: Floats, build: Ints, kit: Floats) -> Situations:
    """`handled` has the rows of builds end to end, `build` each row's build, and `kit` each build's items."""
    first_row = np.searchsorted(build, build)
    counts = np.cumsum(handled, axis=0) - handled
    counts -= counts[first_row]
    place = np.arange(len(build)) - first_row
    last, before_last = (np.roll(handled, back, axis=0) * (place >= back)[:, None] for back in (1, 2))
    return Situations(counts, kit[build] * (counts == 0), last, before_last)
