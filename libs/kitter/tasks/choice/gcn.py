"""The paper's relational GCN as a model's folder. It embeds tasks that training never saw, and needs no torch."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Literal

import numpy as np
from pydantic import BaseModel, ConfigDict

from kitter.errors import BadInput
from kitter.files.models import Checksums, open_network, read_card, read_files
from kitter.links.graph import Vocabulary
from kitter.tasks.cases import Case, KnownCase
from kitter.tasks.choice.case_graph import ACTS_ON, case_facts, task_entities
from kitter.tasks.choice.nearest import Likeness, cosines
from kitter.tasks.choice.patterns import Table

KIND = "a task model"
NETWORK, VOCABULARY = "encoder.onnx", "vocabulary.json"


class Card(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    format: Literal[1] = 1
    kind: Literal["tasks"] = "tasks"
    method: Literal["hgcn-transe"] = "hgcn-transe"
    version: str
    seed: int
    steps: int
    data_sha256: str
    files: Checksums


class Gcn:
    def __init__(self, files: Mapping[str, bytes]) -> None:
        names = json.loads(files[VOCABULARY])
        self._first = names.pop("tasks")
        self._vocabulary = Vocabulary(**names)
        self._network = open_network(files[NETWORK], threads=1)

    @classmethod
    def load(cls, folder: Path) -> "Gcn":
        files = read_files(folder, read_card(folder, Card, KIND).files)
        try:
            return cls(files)
        except Exception as error:  # ONNX Runtime's errors share no other base.
            raise BadInput(f"{folder}: the model does not run: {error}") from error

    @property
    def skills(self) -> set[str]:
        return {name.removeprefix("skill:") for name in self._vocabulary.entities if name.startswith("skill:")}

    def embed(self, cases: Sequence[Case]) -> Table:
        """A task and its object hear their neighbours, and change none of them; so each case is embedded alone."""
        trained = self._vocabulary
        facts = [f for f in case_facts(cases, self._first) if f[1] == ACTS_ON or f[2] in trained.entity_ids]
        vocabulary, seen = trained.with_entities_of(facts), len(trained.entities)
        edges = vocabulary.encode(facts)
        backward = edges[edges[:, 2] >= seen][:, ::-1] + [0, len(trained.relations), 0]
        centres, relations, sources = np.ascontiguousarray(np.vstack([edges, backward]).T)
        _, groups, sizes = np.unique(centres * 2 * len(trained.relations) + relations, False, True, True)
        blank = np.zeros(len(vocabulary.entities) - seen, np.float32)
        (vectors,) = self._network(blank, centres - seen, relations, sources, (1 / sizes[groups]).astype(np.float32))
        return vectors[[vocabulary.entity(task) - seen for task in task_entities(len(cases), self._first)]]

    def likeness(self, known: Sequence[KnownCase]) -> Likeness:
        templates = np.vstack([self.embed(known[start : start + 128]) for start in range(0, len(known), 128)])
        return lambda cases: cosines(self.embed(cases), templates)
