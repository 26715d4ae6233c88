"""A forest of decision trees as plain arrays, so that scoring needs no scikit-learn and storing no pickle."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from kitter.builds.situations import Floats


class Forest(NamedTuple):
    """All nodes in one list. A leaf is its own child."""

    roots: NDArray[np.int32]
    feature: NDArray[np.int32]
    threshold: Floats
    children: NDArray[np.int32]
    """(node, 2): at most the threshold, and above it."""
    score: Floats

    @classmethod
    def from_levels(cls, features: Sequence[int], values: Sequence[float]) -> Self:
        feature, value = np.array(features, np.int32) - 1, np.array(values, np.float32)
        is_fork = feature >= 0
        trees = len(feature) - 2 * int(is_fork.sum())
        children = np.repeat(np.arange(len(feature), dtype=np.int32), 2).reshape(-1, 2)
        children[is_fork] = np.arange(trees, len(feature)).reshape(-1, 2)
        return cls(np.arange(trees, dtype=np.int32), np.maximum(feature, 0), value, children, value)

    def by_level(self) -> tuple[list[int], list[float]]:
        """The features and values of the message Judge, whose order says which node is whose child."""
        is_fork, levels = self.children[:, 0] != np.arange(len(self.children)), [self.roots]
        while len(levels[-1]):
            levels.append(self.children[levels[-1][is_fork[levels[-1]]]].ravel())
        nodes = np.concatenate(levels)
        features, values = np.where(is_fork, self.feature + 1, 0), np.where(is_fork, self.threshold, self.score)
        return features[nodes].tolist(), values[nodes].tolist()

    def scores(self, features: Floats) -> Floats:
        """By row of `features`, the mean over the trees."""
        rows, nodes = np.arange(len(features))[:, None], np.tile(self.roots, (len(features), 1))
        while True:
            is_above = features[rows, self.feature[nodes]] > self.threshold[nodes]
            before, nodes = nodes, self.children[nodes, is_above.astype(np.intp)]
            if (before == nodes).all():
                return np.asarray(self.score[nodes].mean(axis=1))
