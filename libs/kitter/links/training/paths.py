"""The member of `auto` that weighs path rules. It knows no entity by name, so it answers for new ones."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

import numpy as np
import torch
from scipy import sparse
from torch import Tensor, nn
from torch.nn import functional

from kitter.links.arrays import Floats, Ints
from kitter.links.evidence import PAIR_NUMBERS, VIEWS_OF_A_CHANCE
from kitter.links.rules import Rules
from kitter.links.scorers import PathScorer, PathTables
from kitter.links.training.export import as_network, module_to_onnx, tables_to_onnx
from kitter.links.training.mining import mine_rules, search_for
from kitter.links.training.path_examples import ExampleMaker, Examples
from kitter.links.training.problem import Problem
from kitter.links.training.trainer import Run, Task, fit

WIDTH = 32
STEPS_PER_NEW_BATCH = 2
MOST_RULES_DROPPED = 0.5
DECAY_PER_RULE_AND_FACT = 0.3
AVERAGED_SHARE_IF_SMALL = 0.4
FACTS_OF_A_SMALL_GRAPH = 10_000
BATCHES_KEPT = 128
BATCHES_FOR_PRECISION = 48


class PairNetwork(nn.Module):
    """Scores one candidate link from the sum of its rules' vectors and the codes of its ends."""

    def __init__(self, relation_count: int, dropped: float) -> None:
        super().__init__()
        self.dropout = nn.Dropout(dropped)
        self.by_relation = nn.Parameter(torch.zeros(2 * relation_count, 3 * WIDTH))
        self.numbers = nn.Linear(PAIR_NUMBERS, WIDTH)
        self.hidden = nn.Sequential(nn.ReLU(), nn.Linear(WIDTH, WIDTH), nn.ReLU(), nn.Linear(WIDTH, 1))
        self.direct = nn.Linear(WIDTH, 1, bias=False)

    def forward(self, relations: Tensor, rules: Tensor, heads: Tensor, tails: Tensor, numbers: Tensor) -> Tensor:
        bias, head_gate, tail_gate = (table.index_select(0, relations) for table in self.by_relation.chunk(3, dim=1))
        reached = numbers[:, :1]
        rules = rules / (0.5 + rules.abs()).sqrt()  # Rules that agree are seldom independent, so their sum is damped.
        summed = rules + bias + self.numbers(numbers) + heads * head_gate * reached + tails * tail_gate
        summed = self.dropout(summed)
        scores: Tensor = self.hidden(summed) + self.direct(summed)
        return scores[:, 0]


class PathNetwork(nn.Module):
    """A rule's vector is its own plus that of its shape, so a rare relation profits from what common ones teach."""

    def __init__(self, rules: Rules, relation_count: int, dropped: float) -> None:
        super().__init__()
        self.dropped = dropped
        self.shape_of_rule = torch.from_numpy(_shapes(rules, relation_count))
        self.rules = nn.Parameter(torch.zeros(VIEWS_OF_A_CHANCE, len(rules), WIDTH))
        self.shapes = nn.Parameter(torch.zeros(VIEWS_OF_A_CHANCE, int(self.shape_of_rule.max()) + 1, WIDTH))
        self.profiles = nn.Parameter(torch.randn(4 * relation_count, WIDTH) * 0.1)
        self.relations = nn.Parameter(torch.zeros(14 * relation_count, relation_count))
        self.pairs = PairNetwork(relation_count, dropped / 3)

    def loss(self, examples: Examples, generator: np.random.Generator) -> Tensor:
        queries, relations, heads, tails = map(
            torch.from_numpy, (examples.queries, examples.relations, examples.heads, examples.tails)
        )
        codes = _times(examples.profiles, self.profiles)
        kept = (generator.random(examples.by_rule.shape[1]) > self.dropped) / np.float32(1 - self.dropped)
        by_rule = examples.by_rule.copy()
        by_rule.data *= kept[by_rule.col]
        scores = self.pairs(
            relations,
            _times(by_rule, self._rule_vectors()),
            codes.index_select(0, heads),
            codes.index_select(0, tails),
            torch.from_numpy(examples.numbers),
        ) + torch.from_numpy(examples.log_weights)
        count = 2 * examples.by_pair.shape[0]
        peaks = scores.detach()[:count].scatter_reduce(0, queries, scores.detach(), "amax")
        totals = torch.zeros(count).index_add(0, queries, (scores - peaks[queries]).exp())
        relation_loss = functional.cross_entropy(_times(examples.by_pair, self.relations), relations[:count:2])
        entity_loss: Tensor = (totals.log() + peaks - scores[:count]).mean()
        return entity_loss + relation_loss

    def tables(self, precisions: Floats) -> PathTables:
        rules, profiles, relations = (t.detach().numpy() for t in (self._rule_vectors(), self.profiles, self.relations))
        return PathTables(rules, profiles, relations, precisions)

    def _rule_vectors(self) -> Tensor:
        return (self.rules + self.shapes.index_select(1, self.shape_of_rule)).flatten(0, 1)


