"""A forest of decision trees as plain arrays, so that scoring needs no scikit-learn and storing no pickle."""

from typing import NamedTuple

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

    def scores(self, features: Floats) -> Floats:
        """By row of `features`, the mean over the trees."""
        rows, nodes = np.arange(len(features))[:, None], np.tile(self.roots, (len(features), 1))
        while True:
            is_above = features[rows, self.feature[nodes]] > self.threshold[nodes]
            before, nodes = nodes, self.children[nodes, is_above.astype(np.intp)]
            if (before == nodes).all():
                return np.asarray(self.score[nodes].mean(axis=1))
