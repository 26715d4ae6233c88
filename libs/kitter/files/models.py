"""A model's folder: ONNX networks and other files, and a card that vouches for them all."""

import hashlib
import os
from collections.abc import Callable, Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import Annotated, Any, TypeVar

from numpy.typing import NDArray
from pydantic import BaseModel, Field, ValidationError

from kitter.errors import BadInput
from kitter.files.text import read_text, replacing, require_writable

CARD_FILE = "card.json"
FILE_NAME = r"^[a-z_]+\.[a-z]+$"

Card = TypeVar("Card", bound=BaseModel)
Checksums = dict[Annotated[str, Field(pattern=FILE_NAME)], str]
"""The SHA-256 of each file of a model but its card."""
Network = Callable[..., list[NDArray[Any]]]


def checksums(files: Mapping[str, bytes]) -> Checksums:
    return {name: hashlib.sha256(contents).hexdigest() for name, contents in files.items()}


def make_room(folder: Path, model: type[BaseModel], kind: str) -> None:
    """For training to fail at its start if it could not write to `folder`, or would spoil another kind of model."""
    if (folder / CARD_FILE).exists():
        read_card(folder, model, kind)
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise BadInput(f"{folder}: cannot hold a model: {error.strerror}") from error
    require_writable(folder / CARD_FILE)


def write_model(folder: Path, card: BaseModel, files: Mapping[str, bytes]) -> None:
    """No file takes an old one's place until all are on disk. The card goes last, so that a mix is never misread."""
    with ExitStack() as replacements:
        for name, contents in {CARD_FILE: f"{card.model_dump_json(indent=2)}\n".encode(), **files}.items():
            file = replacements.enter_context(replacing(folder / name))
            file.write(contents)
            file.flush()
            os.fsync(file.fileno())


def read_card(folder: Path, model: type[Card], kind: str) -> Card:
    """`kind` is for the message: "a link model"."""
    path = folder / CARD_FILE
    if not path.is_file():
        raise BadInput(f"{folder}: not a model's folder, since it has no {CARD_FILE}")
    try:
        return model.model_validate_json(read_text(path, max_mb=10))
    except ValidationError as error:
        fault = min(error.errors(), key=lambda fault: fault["loc"] not in (("format",), ("kind",)))
        place = "".join(f"{key}: " for key in fault["loc"])
        raise BadInput(f"{path}: not the card of {kind} that this kitter reads: {place}{fault['msg']}") from error


def read_files(folder: Path, expected: Checksums) -> dict[str, bytes]:
    try:
        files = {name: (folder / name).read_bytes() for name in expected}
    except OSError as error:
        raise BadInput(f"{error.filename}: {error.strerror}") from error
    for name, checksum in checksums(files).items():
        if checksum != expected[name]:
            raise BadInput(f"{folder / name}: damaged, or from another model; its checksum is not the card's")
    return files


def open_network(model: bytes, threads: int) -> Network:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # It is read at the import.
    import onnxruntime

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
