"""Score the steps that remain by what people did next, in earlier builds that had come the same way."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import islice

OTHER_STEP_WEIGHT = 0.4
"""A build counts this much less for each step in which its beginning differs from the steps done now."""
SAME_OPERATOR_WEIGHT = 3.0
SAME_LAST_STEP_WEIGHT = 3.0
LATER_STEP_WEIGHT = 0.25
"""A build votes for its next step, this much for the one after, and so on."""
_VOTES_A_BUILD = 12


def score_steps(done: Sequence[str], builds: Iterable[tuple[bool, Sequence[str]]]) -> dict[str, float]:
    """`builds` gives, for each earlier build, whether this operator made it, and its steps in order."""
    done_set = set(done)
    scores: defaultdict[str, float] = defaultdict(float)
    for same_operator, steps in builds:
        beginning = steps[: len(done)]
        weight = OTHER_STEP_WEIGHT ** len(done_set.difference(beginning))
        if same_operator:
            weight *= SAME_OPERATOR_WEIGHT
        if done and beginning and beginning[-1] == done[-1]:
            weight *= SAME_LAST_STEP_WEIGHT
        for step in islice((step for step in steps if step not in done_set), _VOTES_A_BUILD):
            scores[step] += weight
            weight *= LATER_STEP_WEIGHT
    return scores
