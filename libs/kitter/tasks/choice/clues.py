"""What speaks for a sequence of actions beside the object's properties: known tasks like this one, and its verbs."""

from collections.abc import Callable, Sequence

import numpy as np

from kitter.links.arrays import Flags
from kitter.tasks.cases import Case, KnownCase
from kitter.tasks.choice.patterns import Patterns, Table
from kitter.tasks.choice.wording import Bag, Bags, doings, stems

_PRIOR_VOTES = 1.0

_VIEWS: dict[str, Callable[[Case], Bag]] = {
    "skill": lambda case: [case.skill_key],
    "goal": lambda case: stems(*case.after),
    "gained": lambda case: stems(*set(case.after).difference(case.before)),
    "initial": lambda case: stems(*case.before),
    "name": lambda case: stems(case.object),
    "group": lambda case: [case.group] if case.group else [],
}


class Clues:
    def __init__(self, known: Sequence[KnownCase], patterns: Patterns) -> None:
        self._patterns = patterns
        self._bags = {name: Bags([view(case) for case in known]) for name, view in _VIEWS.items()}
        verbs = [[move.verb for move in pattern] for pattern in patterns.all]
        self._verbs = Bags([stems(*own) for own in verbs])
        self._last_verbs = Bags([stems(own[-1]) for own in verbs])
        self._lengths = np.array([len(own) for own in verbs], float)
        self._repeats = np.array([len(own) - len(set(own)) for own in verbs], float)

    def likenesses(self, cases: Sequence[Case]) -> dict[str, Table]:
        """To each known task in each view, from 0 to 1."""
        return {name: self._bags[name].likeness([view(case) for case in cases]) for name, view in _VIEWS.items()}

    def of(self, cases: Sequence[Case], like: dict[str, Table], visible: Flags) -> dict[str, Table]:
        """Each of shape [cases, patterns]; a higher value may speak for the pattern or against it."""
        totals, gained = self._patterns.totals, [_VIEWS["gained"](case) for case in cases]
        voters = {
            "all": np.ones(visible.shape),
            "goal": like["goal"] ** 2,
            "gained": like["gained"] ** 2,
            "initial": like["initial"] ** 2,
            "states": (like["goal"] * like["initial"]) ** 2,
            "name": like["name"],
            "group": like["group"],
        }
        ones = np.ones((len(cases), 1))
        clues = {
            "same skill": np.minimum(totals(like["skill"] * visible), 1),
            "verbs name the goal": self._verbs.likeness(gained),
            "last verb names the goal": self._last_verbs.likeness(gained),
            "verbs name the object": self._verbs.likeness([doings(case.object) for case in cases]),
            "length": ones * np.log(self._lengths),
            "repeats": ones * np.minimum(self._repeats, 1),
        }
        for name, likeness in voters.items():
            votes = likeness * visible
            clues[f"votes by {name}"] = np.sqrt(totals(votes) / (votes.sum(axis=1, keepdims=True) + _PRIOR_VOTES))
        return clues
