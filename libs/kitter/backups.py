"""A cell's backup: one tar file with its log, its graph, and the files of its data folder that cannot be made again."""

import tarfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any, BinaryIO, Literal

from pydantic import BaseModel, ValidationError

from kitter.errors import BadInput
from kitter.home import Home, Kind
from kitter.recordings.kept import cited_folder

MANIFEST, LOG, GRAPH, HOME = "backup.json", "log.snapshot", "graph.backup", "home"
_APART = ("run", "log", "frames", "clips", "detectors", "graph.sqlite", ".")
"""What the names begin with that are not copied as files."""


class Manifest(BaseModel):
    format: Literal[1] = 1
    cell_id: str
    cell_kind: Kind
    log: dict[str, Any]
    """JetStream's description of the stream."""


def pack(file: BinaryIO, staged: Path, manifest: Manifest, home: Home) -> None:
    """`staged` holds the files LOG and GRAPH. The manifest goes last, so that a file cut short is known as such."""
    (staged / MANIFEST).write_text(manifest.model_dump_json(indent=2))
    with tarfile.open(fileobj=file, mode="w|") as archive:
        for path in _kept_files(home):
            archive.add(path, f"{HOME}/{path.relative_to(home.path)}")
        for name in (LOG, GRAPH, MANIFEST):
            archive.add(staged / name, name)


def unpack(file: BinaryIO, staged: Path) -> Manifest:
    try:
        with tarfile.open(fileobj=file, mode="r|") as archive:
            archive.extractall(staged, filter="data")
        return Manifest.model_validate_json((staged / MANIFEST).read_bytes())
    except (tarfile.TarError, FileNotFoundError, ValidationError) as error:
        raise BadInput(f"{file.name}: not a whole backup of format 1, as `kitter backup` writes it") from error


def _kept_files(home: Home) -> Iterator[Path]:
    yield from (path for path in sorted(home.path.iterdir()) if not path.name.startswith(_APART))
    for link in sorted(cited_folder(home).glob("*.jpg")):
        yield from (home.frames / link.name, link)
