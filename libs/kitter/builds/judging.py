"""Score how much a build's last row looks like a mistake. A cell and `habits predict` both come through here."""

from collections.abc import Mapping, Sequence
from typing import Literal

import numpy as np

from kitter.builds.files import Build, Kits
from kitter.builds.forest import Forest
from kitter.builds.rules import Breach
from kitter.builds.suspicion import Precedents
from kitter.builds.traces import trace

Action = Literal["install", "remove"]
Forests = Mapping[Action, tuple[Forest, float]]
"""Each with the probability of a mistake that is given the score `FLAGS_FROM`."""

FLAGS_FROM = 0.5
_UNHEARD_OF, _UNREMARKABLE = 0.75, 0.1
"""The scores of a model that has seen too few labelled mistakes to learn from."""


class MistakeJudge:
    def __init__(self, builds: Sequence[Build], kits: Kits, forests: Forests) -> None:
        self._precedents = Precedents(builds, kits)
        self._forests = forests

    def score(self, build: Build) -> tuple[float, Breach]:
        """With the rule that the row is likeliest to have broken. No outcome of `build` is read."""
        suspicion = self._precedents.suspect(trace(build), len(build.rows) - 1)
        action: Action = "remove" if build.rows[-1].removal else "install"
        if action not in self._forests:
            return _UNHEARD_OF if suspicion.is_unheard_of else _UNREMARKABLE, suspicion.breach
        forest, threshold = self._forests[action]
        (probability,) = forest.scores(np.array([suspicion.features], np.float32))
        return float(np.interp(probability, (0, threshold, 1), (0, FLAGS_FROM, 1))), suspicion.breach
