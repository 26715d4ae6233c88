"""Operators differ, keep to their ways, and take as long as people do."""

from collections import Counter

import numpy as np
import pytest

from kitter.example import gearbox
from kitter.simulation.operator.habits import Habits


def test_step_times_are_those_of_real_builds():
    habits = Habits(seed=0, person=0, unit=0)
    times_s = [habits.step_time_s() for _ in range(5000)]
    assert np.quantile(times_s, [0.1, 0.5, 0.9]) == pytest.approx([3.5, 13.5, 43], rel=0.08)


def test_each_operator_has_favourites_and_still_varies():
    steps = gearbox().steps[:4]
    choices = [Counter(Habits(0, person, unit).choose(steps).id for unit in range(100)) for person in range(10)]
    favourites = [counted.most_common(1)[0] for counted in choices]
    assert len({step for step, _ in favourites}) > 1
    assert 50 < np.mean([count for _, count in favourites]) < 95
