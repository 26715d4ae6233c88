"""Weigh what two things have in common, and what they do not, by the functionality of the relations concerned.

As in PARIS, a shared object supports a match as far as the relation is inverse functional, an object that differs
contradicts it as far as the relation is functional, and which relations correspond is learnt from the matches so far.
The evidence is combined as odds, where PARIS has a noisy "or" that one common surname all but saturates.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import product

from kitter.alignment.candidates import Pair, neighbours_of
from kitter.alignment.marks import clash
from kitter.alignment.things import Relation, Side, Thing
from kitter.alignment.values import Likeness, Value, likeness

# How alike the values of a true match are, until the matches at hand outweigh this many imagined ones.
_EXPECTED = dict(zip(Likeness, (0.74, 0.15, 0.04, 0.03, 0.04), strict=True))
_IMAGINED_MATCHES = 4
# How many values are this alike to a given one, for each that equals it.
_SPREAD = dict(zip(Likeness, (1, 1, 3, 20), strict=False))
_LEAST_RIVALS = 0.02
# Facts about one thing are not independent: each counts this much of the one that is stronger.
_DISCOUNT = 0.75
_MOST_OBJECTS = 30


@dataclass
class Evidence:
    """For one pair. All are natural logarithms of likelihood ratios."""

    values: list[float] = field(default_factory=list)
    neighbours: dict[Pair, float] = field(default_factory=dict)
    contradicted: bool = False
    """Some value differs by more than its spelling."""
    prior: float = 0.0

    def log_odds(self, without: Pair | None = None) -> float:
        ratios = [*self.values, *(ratio for pair, ratio in self.neighbours.items() if pair != without)]
        support = sorted((ratio for ratio in ratios if ratio > 0), reverse=True)
        against = sum(ratio for ratio in ratios if ratio < 0)
        return min(self.prior + against + sum(ratio * _DISCOUNT**rank for rank, ratio in enumerate(support)), 200)


@dataclass(frozen=True)
class Correspondence:
    """Two relations that say the same."""

    left: Relation
    right: Relation
    seen: Counter[Likeness]
    """How alike their objects are, in the matches so far."""

    @cached_property
    def size(self) -> float:
        return math.sqrt(self.left.subjects * self.right.subjects)

    def among_matches(self, level: Likeness) -> float:
        functionality = min(self.left.functionality, self.right.functionality)
        expected = _EXPECTED[level] * functionality + (1 - functionality) * (level is Likeness.DIFFERENT)
        share = (self.seen[level] + _IMAGINED_MATCHES * expected) / (self.seen.total() + _IMAGINED_MATCHES)
        # However clean the graphs are, a misspelling is still taken for one.
        return max(share, expected) if level is Likeness.MISSPELT else share

    def rivals(self, one: Value | str, other: Value | str, own: int) -> float:
        """How many subjects besides its `own` have such an object."""
        unseen = max(1 - max(self.left.inverse_functionality, self.right.inverse_functionality), _LEAST_RIVALS)
        counts = (self.left.holders[one], self.right.holders[other])
        return math.sqrt(math.prod(max(count - own, 0) + unseen for count in counts))

    @cached_property
    def against(self) -> float:
        agree_by_chance = sum(min(self.left.chance[level], self.right.chance[level]) for level in _SPREAD)
        return min(math.log(self.among_matches(Likeness.DIFFERENT) / max(1 - agree_by_chance, 0.1)), 0)


class Scales:
    """Weighs pairs by what `matches`, the probabilities of the round before, show about the relations."""

    def __init__(self, left: Side, right: Side, matches: Mapping[Pair, float]) -> None:
        self._left, self._right = left, right
        values: dict[Pair, Counter[Likeness]] = defaultdict(Counter)
        links: dict[Pair, Counter[Likeness]] = defaultdict(Counter)
        for pair in matches:
            one, other = left.things[pair[0]], right.things[pair[1]]
            for relations in product(one.values, other.values):
                values[relations][_closest(one, other, relations)[0]] += 1
            agreeing = {relations for relations, ends in neighbours_of(pair, left, right) if self._one(ends, matches)}
            for relations in product(one.neighbours, other.neighbours):
                links[relations][Likeness.SAME if relations in agreeing else Likeness.DIFFERENT] += 1
        self._values = _correspondences(left.value_relations, right.value_relations, values)
        self._links = _correspondences(left.link_relations, right.link_relations, links)

    def next_to(self, pair: Pair) -> Iterator[Pair]:
        """The pairs that would have a matched neighbour if `pair` were a match."""
        for (relation, other_relation), ends in neighbours_of(pair, self._left, self._right):
            if other_relation in self._links.get(relation, ()):
                yield ends

    def weigh(self, pair: Pair, before: Mapping[Pair, Evidence]) -> Evidence | None:
        """None if the two cannot be one thing."""
        one, other = self._left.things[pair[0]], self._right.things[pair[1]]
        if one.clashes_with(other) or (self._left is self._right and pair[0] == pair[1]):
            return None
        evidence, population = Evidence(), 1.0
        for relation in one.values:
            for other_relation, both in self._values.get(relation, {}).items():
                if other_relation in other.values:
                    if clash(one.marks.get(relation, ()), other.marks.get(other_relation, ())):
                        return None
                    self._weigh_values(evidence, one, other, (relation, other_relation), both)
                    population = max(population, both.size)
        for relation, ones in one.neighbours.items():
            for other_relation, both in self._links.get(relation, {}).items():
                if others := other.neighbours.get(other_relation):
                    ends = product(ones[:_MOST_OBJECTS], others[:_MOST_OBJECTS])
                    likeliest, sure = max(((end, self._sure(end, pair, before)) for end in ends), key=lambda it: it[1])
                    chance = min(both.rivals(*likeliest, own=1) * max(len(ones), len(others)) / both.size, 1)
                    agreeing = max(both.among_matches(Likeness.SAME) / chance, 1)
                    ratio = math.log(sure * agreeing + (1 - sure) * both.among_matches(Likeness.DIFFERENT))
                    evidence.neighbours[likeliest] = max(ratio, evidence.neighbours.get(likeliest, ratio))
                    population = max(population, both.size)
        evidence.prior = -math.log(population)
        return evidence

    def _weigh_values(self, evidence: Evidence, one: Thing, other: Thing, names: Pair, both: Correspondence) -> None:
        level, value, other_value = _closest(one, other, names)
        evidence.contradicted |= level > Likeness.MISSPELT
        if level is Likeness.DIFFERENT:
            swapped = value.letters in other.spellings and other_value.letters in one.spellings
            evidence.values.append(0 if swapped else both.against)
            return
        own = 2 if self._left is self._right and value == other_value else 1
        chance = both.rivals(value, other_value, own) * _SPREAD[level] / both.size
        if level is not Likeness.SAME:
            chance = max(chance, min(both.left.chance[level], both.right.chance[level]))
        evidence.values.append(max(math.log(both.among_matches(level) / min(chance, 1)), both.against))

    def _one(self, pair: Pair, matches: Mapping[Pair, float]) -> bool:
        return pair in matches or (self._left is self._right and pair[0] == pair[1])

    def _sure(self, neighbours: Pair, asking: Pair, before: Mapping[Pair, Evidence]) -> float:
        """Leaves out what `asking` told them, or two neighbouring pairs would talk each other into a match."""
        if self._one(neighbours, {}):
            return 1.0
        if neighbours not in before:
            return 0.0
        odds = math.exp(before[neighbours].log_odds(without=asking))
        return odds / (1 + odds)


def _closest(one: Thing, other: Thing, relations: Pair) -> tuple[Likeness, Value, Value]:
    pairs = product(one.values[relations[0]][:_MOST_OBJECTS], other.values[relations[1]][:_MOST_OBJECTS])
    return min((likeness(*pair), *pair) for pair in pairs)


def _correspondences(
    left: Mapping[str, Relation], right: Mapping[str, Relation], seen: Mapping[Pair, Counter[Likeness]]
) -> dict[str, dict[str, Correspondence]]:
    """Relations of one name correspond. So does each with the one that agrees with it most, if that is often."""
    agreed = {names: levels[Likeness.SAME] + levels[Likeness.MISSPELT] for names, levels in seen.items()}
    often = [names for names in agreed if agreed[names] > seen[names].total() / 4]
    found: dict[str, dict[str, Correspondence]] = defaultdict(dict)
    taken = set()
    for one, other in [*((name, name) for name in left if name in right), *sorted(often, key=lambda n: -agreed[n])]:
        if one not in found or other not in taken:
            found[one][other] = Correspondence(left[one], right[other], seen.get((one, other), Counter()))
            taken.add(other)
    return found
