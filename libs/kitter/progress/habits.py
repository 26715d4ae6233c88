"""A unit's earlier builds as habits: a product's items are its steps, and precedence says which were open."""

from collections.abc import Collection, Sequence
from itertools import chain, repeat

import numpy as np

from kitter.builds.habits import Habits, Weights, probabilities, written_order
from kitter.builds.situations import Situations, before_each_row
from kitter.progress.course import Course
from kitter.v1.events_pb2 import UnitStarted

_NEVER = 1 << 20

Moment = tuple[Sequence[str], Collection[str]]
"""The steps that are done, in order, and those that are then allowed."""


class StepHabits:
    def __init__(self, started: UnitStarted, course: Course) -> None:
        builds, written = started.habits, course.written
        self._weights = Weights.named(started.habit_weights)
        self._written = written
        self._operators = np.array([build.operator for build in builds], str)
        self._place = np.full((len(builds), len(written) + 1), _NEVER)
        """(build, step): when it was done. The last column takes the steps that the recipe no longer has."""
        orders = [build.steps[:] for build in builds]
        rows = np.repeat(np.arange(len(orders)), [len(order) for order in orders])
        columns = np.fromiter(map(written.get, chain.from_iterable(orders), repeat(-1)), np.intp, len(rows))
        self._place[rows, columns] = np.arange(len(rows)) - np.searchsorted(rows, rows)
        has = self._place[:, :-1] < _NEVER
        done_at = np.where(has, self._place[:, :-1], -1)
        self._allowed_after = np.full_like(done_at, -1)
        for step, needs in course.needs.items():
            if needs and builds:
                self._allowed_after[:, written[step]] = done_at[:, [written[each] for each in needs]].max(axis=1)
        self._other_product = np.array([build.other_product for build in builds], np.float32)
        self._kit = np.maximum(has, 1 - self._other_product[:, None])
        other_steps = np.array([build.other_steps for build in builds], np.float32)
        self._other_kit = 1 - self._kit.sum(axis=1) / (len(written) + other_steps)
        usual = ((done_at * has).sum(axis=0) + np.arange(len(written)) / 100) / (has.sum(axis=0) + 0.01)
        self.usual_order = sorted(written, key=dict(zip(written, usual.round(3).tolist(), strict=True)).__getitem__)
        """By their mean place in the builds, and where there are none, as written."""
        self._window: tuple[Sequence[str], Habits] | None = None

    def chances(self, moments: Sequence[Moment], operator: str, window: Sequence[str]) -> list[dict[str, float]]:
        """For each moment, how likely each allowed step is to be next. It sees only the steps of `window`."""
        columns, width, ones = {step: column for column, step in enumerate(window)}, len(window), []
        for index, (done, allowed) in enumerate(moments):
            handled = [columns[step] for step in done if step in columns]
            marked = handled, [columns[step] for step in allowed if step in columns], handled[-1:], handled[-2:-1]
            ones += [(field * len(moments) + index) * width + each for field, own in enumerate(marked) for each in own]
        matrices = np.zeros((len(Situations._fields), len(moments), width), np.float32)
        matrices.put(ones, 1)
        now = Situations(*matrices)
        if len(self._operators):
            habits = self._habits(window)
            others = (self._operators != operator).astype(np.float32)
            scores = habits.votes(habits.question(now, others), self._weights).scores
        else:
            scores = self._weights.signals[0] * written_order(now.open)
        # Rounded, so that another processor's last digits decide nothing.
        rows = probabilities(scores, now.open).astype(float).round(3).tolist()
        return [
            {step: row[columns[step]] for step in allowed if step in columns}
            for row, (_, allowed) in zip(rows, moments, strict=True)
        ]

    def _habits(self, window: Sequence[str]) -> Habits:
        if self._window is None or self._window[0] != window:
            columns = [self._written[step] for step in window]
            place = self._place[:, columns]
            order = place.argsort(axis=1)
            build, turn = np.nonzero(np.sort(place, axis=1) < _NEVER)
            column = order[build, turn]
            handled = np.eye(len(window), dtype=np.float32)[column]
            before = before_each_row(handled, build, self._kit[:, columns])
            before.open[:] *= self._allowed_after[:, columns][build] < place[build, column][:, None]
            self._window = window, Habits(handled, before, build, self._other_product, self._other_kit)
        return self._window[1]
