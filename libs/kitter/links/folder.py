"""A model on disk: ONNX networks, a vocabulary, facts and rules, and a card that vouches for them all."""

import hashlib
import io
import json
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pydantic import ValidationError

from kitter.errors import BadInput
from kitter.files.text import read_text, replacing
from kitter.links.card import CARD_FILE, Card
from kitter.links.graph import Graph, Vocabulary
from kitter.links.ranker import Ranker
from kitter.links.rules import Rules
from kitter.links.scorers import BlendedScorer, EmbeddingScorer, Network, PathScorer, PathTables, Scorer
from kitter.links.type_rules import TypeRules

os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # It is read at the import.
import onnxruntime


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
    networks = {name.removesuffix(".onnx"): _network(files[name], threads) for name in files if name.endswith(".onnx")}
    graph = Graph(arrays["facts"], len(vocabulary.entities), len(vocabulary.relations))
    types = TypeRules(arrays["entity_types"], arrays["type_rules"], graph.relation_count)
    return vocabulary, Ranker(_scorer(networks, arrays, graph.entity_count), types, graph)


def checksums(files: Mapping[str, bytes]) -> dict[str, str]:
    return {name: hashlib.sha256(contents).hexdigest() for name, contents in files.items()}


def write_model(folder: Path, card: Card, files: Mapping[str, bytes]) -> None:
    """The card goes last, so that a folder caught half written is refused and never misread."""
    for name, contents in {**files, CARD_FILE: f"{card.model_dump_json(indent=2)}\n".encode()}.items():
        with replacing(folder / name) as file:
            file.write(contents)


def read_card(folder: Path) -> Card:
    path = folder / CARD_FILE
    if not path.is_file():
        raise BadInput(f"{folder}: not a model's folder, since it has no {CARD_FILE}")
    try:
        return Card.model_validate_json(read_text(path, max_mb=10))
    except ValidationError as error:
        fault = min(error.errors(), key=lambda fault: fault["loc"] not in (("format",), ("kind",)))
        place = "".join(f"{key}: " for key in fault["loc"])
        raise BadInput(f"{path}: not the card of a link model of format 1: {place}{fault['msg']}") from error


def read_model(folder: Path, threads: int) -> tuple[Card, Vocabulary, Ranker]:
    card = read_card(folder)
    try:
        files = {name: (folder / name).read_bytes() for name in card.files}
    except OSError as error:
        raise BadInput(f"{error.filename}: {error.strerror}") from error
    for name, checksum in checksums(files).items():
        if checksum != card.files[name]:
            raise BadInput(f"{folder / name}: damaged, or from another model; its checksum is not the card's")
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


def _network(model: bytes, threads: int) -> Network:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.log_severity_level = 4
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    # Weights in another file would escape the checksum, so such a file is looked for where none can be.
    options.add_session_config_entry("session.model_external_initializers_file_folder_path", os.devnull)
    session = onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])
    names = [tensor.name for tensor in session.get_inputs()]

    def run(*inputs: NDArray[Any]) -> list[NDArray[Any]]:
        return list(session.run(None, dict(zip(names, inputs, strict=True))))

    return run
