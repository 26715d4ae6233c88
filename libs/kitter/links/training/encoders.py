"""Encoders: from the training graph to a vector for each entity and each directed relation."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from kitter.links.arrays import Ints
from kitter.links.graph import Graph

ARGAT_DROPOUT = 0.1
ARGAT_IMPULSE = 0.5


class Encoded(NamedTuple):
    entities: Tensor
    relations: Tensor
    penalty: Tensor | float = 0.0
    """The encoder's own addition to the loss."""


class Encoder(nn.Module):
    def forward(self, wanted: Ints, asked: Ints) -> Encoded:
        """Encode the `wanted` entities without the `asked` facts, whose edges would give the answer away."""
        raise NotImplementedError


class Table(Encoder):
    """A free vector for each."""

    def __init__(self, graph: Graph, width: int, scale: float) -> None:
        super().__init__()
        self.entities = nn.Parameter(torch.randn(graph.entity_count, width) * scale)
        self.relations = nn.Parameter(torch.randn(2 * graph.relation_count, width) * scale)

    def forward(self, wanted: Ints, asked: Ints) -> Encoded:
        return Encoded(self.rows(wanted), self.relations)

    def rows(self, entities: Ints) -> Tensor:
        return self.entities.index_select(0, torch.from_numpy(entities).to(self.entities.device))


class Neighbourhoods:
    """The edges around some entities, in groups: one for each such centre and relation, sorted by relation.

    A step so costs what its batch touches, however large the graph is.
    """

    def __init__(self, graph: Graph, centres: Ints, asked: Ints, device: torch.device) -> None:
        places, rows = graph.edges_from(centres)
        shape = graph.entity_count, 2 * graph.relation_count, graph.entity_count
        present, hidden = (np.ravel_multi_index(tuple(e.T), shape) for e in (graph.edges[rows], graph.both_ways(asked)))
        kept = np.flatnonzero(~np.isin(present, hidden, assume_unique=True, kind="sort"))
        kept = kept[np.argsort(graph.edges[rows[kept], 1], kind="stable")]
        _, relations, sources = graph.edges[rows[kept]].T
        opens = np.diff(relations * len(centres) + places[kept], prepend=-1) != 0
        self.entities, positions = np.unique(np.concatenate([centres, sources]), return_inverse=True)
        """The centres and their neighbours. `own` and `sources` are positions in it."""
        self.groups_per_relation = np.bincount(relations[opens], minlength=shape[1]).tolist()
        of_edges = positions[len(centres) :], np.cumsum(opens) - 1
        of_groups = np.flatnonzero(opens), places[kept][opens], relations[opens]
        self.own, self.sources, self.groups, self.starts, self.centres, self.relations = (
            torch.from_numpy(array).to(device) for array in (positions[: len(centres)], *of_edges, *of_groups)
        )

    def means(self, vectors: Tensor, weights: Tensor) -> Tensor:
        """Each group's mean of its neighbours' vectors, under a weight for each edge."""
        totals = weights.new_zeros(len(self.starts)).index_add(0, self.groups, weights)
        shares = weights / totals.index_select(0, self.groups)
        return functional.embedding_bag(self.sources, vectors, self.starts, mode="sum", per_sample_weights=shares)


