"""A model on disk: ONNX networks, a vocabulary, facts and rules, and a card that vouches for them all."""

import io
import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from kitter.errors import BadInput
from kitter.files.models import open_network, read_card, read_files
from kitter.links.card import KIND, Card
from kitter.links.graph import Graph, Vocabulary
from kitter.links.ranker import Ranker
from kitter.links.rules import Rules
from kitter.links.scorers import BlendedScorer, EmbeddingScorer, Network, PathScorer, PathTables, Scorer
from kitter.links.type_rules import TypeRules


def pack(
    vocabulary: Vocabulary, graph: Graph, types: TypeRules, rules: Rules | None, networks: Mapping[str, bytes]
) -> dict[str, bytes]:
    """The contents of a model's files, by name."""
    arrays: dict[str, Any] = {"facts": graph.facts, "entity_types": types.memberships, "type_rules": types.rules}
    stored = io.BytesIO()
    np.savez_compressed(stored, **arrays, **(vars(rules) if rules else {}))
    names = json.dumps({"entities": vocabulary.entities, "relations": vocabulary.relations}, ensure_ascii=False)
    files = {f"{name}.onnx": network for name, network in networks.items()}
    return files | {"vocabulary.json": names.encode(), "graph.npz": stored.getvalue()}


def unpack(files: Mapping[str, bytes], threads: int) -> tuple[Vocabulary, Ranker]:
    vocabulary = Vocabulary(**json.loads(files["vocabulary.json"]))
    arrays = np.load(io.BytesIO(files["graph.npz"]), allow_pickle=False)
    networks = {
        name.removesuffix(".onnx"): open_network(files[name], threads) for name in files if name.endswith(".onnx")
    }
    graph = Graph(arrays["facts"], len(vocabulary.entities), len(vocabulary.relations))
    types = TypeRules(arrays["entity_types"], arrays["type_rules"], graph.relation_count)
    return vocabulary, Ranker(_scorer(networks, arrays, graph.entity_count), types, graph)


def read_model(folder: Path, threads: int) -> tuple[Card, Vocabulary, Ranker]:
    card = read_card(folder, Card, KIND)
    files = read_files(folder, card.files)
    try:
        vocabulary, ranker = unpack(files, threads)
        ranker.tails(np.zeros(1, np.int64), np.zeros(1, np.int64))
    except Exception as error:  # ONNX Runtime's errors share no other base.
        raise BadInput(f"{folder}: the model does not run: {error}") from error
    return card, vocabulary, ranker


def _scorer(networks: Mapping[str, Network], arrays: Mapping[str, Any], entity_count: int) -> Scorer:
    if "paths" not in networks:
        return EmbeddingScorer(networks["embedding"], entity_count)
    rules = Rules(arrays["parents"], arrays["hops"], float(arrays["faintest"]))
    paths = PathScorer(rules, PathTables(*networks["path_tables"]()), networks["paths"])
    if "blend" not in networks:
        return paths
    return BlendedScorer(paths, EmbeddingScorer(networks["embedding"], entity_count), networks["blend"])
