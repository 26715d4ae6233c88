"""Train any encoder, decoder and loss, and freeze the result into tables and a decoder."""

import copy
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np
import torch
from torch import Tensor, nn

from kitter.links.arrays import Flags, Ints
from kitter.links.graph import Graph
from kitter.links.scorers import EmbeddingScorer
from kitter.links.training.decoders import Decoder
from kitter.links.training.encoders import Encoder
from kitter.links.training.export import as_network, module_to_onnx
from kitter.links.training.methods import Method, sparseness
from kitter.links.training.problem import Problem
from kitter.links.training.trainer import Run, Task, fit

LEAST_DURA_SHARE = 1 / 3
FEWEST_PAIRS_FOR_A_MEAN = 20
"""A mean over fewer is mostly noise, and so counts for less."""
HEAD_HANDICAP = -10.0
"""A vector is nearest to itself, so a head would answer its own query, also where the facts say that none does."""


class Embedding(nn.Module):
    def __init__(self, encoder: Encoder, decoder: Decoder) -> None:
        super().__init__()
        self.encoder, self.decoder = encoder, decoder


class FrozenEmbedding(nn.Module):
    """What serving needs. One call answers tail queries and relation queries; either kind may be absent."""

    def __init__(self, embedding: Embedding, graph: Graph) -> None:
        super().__init__()
        with torch.no_grad():
            entities, relations, _ = embedding.encoder(np.arange(graph.entity_count), graph.facts[:0])
        self.entities, self.relations = nn.Parameter(entities), nn.Parameter(relations.clone())
        self.squares = nn.Parameter(entities.square().sum(dim=1))
        self.decoder = copy.deepcopy(embedding.decoder)
        self.head_handicaps = nn.Parameter(entities.new_tensor(HEAD_HANDICAP * graph.irreflexive))

    def forward(
        self, heads: Tensor, relations: Tensor, pair_heads: Tensor, pair_tails: Tensor
    ) -> tuple[Tensor, Tensor]:
        queries = self.decoder.query(self.entities[heads], self.relations[relations])
        scores = self.decoder.compare(queries, self.entities, self.squares)
        own = scores.gather(1, heads[:, None]) + self.head_handicaps[relations][:, None]
        scores = scores.scatter(1, heads[:, None], own)
        stated = self.relations[: len(self.relations) // 2]
        return scores, self.decoder.relation_scores(self.entities[pair_heads], stated, self.entities[pair_tails])

    def scorer(self) -> EmbeddingScorer:
        return EmbeddingScorer(as_network(self), len(self.entities))

    def to_onnx(self) -> dict[str, bytes]:
        examples = torch.zeros(4, 2, dtype=torch.int64).unbind()
        return {"embedding": module_to_onnx(self, examples, ["tail_scores", "relation_scores"])}


def train_embedding(problem: Problem, method: Method, run: Run) -> tuple[FrozenEmbedding, int]:
    best, steps = fit_embedding(problem, method, run)
    return FrozenEmbedding(best, problem.graph), steps


def fit_embedding(problem: Problem, method: Method, run: Run) -> tuple[Embedding, int]:
    graph = problem.graph
    device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
    if device.type == "cuda":
        torch.use_deterministic_algorithms(True, warn_only=True)
    torch.manual_seed(run.seed)
    network = Embedding(method.encoder(graph, method.width), method.decoder(method.width)).to(device)
    optimizer = method.optimizer(network.parameters(), lr=method.learning_rate, fused=device.type == "cpu")
    method = replace(method, dura_weight=method.dura_weight * max(sparseness(graph), LEAST_DURA_SHARE))
    batches = _Batches(problem, method, run.seed)
    task = Task(
        "embedding",
        network,
        optimizer,
        lambda step, generator: _loss(network, method, batches.batch(step, generator), device),
        lambda average: problem.validation_score(FrozenEmbedding(average, graph).scorer()),
        first_check=100,
    )
    return fit(task, run)


@dataclass(frozen=True)
class _Batch:
    """Facts asked in both directions, against one set of entities that holds all of their ends."""

    facts: Ints
    entities: Ints
    edges: Ints
    """Head and tail are positions in `entities`."""
    log_chances: np.ndarray | None
    """That each of `entities` is in a batch, unless all are."""
    barred: Flags | None
    """Shape [edges, entities]: the rivals that do not count."""


class _Batches:
    def __init__(self, problem: Problem, method: Method, seed: int) -> None:
        self._graph, self._types, self._method = problem.graph, problem.types, method
        count = len(problem.graph.facts)
        self._size = min(max(method.facts_per_step, count // method.steps_per_epoch), max(count // 8, 1))
        self._order = lru_cache(1)(lambda epoch: np.random.default_rng([seed, 0, epoch]).permutation(count))

    def batch(self, step: int, generator: np.random.Generator) -> _Batch:
        graph, method = self._graph, self._method
        epoch, place = divmod(step, len(graph.facts) // self._size)
        facts = graph.facts[self._order(epoch)[place * self._size :][: self._size]]
        heads, relations, tails = graph.both_ways(facts).T
        entities, log_chances = np.arange(graph.entity_count), None
        if graph.entity_count > method.uniform_rivals + 2 * self._size:
            entities = np.union1d(tails, generator.integers(graph.entity_count, size=method.uniform_rivals))
            draws = np.diff(graph.edge_starts)[entities] * self._size / len(graph.facts)
            log_chances = np.log(-np.expm1(-draws - method.uniform_rivals / graph.entity_count), dtype=np.float32)
        edges = np.column_stack([np.searchsorted(entities, heads), relations, np.searchsorted(entities, tails)])
        barred = ~self._types.allowed_tails(heads, relations, entities) if self._types else None
        if method.loss.spares_known_facts:
            known = graph.steps[relations * graph.entity_count + heads][:, entities].astype(bool).toarray()
            barred = known if barred is None else known | barred
            barred[np.arange(len(edges)), edges[:, 0]] |= graph.irreflexive[relations]
            barred[np.arange(len(edges)), edges[:, 2]] = False
        return _Batch(facts, entities, edges, log_chances if method.loss.corrects_sampling else None, barred)


def _loss(network: Embedding, method: Method, batch: _Batch, device: torch.device) -> Tensor:
    def tensor(array: np.ndarray) -> Tensor:
        return torch.from_numpy(array).to(device)

    decoder = network.decoder
    entities, relation_table, penalty = network.encoder(batch.entities, batch.facts)
    head_rows, relation_rows, answers = tensor(batch.edges).T
    heads, relations = entities.index_select(0, head_rows), relation_table.index_select(0, relation_rows)
    queries = decoder.query(heads, relations)
    scores = decoder.compare(queries, entities, entities.square().sum(dim=1))
    if batch.log_chances is not None:
        scores = scores - tensor(batch.log_chances)
    if batch.barred is not None:
        scores = scores.masked_fill(tensor(batch.barred), -torch.inf)
    loss: Tensor = method.loss.of(scores, answers) + penalty

    stated = relation_table[: len(relation_table) // 2]
    pairs = slice(decoder.pairs_per_step(len(stated)))
    starts, ends = heads.unflatten(0, (-1, 2))[pairs].unbind(1)
    by_relation = decoder.relation_scores(starts, stated, ends)
    surprise = nn.functional.cross_entropy(by_relation, relation_rows[::2][pairs], reduction="sum")
    loss = loss + method.relation_weight * surprise / max(len(starts), FEWEST_PAIRS_FOR_A_MEAN)

    # Every tail of the batch is also one of its heads.
    if method.dura_weight:
        loss = loss + method.dura_weight * (queries.square() + heads.square()).sum(dim=1).mean()
    if method.n3_weight:
        of_heads, of_relations = (decoder.magnitudes(vectors) + 1e-12 for vectors in (heads, relation_table))
        cubes = 2 * (of_heads * of_heads.sqrt()).sum(dim=1)
        cubes = cubes + (of_relations * of_relations.sqrt()).sum(dim=1).index_select(0, relation_rows)
        loss = loss + method.n3_weight * cubes.mean()
    return loss