class Argat(nn.Module):
    """One layer of attention within each relation's neighbours, whose messages are circular correlations."""

    def __init__(self, graph: Graph, width: int) -> None:
        super().__init__()
        self.table = Table(graph, width, scale=0.1)
        # Correlation with an impulse changes nothing, so the layer starts as a plain mean of the neighbours.
        self.table.relations.data.mul_(0.2)[:, 0] = ARGAT_IMPULSE
        self.attention = nn.Parameter(torch.randn(width, 3) * 0.1)

    def forward(self, edges: Neighbourhoods, entities: Tensor) -> Tensor:
        """From the features of `edges.entities` to a vector for each centre."""
        relations, own = self.table.relations, entities.index_select(0, edges.own)
        as_centre, as_relation, as_source = self.attention.T
        of_groups = (own @ as_centre).gather(0, edges.centres) + (relations @ as_relation).gather(0, edges.relations)
        logits = of_groups.index_select(0, edges.groups) + (entities @ as_source).index_select(0, edges.sources)
        # Correlation is linear, so neighbours are averaged first, and it all happens between one FFT and its inverse.
        spectra = _as_real(torch.fft.rfft(entities, norm="ortho"))
        means = edges.means(spectra, functional.leaky_relu(logits).clamp(max=20).exp())
        filters = _as_real(torch.fft.rfft(relations).conj_physical()).index_select(0, edges.relations)
        messages = _as_real(_as_complex(means) * _as_complex(filters))
        summed = messages.new_zeros(len(own), messages.shape[1]).index_add(0, edges.centres, messages)
        heard = torch.fft.irfft(_as_complex(summed), entities.shape[1], norm="ortho")
        return torch.tanh(own + functional.dropout(heard, ARGAT_DROPOUT, self.training))


class ArgatEncoder(Encoder):
    """A semantic ARGAT; with `mutual_information`, plus a structural one that tells the graph from a shuffled one."""

    def __init__(self, graph: Graph, width: int, *, mutual_information: bool) -> None:
        super().__init__()
        self.graph = graph
        self.semantic = Argat(graph, width)
        self.next_relations = nn.Linear(width, width, bias=False)
        self.next_relations.weight.data[:, 0] = 1 / ARGAT_IMPULSE
        self.structural = Argat(graph, width) if mutual_information else None
        self.discriminator = nn.Linear(width, width, bias=False) if mutual_information else None

    def forward(self, wanted: Ints, asked: Ints) -> Encoded:
        relations = self.next_relations(self.semantic.table.relations)
        edges = Neighbourhoods(self.graph, wanted, asked, relations.device)
        entities = self.semantic(edges, self.semantic.table.rows(edges.entities))
        if self.structural is None or self.discriminator is None:
            return Encoded(entities, relations)
        features = self.structural.table.rows(edges.entities)
        local = self.structural(edges, features)
        penalty: Tensor | float = 0.0
        if self.training:
            permutation = torch.randperm(len(features), device=features.device)
            shuffled = self.structural(edges, features.index_select(0, permutation))
            summary = self.discriminator(local.mean(dim=0))
            penalty = -(functional.logsigmoid(local @ summary) + functional.logsigmoid(-shuffled @ summary)).mean() / 2
        return Encoded(entities + local, relations, penalty)


class RelationalGcn(Encoder):
    """Two layers, each with a matrix for every directed relation and one for the self-loop."""

    def __init__(self, graph: Graph, width: int) -> None:
        super().__init__()
        self.graph = graph
        self.table = Table(graph, width, scale=0.3)
        self.by_relation = nn.Parameter(torch.randn(2, 2 * graph.relation_count, width, width) * 0.1 / width**0.5)
        self.self_loops = nn.Parameter(torch.eye(width).repeat(2, 1, 1))

    def forward(self, wanted: Ints, asked: Ints) -> Encoded:
        near = Neighbourhoods(self.graph, wanted, asked, self.self_loops.device)
        far = Neighbourhoods(self.graph, near.entities, asked, self.self_loops.device)
        hidden = self.layer(0, far, self.table.rows(far.entities)).relu()
        return Encoded(self.layer(1, near, hidden), self.table.relations)

    def layer(self, number: int, edges: Neighbourhoods, entities: Tensor) -> Tensor:
        """From the features of `edges.entities` to a vector for each centre."""
        groups = torch.split(edges.means(entities, entities.new_ones(len(edges.sources))), edges.groups_per_relation)
        matrices = self.by_relation[number].unbind()
        messages = torch.cat([group @ matrix for group, matrix in zip(groups, matrices, strict=True)])
        return (entities.index_select(0, edges.own) @ self.self_loops[number]).index_add(0, edges.centres, messages)


def _as_real(spectra: Tensor) -> Tensor:
    return torch.view_as_real(spectra).flatten(1)


def _as_complex(pairs: Tensor) -> Tensor:
    return torch.view_as_complex(torch.unflatten(pairs, 1, (-1, 2)))
