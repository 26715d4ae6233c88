"""Find path rules: the sequences of relations that lead from a fact's head to its tail by another way."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from kitter.links.arrays import Floats, Ints, matches, spans
from kitter.links.graph import Graph
from kitter.links.rules import Rules

FACTS_PER_BATCH = 500
MEETINGS_PER_WALK = 3
WORTH_PER_HOP = 0.7
WORTH_OF_A_WRONG_TAIL = 0.5


class Search(NamedTuple):
    """How far and wide to look."""

    hops: int
    facts: int
    walks_per_fact: int
    rules_per_relation: int
    faintest: float


def search_for(graph: Graph) -> Search:
    """Sparse graphs need long paths and can afford them."""
    degree = 2 * len(graph.facts) / graph.entity_count
    hops = 6 if degree < 6 else 5 if degree < 16 else 3
    while (2 * graph.relation_count + 1) ** (hops + 1) >= 2**63:  # A rule is coded in one integer.
        hops -= 1
    return Search(hops, 20_000, 100, 200, 1e-4 if graph.entity_count < 500 else 1e-3)


def mine_rules(graph: Graph, search: Search, generator: np.random.Generator) -> Rules:
    """Keep each relation's paths that most often, and most directly, join the ends of its facts.

    Paths to wrong tails count too: "another step of this product picks it" is a rule worth having, against an answer.
    """
    facts = _even_sample(graph.facts, search.facts, generator)
    wrong = facts.copy()  # Sorted by relation, so the fact before nearly always lends a tail of the right type.
    wrong[:, 2] = np.roll(facts[:, 2], 1)
    wrong = wrong[(np.roll(facts[:, 1], 1) == facts[:, 1]) & ~graph.holds(wrong)][::4]
    found = []
    for links, weight in ((facts, 1.0), (wrong, WORTH_OF_A_WRONG_TAIL)):
        for start in range(0, len(links), FACTS_PER_BATCH):
            for codes, worths in _paths(graph, links[start : start + FACTS_PER_BATCH], search, generator):
                found.append((codes, worths * weight))
    codes, rule_of = np.unique(np.concatenate([codes for codes, _ in found]), return_inverse=True)
    totals = np.bincount(rule_of, np.concatenate([worths for _, worths in found]))
    repeated = np.bincount(rule_of) >= 2
    base = 2 * graph.relation_count + 1
    codes, totals = codes[repeated], totals[repeated]
    paths = []
    for relation in range(graph.relation_count):
        inverse = relation + graph.relation_count
        # Worth asking of any relation, however rare: is it symmetric, and do heads with one tail in common share more?
        paths += [[relation, inverse], [inverse, relation], [relation, relation, inverse, relation]]
        paths += [[inverse, inverse, relation, inverse]]
        own = np.flatnonzero(codes % base == relation)
        for code in codes[own[np.argsort(-totals[own], kind="stable")[: search.rules_per_relation]]].tolist():
            hops = np.array(
                [digit - 1 for place in range(search.hops) if (digit := code // base ** (place + 1) % base)]
            )
            paths.append([relation, *hops.tolist()])
            paths.append([inverse, *graph.inverse(hops[::-1]).tolist()])
    return Rules.of(paths, graph.relation_count, search.faintest)


def _even_sample(facts: Ints, count: int, generator: np.random.Generator) -> Ints:
    """Up to `count` facts, sorted by relation, with as many of a rare relation as of a common one."""
    facts = generator.permutation(facts)
    facts = facts[np.argsort(facts[:, 1], kind="stable")]
    places = np.arange(len(facts)) - np.searchsorted(facts[:, 1], facts[:, 1])
    return facts[np.sort(np.argsort(places, kind="stable")[:count])]


class _Walks(NamedTuple):
    links: Ints
    entities: Ints
    """Shape [walks, hops + 1]."""
    hops: Ints
    weights: Floats
    """The geometric mean of the walk's chances forward and backward."""


def _paths(graph: Graph, links: Ints, search: Search, generator: np.random.Generator) -> Iterator[tuple[Ints, Floats]]:
    """For each length, the code and worth of each rule that joins a link. Walks from both ends meet in the middle."""
    base = 2 * graph.relation_count + 1
    outward, inward = (
        _Walks(np.arange(len(links)), links[:, [end]], np.zeros((len(links), 0), np.int64), np.ones(len(links), "f"))
        for end in (0, 2)
    )
    for length in range(1, search.hops + 1):
        if length % 2:
            outward = _extend(graph, outward, search.walks_per_fact, generator)
        else:
            inward = _extend(graph, inward, search.walks_per_fact, generator)
        middles = inward.links * graph.entity_count + inward.entities[:, -1]
        order = np.argsort(middles, kind="stable")
        out, back = matches(
            middles[order], outward.links * graph.entity_count + outward.entities[:, -1], MEETINGS_PER_WALK
        )
        back = order[back]
        link = outward.links[out]
        hops = np.hstack([outward.hops[out], graph.inverse(inward.hops[back, ::-1])])
        visited = np.sort(np.hstack([outward.entities[out], inward.entities[back, :-1]]), axis=1)
        kept = np.diff(visited, axis=1).all(axis=1) & ((length > 1) | (hops[:, 0] != links[link, 1]))
        codes = (links[link, 1] + (hops + 1) @ base ** np.arange(1, length + 1))[kept]
        codes, rule_of = np.unique(codes, return_inverse=True)
        pairs, pair_of = np.unique(rule_of * len(links) + link[kept], return_inverse=True)
        chances = np.bincount(pair_of, (outward.weights[out] * inward.weights[back])[kept])
        yield codes[pairs // len(links)], (np.sqrt(chances) * WORTH_PER_HOP**length).astype(np.float32)


def _extend(graph: Graph, walks: _Walks, per_link: int, generator: np.random.Generator) -> _Walks:
    """Take each walk one hop on by every edge, or, past `per_link` walks, by edges spread evenly over its relations."""
    ends = walks.entities[:, -1]
    starts, degrees = graph.edge_starts[ends], graph.edge_starts[ends + 1] - graph.edge_starts[ends]
    counts = np.minimum(degrees, -(-per_link // np.bincount(walks.links)[walks.links]))
    walk, nth = spans(np.zeros_like(counts), counts)
    picked = (nth + generator.random(len(ends))[walk]) * degrees[walk] / counts[walk]
    sources, hops, targets = graph.edges[starts[walk] + picked.astype(np.int64)].T
    fan = graph.degrees[hops, sources].astype(np.float32) * graph.degrees[graph.inverse(hops), targets]
    onward = (walks.entities[walk] != targets[:, None]).all(axis=1)
    return _Walks(
        walks.links[walk][onward],
        np.column_stack([walks.entities[walk], targets])[onward],
        np.column_stack([walks.hops[walk], hops])[onward],
        (walks.weights[walk] / np.sqrt(fan, dtype=np.float32))[onward],
    )
