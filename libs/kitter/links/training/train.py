"""From a data set to a model's folder."""

import hashlib
import json
import math
import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from kitter.errors import BadInput, unknown_name
from kitter.files import models
from kitter.files.text import read_text, replacing
from kitter.links import folder
from kitter.links.card import KIND, Card
from kitter.links.datasets import Dataset, leak_warnings
from kitter.links.graph import Graph, Vocabulary
from kitter.links.rules import Rules
from kitter.links.scorers import BlendedScorer, Scorer
from kitter.links.training.blend import train_blend
from kitter.links.training.calibration import calibrate
from kitter.links.training.embedding import train_embedding
from kitter.links.training.export import as_network
from kitter.links.training.methods import METHODS, complex_n3
from kitter.links.training.paths import train_paths
from kitter.links.training.problem import Problem
from kitter.links.training.trainer import Run
from kitter.links.type_rules import TypeRules

METHOD_NAMES = ("auto", "paths", *METHODS)
DEFAULT_MINUTES = 5.0
FEWEST_FACTS = 10
HELD_BACK_SHARE = 0.1
MOST_HELD_BACK = 5000
WRITING_S = 2.5


def train(
    dataset: Dataset,
    out: Path | str,
    *,
    method: str = "auto",
    minutes: float | None = None,
    steps: int | None = None,
    seed: int = 0,
    resume: bool = False,
    report: Callable[[str], None] = lambda _: None,
) -> Card:
    """Train until validation stops improving, `minutes` are over, or each network has taken `steps`.

    With `steps` and no `minutes`, the clock decides nothing, and a seed gives the same model every time.
    """
    minutes = minutes if minutes is not None else math.inf if steps else DEFAULT_MINUTES
    deadline_s = time.monotonic() + 60 * minutes - WRITING_S
    if method not in METHOD_NAMES:
        raise BadInput(f"{unknown_name('method', method, METHOD_NAMES)}; the methods are {', '.join(METHOD_NAMES)}")
    for warning in leak_warnings(dataset.train, dataset.valid, "validation"):
        report(f"warning: {warning}")
    vocabulary, problem = pose(dataset, seed)
    data_sha256 = dataset.sha256()
    checkpoints = _checkpoints(Path(out), {"method": method, "seed": seed, "data": data_sha256}, resume=resume)
    run = Run(seed, deadline_s, steps, checkpoints, report)

    trained = train_networks(problem, method, run)
    known = problem.graph.with_facts(vocabulary.encode(dataset.train))  # With any facts that were held back.
    files = folder.pack(vocabulary, known, problem.types, trained.rules, trained.networks)

    report("calibrating")
    served = folder.unpack(files, threads=2)[1].scorer
    named = vocabulary.entity_ids.keys()
    negatives = vocabulary.encode(fact for fact in dataset.valid_negatives if {fact[0], fact[2]} <= named)
    unseen_calibration, unseen_threshold = None, 0.0
    if isinstance(served, BlendedScorer):
        unseen_calibration, unseen_threshold, _ = calibrate(problem, served.paths, negatives, run.share(0.35))
    calibration, threshold, metrics = calibrate(problem, served, negatives, run)
    threshold = max(threshold, unseen_threshold)
    checksums = models.checksums(files)
    card = Card(
        version=hashlib.sha256(repr((checksums, calibration, unseen_calibration, threshold)).encode()).hexdigest()[:12],
        method=method,
        seed=seed,
        steps=trained.steps,
        data_sha256=data_sha256,
        metrics=metrics,
        threshold=threshold,
        calibration=calibration,
        unseen_calibration=unseen_calibration,
        files=checksums,
    )
    models.write_model(Path(out), card, files)
    return card


def pose(dataset: Dataset, seed: int) -> tuple[Vocabulary, Problem]:
    """Number the facts, and hold some back if there are none to validate on."""
    stated = dict.fromkeys(dataset.train)
    if len(stated) < FEWEST_FACTS:
        raise BadInput(f"training needs at least {FEWEST_FACTS} facts, and there are {len(stated)}")
    vocabulary = Vocabulary([], (relation for _, relation, _ in stated))
    unseen = [fact for fact in dataset.valid if fact not in stated and fact[1] in vocabulary.relation_ids]
    vocabulary = vocabulary.with_entities_of([*stated, *unseen])
    generator = np.random.default_rng(seed)
    facts, valid = vocabulary.encode(stated), generator.permutation(vocabulary.encode(unseen))
    if not len(valid):
        order = generator.permutation(len(facts))
        _, firsts = np.unique(facts[order, 1], return_index=True)  # Every relation keeps a fact to learn from.
        held = np.delete(order, firsts)[: min(round(HELD_BACK_SHARE * len(facts)), MOST_HELD_BACK)]
        if not len(held):
            raise BadInput("no relation has more than one fact, so there is nothing to learn; is a column misplaced?")
        facts, valid = np.delete(facts, held, axis=0), facts[held]
    graph = Graph(facts, len(vocabulary.entities), len(vocabulary.relations))
    types = TypeRules.learn(graph, vocabulary.entities, dataset.types, valid)
    return vocabulary, Problem(graph, valid, graph.with_facts(np.vstack([facts, valid])), types)


class Trained(NamedTuple):
    scorer: Scorer
    rules: Rules | None
    networks: dict[str, bytes]
    steps: dict[str, int]


def train_networks(problem: Problem, method: str, run: Run) -> Trained:
    """Each stage gets a share of the time that is left, so what one does not need goes to the next."""
    if method in METHODS:
        embedding, steps = train_embedding(problem, METHODS[method], run.share(0.9))
        return Trained(embedding.scorer(), None, embedding.to_onnx(), {"embedding": steps})
    paths = train_paths(problem, run.share(0.85 if method == "paths" else 0.35))
    if method == "paths":
        return Trained(paths.scorer(), paths.rules, paths.to_onnx(), {"paths": paths.steps})
    embedding, steps = train_embedding(problem, complex_n3(problem.graph), run.share(0.65))
    blend = train_blend(problem, paths.scorer(), embedding.scorer(), replace(run.share(0.5), checkpoints=None))
    networks = paths.to_onnx() | embedding.to_onnx() | blend.to_onnx()
    scorer = BlendedScorer(paths.scorer(), embedding.scorer(), as_network(blend))
    return Trained(scorer, paths.rules, networks, {"paths": paths.steps, "embedding": steps})


def _checkpoints(out: Path, identity: dict[str, object], *, resume: bool) -> Path:
    """Make the folder that a run is resumed from, and empty it unless this is that run."""
    checkpoints = out / "checkpoints"
    record, wanted = checkpoints / "run.json", json.dumps({"format": 1} | identity)
    if resume:
        if not record.exists():
            raise BadInput(f"{out}: holds no run to resume")
        if read_text(record, max_mb=1) != wanted:
            raise BadInput(f"{record}: that run had other data, types, method or seed, so it cannot be resumed")
        return checkpoints
    models.make_room(out, Card, KIND)
    checkpoints.mkdir(exist_ok=True)
    for member in ("paths", "embedding"):
        (checkpoints / f"{member}.safetensors").unlink(missing_ok=True)
    with replacing(record) as file:
        file.write(wanted.encode())
    return checkpoints
