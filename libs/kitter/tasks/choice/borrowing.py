"""Mend a copied sequence with actions of other templates, where no template of the skill is of the object's class."""

from collections.abc import Sequence

import numpy as np

from kitter.tasks.cases import Pattern
from kitter.tasks.choice.patterns import Occurrence, Patterns, Table, occurrences

_DECISIVE = 0.65


def mended(pattern: Pattern, patterns: Patterns, chances: Table) -> Pattern | None:
    """`pattern` with exactly the actions that are expected, or None if the known tasks leave one of them open."""
    orders = [occurrences(each) for each in patterns.all]
    own = occurrences(pattern)
    if not all(each in patterns.column_of for each in own):
        return None
    columns = {each: patterns.column_of[each] for order in orders for each in order if each in patterns.column_of}
    wanted = [each for each, column in columns.items() if chances[column] > 0.5]
    for column in (columns[each] for each in (*own, *wanted)):
        if max(chances[column], 1 - chances[column]) < _DECISIVE:
            return None
    kept = [each for each in own if each in wanted]
    for added in (each for each in wanted if each not in own):
        kept.insert(_place_for(added, kept, [order for order in orders if added in order]), added)
    return tuple(move for move, _ in kept) or None


def _place_for(added: Occurrence, kept: Sequence[Occurrence], orders: Sequence[list[Occurrence]]) -> int:
    """Where the fewest templates have it the other way round; of several, as near an end as they have it."""
    comes_first = [
        sum(np.sign(order.index(added) - order.index(each)) for order in orders if each in order) for each in kept
    ]
    before, after = np.mean([(order.index(added), order[::-1].index(added)) for order in orders], axis=0)
    usual = before if before <= after else len(kept) - after
    return max(range(len(kept) + 1), key=lambda place: (sum(comes_first[:place]), -abs(place - usual)))
