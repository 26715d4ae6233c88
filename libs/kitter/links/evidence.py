"""What the networks of `auto` are shown. Training and serving both get it from here."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from kitter.links.arrays import Floats, Ints, log_softmax, matches
from kitter.links.graph import Graph
from kitter.links.rules import Walks

VIEWS_OF_A_CHANCE = 2
PAIR_NUMBERS = 8
BLEND_NUMBERS = 7
MOST_LINKS_OF_A_PAIR = 16


def rule_evidence(walks: Walks, cells: Ints, cell_count: int, rule_count: int) -> tuple[sparse.coo_array, Ints]:
    """For each of `cells`, the rules that reach it and how strongly; and how many they are."""
    rows_of_cells = np.full(cell_count, -1, dtype=np.int32)
    rows_of_cells[cells] = np.arange(len(cells))
    rows = rows_of_cells[walks.cells]
    kept = np.flatnonzero(rows >= 0)
    rows, rules, chances = rows[kept], walks.rules[kept], walks.chances[kept]
    # Two views: how sure the walk is to end there, and how the answer compares with the rule's favourite.
    values = np.concatenate([np.sqrt(np.sqrt(chances)), chances / walks.peaks[kept]])
    columns = np.concatenate([rules, rules + rule_count])
    shape = (len(cells), VIEWS_OF_A_CHANCE * rule_count)
    return sparse.coo_array((values, (np.tile(rows, 2), columns)), shape), np.bincount(rows, minlength=len(cells))


def pair_numbers(graph: Graph, heads: Ints, relations: Ints, tails: Ints, rule_counts: Ints) -> Floats:
    """Counts that describe each candidate link. The first says whether any rule reaches it.

    Where none does, nothing is said of the head, so that one score serves every query of the relation.
    """
    reached = rule_counts > 0
    given, taken = graph.degrees[relations, heads] * reached, graph.degrees[graph.inverse(relations), tails]
    numbers = np.empty((PAIR_NUMBERS, len(tails)), np.float32)
    numbers[:3] = reached, given > 0, taken > 0
    numbers[3:6] = rule_counts, given, taken
    numbers[3:6] = np.log1p(numbers[3:6]) / 2
    numbers[6:] = graph.log_degrees[heads] * reached / 2, graph.log_degrees[tails] / 2
    return np.ascontiguousarray(numbers.T)


def relation_evidence(graph: Graph, heads: Ints, tails: Ints) -> sparse.csr_array:
    """For each pair: both profiles, the links between them, and the hops to and from their common neighbours."""
    width = 2 * graph.relation_count
    pairs, edges = graph.edges_from(heads)
    _, first_hops, middles = graph.edges[edges].T
    other_pairs, other_edges = graph.edges_from(tails)
    _, last_hops, other_middles = graph.edges[other_edges].T
    keys = other_pairs * graph.entity_count + other_middles
    order = np.argsort(keys, kind="stable")
    near, far = matches(keys[order], pairs * graph.entity_count + middles, MOST_LINKS_OF_A_PAIR)
    direct = middles == tails[pairs]
    rows = np.concatenate([pairs[direct], pairs[near], pairs[near]])
    columns = np.concatenate([first_hops[direct], first_hops[near] + width, last_hops[order[far]] + 2 * width])
    links = sparse.csr_array((np.ones(len(rows), np.float32), (rows, columns)), (len(heads), 3 * width)).log1p()
    return sparse.hstack([graph.profiles[heads], graph.profiles[tails], links], format="csr")


class BlendEvidence(NamedTuple):
    """Both members' opinions of a batch of queries, and what tells when to trust which."""

    relations: Ints
    query_numbers: Floats
    """Shape [queries, 4]."""
    numbers: Floats
    """Shape [queries, BLEND_NUMBERS, entities]. It opens with the two members' log-probabilities."""


def blend_evidence(graph: Graph, heads: Ints, relations: Ints, by_paths: Floats, by_embedding: Floats) -> BlendEvidence:
    """`by_embedding` covers only the entities that training saw; for the others the paths speak twice."""
    seen = by_embedding.shape[1]
    numbers = np.zeros((len(heads), BLEND_NUMBERS, graph.entity_count), np.float32)
    numbers[:, 2, :seen] = log_softmax(by_embedding)
    queries, known = graph.answers(heads, relations)
    by_paths[queries, known] = by_embedding[queries[known < seen], known[known < seen]] = -np.inf
    numbers[:, 0] = log_softmax(by_paths)
    numbers[:, 1, :seen] = log_softmax(by_embedding)
    numbers[:, 1:3, seen:] = numbers[:, :1, seen:]
    queries, edges = graph.edges_from(heads)
    numbers[queries, 3, graph.edges[edges, 2]] = 1
    numbers[np.arange(len(heads)), 4, heads] = 1
    numbers[:, 5] = np.log1p(graph.degrees[graph.inverse(relations)].astype(np.float32))
    numbers[:, 6] = graph.log_degrees
    query_numbers = [*numbers[:, :2].max(axis=2).T, np.log1p(graph.degrees[relations, heads]), graph.log_degrees[heads]]
    return BlendEvidence(relations, np.stack(query_numbers, axis=1, dtype=np.float32), numbers)
