"""Align by turns: learn from the matches how the relations correspond, then weigh every pair again."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from kitter.alignment.candidates import Pair, sharing_values
from kitter.alignment.evidence import Evidence, Scales
from kitter.alignment.things import NAME, Side, Triple

LIKELY = 0.5
_ROUNDS = 5
_HOPELESS_LOG_ODDS = -12


@dataclass(frozen=True)
class Match:
    left: str
    right: str
    probability: float


def align(left: Iterable[Triple], right: Iterable[Triple], *, least: float = LIKELY) -> list[Match]:
    """The things of two graphs that are the same, with a probability above `least`, likeliest first.

    A thing may match several copies of itself. No chain of matches joins two things whose marks clash.
    """
    return _align(Side(left), Side(right), least)


def align_names(left: Iterable[str], right: Iterable[str], *, least: float = LIKELY) -> list[Match]:
    """`align` for things of which only the names are known."""
    return align(*([(name, NAME, f'"{name}"') for name in names] for names in (left, right)), least=least)


def find_duplicates(triples: Iterable[Triple], *, least: float = LIKELY) -> list[Match]:
    """The things that one graph has under two names. `left` is the name that sorts first."""
    side = Side(triples)
    return _align(side, side, least)


def _align(left: Side, right: Side, least: float) -> list[Match]:
    shared = sharing_values(left, right)
    pairs, matches = dict.fromkeys(shared), _mutual_best(shared)
    evidence: dict[Pair, Evidence] = {}
    probabilities: dict[Pair, float] = {}
    for _ in range(_ROUNDS):
        scales = Scales(left, right, matches)
        pairs |= dict.fromkeys(ends for pair in matches for ends in scales.next_to(pair))
        evidence = {pair: weighed for pair in pairs if (weighed := scales.weigh(pair, evidence))}
        probabilities = _probabilities(evidence, left, right, matches)
        matches = {pair: probability for pair, probability in probabilities.items() if probability > LIKELY}
    return _without_clashes({pair: p for pair, p in probabilities.items() if p > least}, left, right)


def _mutual_best(scores: Mapping[Pair, float]) -> dict[Pair, float]:
    """The first guess: pairs that share more with each other than with anything else, and no mere scrap."""
    rising = sorted(scores, key=scores.__getitem__)
    for_left, for_right = {pair[0]: pair for pair in rising}, {pair[1]: pair for pair in rising}
    return {pair: scores[pair] for pair in for_left.values() if for_right[pair[1]] == pair and scores[pair] > 0.5}


def _probabilities(
    evidence: Mapping[Pair, Evidence], left: Side, right: Side, matches: Mapping[Pair, float]
) -> dict[Pair, float]:
    """Either thing of a pair may be the copy, which has at most one original."""
    log_odds = {pair: weighed.log_odds() for pair, weighed in evidence.items()}
    odds = {pair: math.exp(value) for pair, value in log_odds.items() if value > _HOPELESS_LOG_ODDS}
    probabilities = dict.fromkeys(odds, 0.0)
    for copy, original, copies in ((0, 1, left), (1, 0, right)):
        claims: dict[str, list[Pair]] = defaultdict(list)
        for pair in sorted(odds, key=lambda pair: -odds[pair]):
            claims[pair[original]].append(pair)
        # A second claim that differs by more than spelling is believed as far as this graph is seen to hold copies.
        copy_rate = (len(matches) - len({pair[original] for pair in matches}) + 0.5) / (len(matches) + 2)
        weights, totals = {}, dict.fromkeys(copies.things, 1.0)
        for pair in odds:
            is_doubtful = evidence[pair].contradicted and odds[claims[pair[original]][0]] > odds[pair]
            weights[pair] = odds[pair] * (copy_rate if is_doubtful else 1)
            if left is not right or evidence[pair].contradicted:
                totals[pair[copy]] += weights[pair]
        for pair, weight in weights.items():
            thing = copies.things[pair[copy]]
            rivals = [odds[rival] for rival in claims[pair[original]] if thing.clashes_with(copies.things[rival[copy]])]
            total = totals[pair[copy]] + (0 if left is not right or evidence[pair].contradicted else weight)
            probabilities[pair] = max(probabilities[pair], weight / (total + sum(rivals)))
    return probabilities


def _without_clashes(probabilities: Mapping[Pair, float], left: Side, right: Side) -> list[Match]:
    """`washer` may match `M6 washer` or `M8 washer`, but merging it with both would merge those two."""
    groups: dict[tuple[Side, str], list[tuple[Side, str]]] = {}
    matches: dict[Pair, Match] = {}
    for (one, other), probability in sorted(probabilities.items(), key=lambda item: (-item[1], item[0])):
        if left is right:
            one, other = sorted((one, other))
        ones, others = (groups.setdefault(member, [member]) for member in ((left, one), (right, other)))
        if ones is not others:
            if any(a.things[x].clashes_with(b.things[y]) for a, x in ones for b, y in others):
                continue
            ones += others
            groups.update(dict.fromkeys(others, ones))
        matches.setdefault((one, other), Match(one, other, probability))
    return list(matches.values())
