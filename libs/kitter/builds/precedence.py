"""Infer which steps must come before which, from a few orders in which people did them.

A few builds agree on much by chance, and one slip hides a true rule. So the arcs are those that are probable over
all precedence graphs, sampled by how well each explains the builds. People are taken to choose among the allowed
steps, and rarely to jump ahead. Beforehand, a graph is likelier with few arcs, with one final step, and with arcs
between steps that share words.
"""

import math
import random
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from kitter.builds.situations import Floats, Ints

Arcs = NDArray[np.bool_]
"""(earlier, later)."""

_ARC_COST, _LOOSE_END_COST, _JUMP_COST, _SHARED_WORDS_GAIN = 1.0, 3.0, 7.0, 4.0
_LEAST_PROBABILITY = 0.45
_SAMPLES_A_STEP, _MOST_WORK = 600, 2_000_000_000
_STEM_LETTERS = 5


def direct_predecessors(
    orders: Sequence[Sequence[str]], wording: dict[str, str], show_percent: Callable[[int], None]
) -> dict[str, list[str]]:
    """By step, in an order that obeys the result. An order need not have every step."""
    steps = _usual_order(orders)
    columns = {step: column for column, step in enumerate(steps)}
    place = np.full((len(orders), len(steps)), -1)
    for row, order in zip(place, orders, strict=True):
        row[[columns[step] for step in order]] = np.arange(len(order))
    before = sum((row[:, None] >= 0) & (row[:, None] < row) for row in place) + np.zeros((len(steps),) * 2, int)
    arcs = _reduced(np.triu((before > 0) & (before.T == 0)))
    # Past about fifty steps the samples would be too few, and the order kept in all builds stands.
    samples = min(_SAMPLES_A_STEP * len(steps), _MOST_WORK // (len(steps) ** 2 * (len(steps) + len(orders))))
    if samples >= 100 * len(steps):
        candidates = np.triu(before > 3 * before.T)
        gains = _SHARED_WORDS_GAIN * _likeness([wording[step] for step in steps]) - _ARC_COST
        times_drawn = np.zeros(arcs.shape, int)
        for number, sample in enumerate(_sample(arcs, candidates, gains, place, samples), 1):
            times_drawn += sample
            if number % 100 == 0:
                show_percent(100 * number // samples)
        arcs = _reduced(times_drawn > _LEAST_PROBABILITY * samples)
    return {step: [steps[earlier] for earlier in np.flatnonzero(arcs[:, later])] for later, step in enumerate(steps)}


def _usual_order(orders: Sequence[Sequence[str]]) -> list[str]:
    """Next comes the step that the fewest builds have behind one that is still to come."""
    waits: dict[str, Counter[str]] = {}
    for order in orders:
        for index, step in enumerate(order):
            waits.setdefault(step, Counter()).update(order[:index])
    debts, steps = {step: earlier.total() for step, earlier in waits.items()}, []
    firm = {step: {each for each in earlier if step not in waits[each]} for step, earlier in waits.items()}
    while debts:
        steps.append(chosen := min(debts, key=lambda step: (len(firm[step]), debts[step])))
        del debts[chosen]
        for step in debts:
            debts[step] -= waits[step].get(chosen, 0)
            firm[step].discard(chosen)
    return steps


def _sample(arcs: Arcs, candidates: Arcs, gains: Floats, place: Ints, count: int) -> Iterator[Arcs]:
    """Metropolis steps: add or drop an arc, or move one of its ends."""
    chance, pairs = random.Random(0), np.argwhere(candidates).tolist()
    score = _score(arcs, gains, place)
    for _ in range(count):
        present, proposal = np.argwhere(arcs).tolist(), arcs.copy()
        if present and chance.random() < 0.75:
            earlier, later = chance.choice(present)
            proposal[earlier, later] = False
            if chance.random() < 0.6 and (laters := np.flatnonzero(candidates[earlier]).tolist()):
                proposal[earlier, chance.choice(laters)] = True
            if chance.random() < 0.6 and (earliers := np.flatnonzero(candidates[:, later]).tolist()):
                proposal[chance.choice(earliers), later] = True
        elif pairs:
            proposal[tuple(chance.choice(pairs))] = True
        proposal = _reduced(proposal)
        if (proposed := _score(proposal, gains, place)) - score > math.log(1 - chance.random()):
            arcs, score = proposal, proposed
        yield arcs


def _score(arcs: Arcs, gains: Floats, place: Ints) -> float:
    """The logarithm of the graph's probability, but for a constant."""
    allowed_from = (arcs * (place[:, :, None] + 1)).max(axis=1)
    turns = np.arange(place.shape[1])[:, None, None]
    choices = ((allowed_from <= turns) & (turns <= place)).sum(axis=2)
    jumps = np.count_nonzero((allowed_from > place) & (place >= 0))
    loose_ends = np.count_nonzero(~arcs.any(axis=1))
    surprise = np.log(np.maximum(choices, 1)).sum() + _JUMP_COST * jumps
    return float(gains[arcs].sum() - _LOOSE_END_COST * loose_ends - surprise)


def _reduced(arcs: Arcs) -> Arcs:
    """Without the arcs that others imply."""
    reach = arcs.astype(np.float32)
    for _ in range(len(arcs).bit_length()):
        reach = np.minimum(reach + reach @ reach, 1)
    return np.asarray(arcs & (reach @ reach == 0))


def _likeness(texts: Sequence[str]) -> Floats:
    """From 0 to 1, by the rarest word that two texts share. A text's first word is its verb, and does not count."""
    words = [re.findall(r"[^\W\d_]{3,}", text.casefold()) for text in texts]
    stems = [
        {word.removesuffix("s")[:_STEM_LETTERS] for word in each if word != each[0] or len(each) == 1} for each in words
    ]
    uses = Counter(stem for each in stems for stem in each)
    return np.array(
        [[max((2 / max(uses[stem], 2) for stem in a & b), default=0) for b in stems] for a in stems], np.float32
    )