def _shapes(rules: Rules, relation_count: int) -> Ints:
    """Number the rules by which of their hops repeat or reverse an earlier one, whatever the relations are."""
    numbers: dict[tuple[tuple[int, bool], ...], int] = {}
    shapes = []
    for path in rules.paths():
        relations = [hop % relation_count for hop in path]
        firsts = [relations.index(relation) for relation in relations]
        shape = tuple((first, hop == path[first]) for first, hop in zip(firsts, path, strict=True))
        shapes.append(numbers.setdefault(shape, len(numbers)))
    return np.array(shapes)


@dataclass(frozen=True)
class TrainedPaths:
    rules: Rules
    tables: PathTables
    pairs: PairNetwork
    steps: int

    def scorer(self) -> PathScorer:
        return PathScorer(self.rules, self.tables, as_network(self.pairs))

    def to_onnx(self) -> dict[str, bytes]:
        examples = [torch.zeros(2, dtype=torch.int64), *torch.zeros(3, 2, WIDTH), torch.zeros(2, PAIR_NUMBERS)]
        return {
            "path_tables": tables_to_onnx(self.tables._asdict()),
            "paths": module_to_onnx(self.pairs, examples, ["scores"]),
        }


def train_paths(problem: Problem, run: Run) -> TrainedPaths:
    graph = problem.graph
    rules = mine_rules(graph, search_for(graph), np.random.default_rng(run.seed))
    run.report(f"paths: {len(rules):,} rules")
    maker = ExampleMaker(graph, rules, run.seed)
    # The fewer the facts, the sooner the rules learn them by heart.
    smallness = FACTS_OF_A_SMALL_GRAPH / len(graph.facts)
    dropped = MOST_RULES_DROPPED * min(smallness**0.5, 1)
    decay = min(smallness, DECAY_PER_RULE_AND_FACT * max(len(rules) / len(graph.facts), 1))
    torch.manual_seed(run.seed)
    network = PathNetwork(rules, graph.relation_count, dropped)
    groups: list[dict[str, Any]] = [
        {"params": [network.rules], "weight_decay": decay, "eps": 1e-4},
        {"params": [weights for weights in network.parameters() if weights is not network.rules]},
    ]
    optimizer = torch.optim.AdamW(groups, lr=0.005, weight_decay=0.01, fused=True)

    def validate(average: PathNetwork) -> float:
        tables = average.tables(np.zeros(len(rules), np.float32))
        return problem.validation_score(PathScorer(rules, tables, as_network(average.pairs)))

    threads = torch.get_num_threads()
    # The network is small, and the other cores are better spent on making its examples.
    torch.set_num_threads(1)
    try:
        with ThreadPoolExecutor(max(threads - 1, 1)) as workers:
            order = lru_cache(2 * BATCHES_KEPT)(lambda number: workers.submit(maker.batch, number))

            def loss(step: int, generator: np.random.Generator) -> Tensor:
                """Examples cost more than a step, so most steps go over a recent batch again."""
                newest, repeat = divmod(step, STEPS_PER_NEW_BATCH)
                for ahead in range(2 * threads):
                    order(newest + ahead)
                number = newest - int(generator.integers(min(newest + 1, BATCHES_KEPT))) * (repeat > 0)
                return network.loss(order(number).result(), generator)

            task = Task("paths", network, optimizer, loss, validate, first_check=200)
            best, steps = fit(replace(task, averaged_share=AVERAGED_SHARE_IF_SMALL) if smallness > 1 else task, run)
            newest = steps // STEPS_PER_NEW_BATCH
            recent = range(max(newest - BATCHES_FOR_PRECISION, 0), newest + 1)
            precisions = _precisions(rules, [order(number).result() for number in recent])
    finally:
        torch.set_num_threads(threads)
    return TrainedPaths(rules, best.tables(precisions), best.pairs, steps)


def _precisions(rules: Rules, batches: list[Examples]) -> Floats:
    """The share of each rule's answers that are right, less for a rule that is long or seldom seen."""
    right, given = np.zeros((2, len(rules)))
    for examples in batches:
        rows, columns = (index[examples.by_rule.col < len(rules)] for index in examples.by_rule.coords)
        given += np.bincount(columns, np.exp(examples.log_weights)[rows], len(rules))
        right += np.bincount(columns[rows < 2 * examples.by_pair.shape[0]], minlength=len(rules))
    lengths = np.array([len(path) for path in rules.paths()])
    precisions: Floats = ((right + 0.01) / (given + 5) * 0.7**lengths).astype(np.float32)
    return precisions


class _SparseProduct(torch.autograd.Function):
    """By scipy, which needs no sort for the gradient and is several times as fast as torch's sparse tensors."""

    @staticmethod
    def forward(context: Any, matrix: sparse.sparray, table: Tensor) -> Tensor:
        context.matrix = matrix
        return torch.from_numpy(matrix @ table.detach().numpy())

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[None, Tensor]:
        return None, torch.from_numpy(context.matrix.T @ gradients[0].numpy())


_times: Callable[[sparse.sparray, Tensor], Tensor] = _SparseProduct.apply
