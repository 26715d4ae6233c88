"""Array types, and the few array idioms that link prediction shares."""

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.int64]
Floats = NDArray[np.float32]
Flags = NDArray[np.bool_]

LOWEST_LOG_PROBABILITY = -30.0


def spans(starts: Ints, counts: NDArray[np.signedinteger]) -> tuple[Ints, Ints]:
    """Lay the ranges `[start, start + count)` end to end. Return each item's range, and the item."""
    owners = np.repeat(np.arange(len(counts)), counts)
    return owners, np.arange(len(owners)) + (starts - np.cumsum(counts) + counts)[owners]


def matches(sorted_keys: Ints, wanted: Ints, most: int) -> tuple[Ints, Ints]:
    """Pair each of `wanted` with up to `most` of its equals in `sorted_keys`, as positions in the two."""
    starts = np.searchsorted(sorted_keys, wanted)
    return spans(starts, np.minimum(np.searchsorted(sorted_keys, wanted, side="right") - starts, most))


def log_softmax(scores: Floats) -> Floats:
    """Normalise each row. A score of minus infinity rules an answer out, and a row may hold nothing else."""
    shifted = scores - scores.max(axis=1, keepdims=True, initial=-1e30)
    shifted -= np.log(np.maximum(np.exp(shifted).sum(axis=1, keepdims=True), 1))
    floored: Floats = np.maximum(shifted, LOWEST_LOG_PROBABILITY, out=shifted)
    return floored


def best_columns(scores: Floats, count: int) -> Ints:
    """The columns of each row's `count` highest scores, best first."""
    count = min(count, scores.shape[1])
    columns = np.sort(np.argpartition(scores, -count, axis=1)[:, -count:], axis=1)
    order = np.argsort(-np.take_along_axis(scores, columns, axis=1), axis=1, kind="stable")
    return np.take_along_axis(columns, order, axis=1)
