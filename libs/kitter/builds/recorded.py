"""Recorded builds as habits: a product's items are the parts of its kit."""

from collections.abc import Sequence

import numpy as np

from kitter.builds.files import Build, Kits
from kitter.builds.habits import Habits, Weights, probabilities
from kitter.builds.situations import Floats, Ints, Situations, before_each_row

MOST_BUILDS = 500
LEAST_OPERATORS = 4
"""With fewer, the other operators' builds are too unlike the whole for training to act a newcomer."""
MOST_CELLS = 1_000_000
"""Rows times parts, of the builds that one product's forecasts draw on."""


class ProductHabits:
    def __init__(self, product: str, builds: Sequence[Build], kits: Kits) -> None:
        """Of `builds`, oldest first, it keeps the product's newest and then those with the most alike kits."""
        self.kit = kits[product]
        self._columns = {part: column for column, part in enumerate(self.kit)}
        likeness = {name: kit_likeness(self.kit, parts) for name, parts in kits.items()}
        nearest = sorted(builds, key=lambda build: (build.product == product, likeness[build.product]))[::-1]
        cells = np.cumsum([len(build.rows) * len(self.kit) for build in nearest[:MOST_BUILDS]])
        kept = nearest[: max(1, int(np.searchsorted(cells, MOST_CELLS)))]
        self.builds = [build for build in kept if likeness[build.product]]
        handled, build_of_row = self._handled([_without_mistakes(build) for build in self.builds])
        in_kit = np.array([[part in kits[build.product] for part in self.kit] for build in self.builds], np.float32)
        before = before_each_row(handled, build_of_row, in_kit.reshape(len(self.builds), len(self.kit)))
        other_product = np.array([build.product != product for build in self.builds], np.float32)
        other_kit = np.array([1 - likeness[build.product] for build in self.builds], np.float32)
        self.habits = Habits(handled, before, build_of_row, other_product, other_kit)

    def situations(self, build: Build) -> tuple[Situations, Floats]:
        """Before each row and after the last, with the parts that each row handles."""
        handled = np.pad(self._handled([build])[0], ((0, 1), (0, 0)))
        whole_kit = np.ones((1, len(self.kit)), np.float32)
        return before_each_row(handled, np.zeros(len(handled), np.intp), whole_kit), handled

    def not_by(self, operator: str) -> Floats:
        return np.array([not operator or build.operator != operator for build in self.builds], np.float32)

    def next_parts(self, build: Build, weights: Weights) -> list[tuple[str, float]]:
        """The parts that `build` has not used, the likeliest first."""
        now = self.situations(build)[0].rows(slice(-1, None))
        if not now.open.any():
            return []
        scores = self.habits.votes(self.habits.question(now, self.not_by(build.operator)), weights).scores
        (shares,) = probabilities(scores, now.open).tolist()
        unused = [(part, share) for part, share, is_open in zip(self.kit, shares, now.open[0], strict=True) if is_open]
        return sorted(unused, key=lambda each: -each[1])

    def _handled(self, builds: Sequence[Build]) -> tuple[Floats, Ints]:
        rows = [
            (number, columns)
            for number, build in enumerate(builds)
            for row in build.rows
            if (columns := [self._columns[part] for part in row.parts if part in self._columns])
        ]
        handled = np.zeros((len(rows), len(self.kit)), np.float32)
        for index, (_, columns) in enumerate(rows):
            handled[index, columns] = 1
        return handled, np.array([number for number, _ in rows], np.intp)


def _without_mistakes(build: Build) -> Build:
    """A slip is no habit. A cell likewise learns nothing from a step that was undone."""
    return build._replace(rows=tuple(row for row in build.rows if row.outcome != "mistake"))


def kit_likeness(kit: Sequence[str], other: Sequence[str]) -> float:
    return len(set(kit).intersection(other)) / max(len({*kit, *other}), 1)
