"""The graph and its walks, against plain enumeration."""

from collections import defaultdict

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kitter.errors import BadInput
from kitter.links.graph import Graph
from kitter.links.rules import Rules
from kitter.links.type_rules import TypeRules

ENTITIES, RELATIONS = 6, 2
entities, hops = st.integers(0, ENTITIES - 1), st.integers(0, 2 * RELATIONS - 1)
fact_lists = st.lists(st.tuples(entities, st.integers(0, RELATIONS - 1), entities), min_size=1, max_size=25)
path_lists = st.lists(st.lists(hops, min_size=2, max_size=5), min_size=1, max_size=8)


def edges_of(facts):
    return {*facts, *((tail, relation + RELATIONS, head) for head, relation, tail in facts)}


def hops_of(rules, rule):
    return [] if rules.parents[rule] < 0 else [*hops_of(rules, rules.parents[rule]), rules.hops[rule]]


def walk_slowly(edges, head, path):
    chances = {head: 1.0}
    for depth, hop in enumerate(path):
        onward = defaultdict(float)
        for entity, chance in chances.items():
            tails = [t for h, r, t in edges if (h, r) == (entity, hop) and (entity != head or not depth)]
            for tail in tails:
                onward[tail] += chance / len(tails)
        chances = onward
    return dict(chances)


@settings(max_examples=60)
@given(fact_lists, path_lists, entities)
def test_walks_are_those_found_by_enumeration_and_explain_themselves(facts, paths, head):
    graph, rules = Graph(np.array(facts), ENTITIES, RELATIONS), Rules.of(paths, RELATIONS, faintest=0)
    walks = rules.walk(graph, np.full(2 * RELATIONS, head), np.arange(2 * RELATIONS))
    for rule in range(len(rules)):
        own = np.flatnonzero(walks.rules == rule)
        found = dict(zip((walks.cells[own] % ENTITIES).tolist(), walks.chances[own].tolist(), strict=True))
        assert found == pytest.approx(walk_slowly(edges_of(facts), head, hops_of(rules, rule)), rel=1e-5)
        for arrival in own:
            chain = walks.chain(arrival)
            assert set(chain) <= edges_of(facts)
            assert [hop for _, hop, _ in chain] == hops_of(rules, rule)
            assert [head, *(t for _, _, t in chain)] == [*(h for h, _, _ in chain), walks.cells[arrival] % ENTITIES]


@given(fact_lists, fact_lists)
def test_a_graph_holds_its_facts_and_no_others(facts, claims):
    graph = Graph(np.array(facts), ENTITIES, RELATIONS)
    assert graph.holds(np.array(claims)).tolist() == [claim in facts for claim in claims]
    assert graph.edges.tolist() == sorted(map(list, edges_of(facts)))


def test_a_walk_is_not_followed_through_a_hub():
    star = Graph(np.array([(spoke, 0, 0) for spoke in range(1, 200)]), 200, 1)
    arrivals = [
        len(Rules.of([[0, 0, 1]], 1, faintest).walk(star, np.array([1]), np.array([0])).cells)
        for faintest in (0.001, 0.01)
    ]
    assert arrivals == [2 + 199, 2]


def test_a_graph_past_the_limit_is_refused_before_memory_is_taken():
    with pytest.raises(BadInput, match="over the limit"):
        Graph(np.array([(0, 0, 1)]), 10_000_000, 1000)


NAMES = ["step", "other step", "bolt", "spanner", "both", "untyped"]
TYPES = {"step": ["step"], "other step": ["step"], "bolt": ["part"], "spanner": ["tool"], "both": ["part", "tool"]}


def test_type_rules_allow_any_matching_type_and_any_untyped_entity():
    types = TypeRules.learn(Graph(np.array([(0, 0, 2)]), 6, 1), NAMES, TYPES, np.array([(1, 0, 2)]))
    allowed = types.allowed_tails(np.array([1, 3, 2, 99]), np.array([0, 0, 1, 0]), np.arange(6))
    assert [[NAMES[entity] for entity in np.flatnonzero(row)] for row in allowed] == [
        ["bolt", "both", "untyped"],
        ["untyped"],
        ["step", "other step", "untyped"],
        ["bolt", "both", "untyped"],
    ]


def test_a_relation_whose_validation_facts_break_its_rules_has_none():
    graph = Graph(np.array([(0, 0, 2), (0, 1, 3)]), 6, 2)
    types = TypeRules.learn(graph, NAMES, TYPES, np.array([(1, 0, 3)]))
    assert types.allow(np.array([(2, 0, 0), (2, 1, 0)])).tolist() == [True, False]
