"""Learn on validation facts how far to trust each member of `auto`, by relation and by what surrounds a link."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from kitter.links.arrays import Floats, Ints, best_columns
from kitter.links.evidence import BLEND_NUMBERS, blend_evidence
from kitter.links.scorers import EmbeddingScorer, PathScorer
from kitter.links.training.export import module_to_onnx
from kitter.links.training.problem import Problem
from kitter.links.training.trainer import Run, Task, fit

WIDTH = 16
MOST_FACTS = 20_000
BEST_RIVALS = 64
RANDOM_RIVALS = 16
QUERIES_PER_STEP = 256


class Blend(nn.Module):
    """A weighted sum of the evidence, and a small correction. It starts as the mean of the two members."""

    def __init__(self, relation_count: int) -> None:
        super().__init__()
        self.weights = nn.Parameter(torch.tensor([0.5, 0.5] + [0.0] * (BLEND_NUMBERS - 2)))
        self.relation_weights = nn.Parameter(torch.zeros(2 * relation_count, BLEND_NUMBERS))
        self.relation_biases = nn.Parameter(torch.zeros(2 * relation_count, WIDTH))
        self.of_query = nn.Linear(4, WIDTH)
        self.query_weights = nn.Parameter(torch.zeros(WIDTH, BLEND_NUMBERS))
        self.hidden = nn.Parameter(torch.randn(WIDTH, BLEND_NUMBERS) * 0.1)
        self.output = nn.Parameter(torch.zeros(1, WIDTH))

    def forward(self, relations: Tensor, query_numbers: Tensor, numbers: Tensor) -> Tensor:
        query = self.of_query(query_numbers) + self.relation_biases.index_select(0, relations)
        weights = (
            self.weights + self.relation_weights.index_select(0, relations) + query.tanh() @ self.query_weights / 4
        )
        count = numbers.shape[0]
        hidden = (self.hidden.expand(count, -1, -1) @ numbers + query[:, :, None]).relu()
        scores: Tensor = weights[:, None] @ numbers + self.output.expand(count, -1, -1) @ hidden
        return scores[:, 0]

    def to_onnx(self) -> dict[str, bytes]:
        examples = torch.zeros(2, dtype=torch.int64), torch.zeros(2, 4), torch.zeros(2, BLEND_NUMBERS, 3)
        return {"blend": module_to_onnx(self, examples, ["scores"])}


class _Examples(NamedTuple):
    """Validation queries, each with its answer first and then some rivals."""

    relations: Tensor
    query_numbers: Tensor
    numbers: Tensor
    log_weights: Tensor

    def loss(self, blend: Blend, rows: Tensor) -> Tensor:
        relations, query_numbers, numbers, log_weights = (table[rows] for table in self)
        scores: Tensor = blend(relations, query_numbers, numbers) + log_weights
        return -scores.log_softmax(dim=1)[:, 0].mean()


def train_blend(problem: Problem, paths: PathScorer, embedding: EmbeddingScorer, run: Run) -> Blend:
    examples = _gather(problem, paths, embedding, run.share(0.8))
    rows = torch.arange(len(examples.relations))
    held, taught = rows[: 2 * (len(rows) // 10 + 1)], rows[2 * (len(rows) // 10 + 1) :]
    torch.manual_seed(run.seed)
    blend = Blend(problem.graph.relation_count)
    if not len(taught):
        return blend

    def loss(step: int, generator: np.random.Generator) -> Tensor:
        # A prior of fixed strength, so that few facts move a relation's weights little.
        own = 20 * blend.relation_weights.square().sum() + 2 * blend.relation_biases.square().sum()
        shared = 5 * (blend.output.square().sum() + blend.query_weights.square().sum())
        batch = taught[generator.integers(len(taught), size=QUERIES_PER_STEP)]
        return examples.loss(blend, batch) + (own + shared) / len(taught)

    def validate(average: Blend) -> float:
        with torch.no_grad():
            return float((-examples.loss(average, held)).exp())

    optimizer = torch.optim.Adam(blend.parameters(), lr=0.01, fused=True)
    return fit(Task("blend", blend, optimizer, loss, validate, first_check=50), run)[0]


def _gather(problem: Problem, paths: PathScorer, embedding: EmbeddingScorer, run: Run) -> _Examples:
    graph, generator = problem.graph, np.random.default_rng(run.seed)
    batches = []
    # From the far end, since the first validation facts chose the members and will calibrate the blend.
    for batch in problem.ranker(paths).batches(graph.both_ways(problem.valid[::-1][:MOST_FACTS])):
        heads, relations, answers = batch.T
        opinions = paths.tails(graph, heads, relations).values, embedding.seen_tails(heads, relations)
        _, query_numbers, numbers = blend_evidence(graph, heads, relations, *opinions)
        appeal = np.maximum(numbers[:, 0], numbers[:, 1])
        appeal[problem.truth.answers(heads, relations)] = -np.inf
        if problem.types:
            appeal[~problem.types.allowed_tails(heads, relations, np.arange(graph.entity_count))] = -np.inf
        rivals, log_weights = _rivals(appeal, generator)
        columns = np.column_stack([answers, rivals])
        numbers = np.take_along_axis(numbers, columns[:, None], axis=2)
        batches.append((relations, query_numbers, numbers, np.pad(log_weights, [(0, 0), (1, 0)])))
        if run.left_s < 0:
            break
    return _Examples(*(torch.from_numpy(np.concatenate(tables)) for tables in zip(*batches, strict=True)))


def _rivals(appeal: Floats, generator: np.random.Generator) -> tuple[Ints, Floats]:
    """The most appealing entities, and a few random ones that stand for the rest."""
    best = best_columns(appeal, BEST_RIVALS)
    best_weights = np.where(np.take_along_axis(appeal, best, axis=1) > -np.inf, 0, -np.inf)
    np.put_along_axis(appeal, best, -np.inf, axis=1)
    drawn = generator.integers(appeal.shape[1], size=(len(appeal), RANDOM_RIVALS))
    drawn_weight = np.log(appeal.shape[1] / RANDOM_RIVALS)
    drawn_weights = np.where(np.take_along_axis(appeal, drawn, axis=1) > -np.inf, drawn_weight, -np.inf)
    return np.hstack([best, drawn]), np.hstack([best_weights, drawn_weights], dtype=np.float32)
