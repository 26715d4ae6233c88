"""The order in which one person likes to work, and how long they take."""

import math
import random
from collections.abc import Sequence

import numpy as np

from kitter.recipes.model import Step

_STEP_TIMES_S = {0.0: 2.0, 0.1: 3.5, 0.5: 13.5, 0.9: 43.0, 1.0: 60.0}
"""By quantile. The middle three are those of the steps in the Assembly101 recordings."""
_FIRMNESS = 2.0
"""How far likings spread, against the whim of the moment."""


class Habits:
    def __init__(self, seed: int, person: int, unit: int) -> None:
        self.person = person
        self._identity = f"{seed}/{person}"
        self._whim = random.Random(f"{self._identity}/{unit}")

    def choose(self, allowed: Sequence[Step]) -> Step:
        likings = [random.Random(f"{self._identity}/{step.id}").gauss(0, _FIRMNESS) for step in allowed]
        return self._whim.choices(allowed, [math.exp(liking) for liking in likings])[0]

    def step_time_s(self) -> float:
        """All of a step but the wait for its parts."""
        return math.exp(np.interp(self._whim.random(), list(_STEP_TIMES_S), np.log(list(_STEP_TIMES_S.values()))))
