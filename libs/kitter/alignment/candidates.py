"""Choose the pairs that are worth weighing, in time that grows with the graphs and not with their product."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import product

from kitter.alignment.things import Side

Pair = tuple[str, str]

_MOST_PAIRS_A_KEY = 900
_MOST_PAIRS_A_LINK = 16
_KEPT_FOR_EACH = 5


def sharing_values(left: Side, right: Side) -> dict[Pair, float]:
    """Each thing with the few that share its rarest values, or pieces of them, and how much they share."""
    left_index, right_index = _index(left), _index(right)
    shared: dict[Pair, float] = defaultdict(float)
    for key, lefts in left_index.items():
        rights = right_index.get(key, {})
        if len(lefts) * len(rights) <= _MOST_PAIRS_A_KEY:
            for (one, one_share), (other, other_share) in product(lefts.items(), rights.items()):
                if one != other or left is not right:
                    shared[one, other] += min(one_share, other_share) / math.sqrt(len(lefts) * len(rights))
    kept: dict[Pair, float] = {}
    left_count: Counter[str] = Counter()
    right_count: Counter[str] = Counter()
    for one, other in sorted(shared, key=shared.__getitem__, reverse=True):
        has_room = min(left_count[one], right_count[other]) < _KEPT_FOR_EACH
        if has_room and not left.things[one].clashes_with(right.things[other]):
            kept[one, other] = shared[one, other]
            left_count[one] += 1
            right_count[other] += 1
    return kept


def neighbours_of(pair: Pair, left: Side, right: Side) -> Iterator[tuple[Pair, Pair]]:
    """Two relations that run the same way, and two things that they lead to from `pair`."""
    links = product(left.things[pair[0]].neighbours.items(), right.things[pair[1]].neighbours.items())
    for (relation, ones), (other_relation, others) in links:
        same_way = relation.startswith("^") == other_relation.startswith("^")
        if same_way and len(ones) * len(others) <= _MOST_PAIRS_A_LINK:
            yield from (((relation, other_relation), ends) for ends in product(ones, others))


def _index(side: Side) -> dict[str, dict[str, float]]:
    """For each search key, the things that have it, and the share of a value that it stands for."""
    index: dict[str, dict[str, float]] = defaultdict(dict)
    for name, thing in side.things.items():
        for values in thing.values.values():
            for value in values:
                keys = value.search_keys()
                for key in sorted(keys):
                    index[key][name] = 1 / len(keys)
    return index
