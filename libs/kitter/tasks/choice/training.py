"""Train the paper's embeddings on a graph of tasks, with link prediction's own encoders, decoders and losses."""

import hashlib
import json
import math
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
import torch
from torch import Tensor, nn

from kitter.files.models import checksums
from kitter.links.arrays import Ints
from kitter.links.graph import Fact, Graph, Vocabulary
from kitter.links.ranker import Ranker
from kitter.links.scorers import Scorer
from kitter.links.training.embedding import fit_embedding
from kitter.links.training.encoders import Neighbourhoods, RelationalGcn, Table
from kitter.links.training.export import module_to_onnx
from kitter.links.training.methods import METHODS
from kitter.links.training.problem import Problem
from kitter.links.training.trainer import Run
from kitter.links.type_rules import TypeRules
from kitter.tasks.cases import Case, KnownCase
from kitter.tasks.choice.case_graph import HAS_ACTION, OBJECT, TASK, action_facts, case_facts, task_entities
from kitter.tasks.choice.gcn import NETWORK, VOCABULARY, Card
from kitter.tasks.choice.nearest import Likeness, cosines

STEPS = 300
Report = Callable[[str], None]


class _NamelessTable(Table):
    """Tasks and objects have no vector of their own, so that a new one is embedded as the known ones were."""

    def __init__(self, graph: Graph, width: int, named: Sequence[bool]) -> None:
        super().__init__(graph, width, scale=0.3)
        self.named = nn.Buffer(torch.tensor(named, dtype=torch.float32)[:, None])

    def rows(self, entities: Ints) -> Tensor:
        return super().rows(entities) * self.named[torch.from_numpy(entities)]


class _FrozenGcn(nn.Module):
    """The two layers for new entities, with each layer's input kept for those that were trained."""

    def __init__(self, gcn: RelationalGcn) -> None:
        super().__init__()
        everything = np.arange(gcn.graph.entity_count)
        with torch.no_grad():
            features = gcn.table.rows(everything)
            edges = Neighbourhoods(gcn.graph, everything, gcn.graph.facts[:0], features.device)
            self.inputs = nn.Parameter(torch.stack([features, gcn.layer(0, edges, features).relu()]))
        self.by_relation, self.self_loops = gcn.by_relation, gcn.self_loops

    def forward(self, blank: Tensor, centres: Tensor, relations: Tensor, sources: Tensor, shares: Tensor) -> Tensor:
        """`blank` is a zero for each new entity. `centres` count from the first of those, `sources` from the start."""
        new = blank[:, None] * self.inputs[0, :1]
        for layer in range(2):
            new = new.relu()
            heard = torch.cat([self.inputs[layer], new])[sources] * shares[:, None]
            messages = (heard[:, None] @ self.by_relation[layer][relations])[:, 0]
            new = (new @ self.self_loops[layer]).scatter_add(0, centres[:, None].expand_as(messages), messages)
        return new


def train_gcn(
    known: Sequence[KnownCase], *, seed: int = 0, steps: int = STEPS, report: Report = lambda _: None
) -> tuple[Card, dict[str, bytes]]:
    """The encoder never sees a task's actions, and the TransE decoder has to predict them."""
    facts = [*case_facts(known), *action_facts(known)]
    vocabulary, problem = _pose(facts)
    graph = problem.graph
    unplanned = graph.with_facts(graph.facts[graph.facts[:, 1] != vocabulary.relation(HAS_ACTION)])

    def encoder(_: Graph, width: int) -> RelationalGcn:
        gcn = RelationalGcn(unplanned, width)
        gcn.table = _NamelessTable(graph, width, [not name.startswith((TASK, OBJECT)) for name in vocabulary.entities])
        return gcn

    method = replace(METHODS["hgcn-transe"], encoder=encoder)
    embedding, steps = fit_embedding(problem, method, Run(seed, math.inf, steps, None, report))
    assert isinstance(embedding.encoder, RelationalGcn)
    edge = torch.zeros(2, dtype=torch.int64)
    examples = torch.zeros(3), edge, edge.clone(), edge.clone(), torch.ones(2)
    names = {"entities": vocabulary.entities, "relations": vocabulary.relations, "tasks": len(known)}
    files = {
        NETWORK: module_to_onnx(_FrozenGcn(embedding.encoder), examples, ["vectors"]),
        VOCABULARY: json.dumps(names, ensure_ascii=False).encode(),
    }
    version, data = (hashlib.sha256(repr(each).encode()).hexdigest() for each in (checksums(files), facts))
    return Card(version=version[:12], seed=seed, steps=steps, data_sha256=data, files=checksums(files)), files


def table_likeness(
    method: str, known: Sequence[KnownCase], new: Sequence[Case], *, seed: int = 0, report: Report = lambda _: None
) -> Likeness:
    """DistMult or TransE. A table has no row for an unseen task, so it is trained with the `new` ones in the graph."""
    vocabulary, problem = _pose([*case_facts([*known, *new]), *action_facts(known)])
    embedding, _ = fit_embedding(problem, METHODS[method], Run(seed, math.inf, STEPS, None, report))
    tasks = np.array([vocabulary.entity(task) for task in task_entities(len(known) + len(new))])
    vectors = embedding.encoder(tasks, problem.graph.facts[:0]).entities.numpy(force=True)
    rows = {id(case): row for row, case in enumerate(new, len(known))}
    return lambda cases: cosines(vectors[[rows[id(case)] for case in cases]], vectors[: len(known)])


def _pose(facts: Sequence[Fact]) -> tuple[Vocabulary, Problem]:
    """A few templates leave no fact to hold back, so the weights that fit their actions best are kept."""
    vocabulary = Vocabulary([], (relation for _, relation, _ in facts)).with_entities_of(facts)
    graph = Graph(vocabulary.encode(dict.fromkeys(facts)), len(vocabulary.entities), len(vocabulary.relations))
    actions = graph.facts[graph.facts[:, 1] == vocabulary.relation(HAS_ACTION)]
    return vocabulary, _Unsplit(graph, actions, graph, TypeRules.learn(graph, vocabulary.entities, {}, actions))


class _Unsplit(Problem):
    def ranker(self, scorer: Scorer) -> Ranker:
        return Ranker(scorer, self.types, self.graph.with_facts(self.graph.facts[:0]))
