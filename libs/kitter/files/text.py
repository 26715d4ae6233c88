"""Read a text file within a size limit, and write a file whole or not at all."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from kitter.errors import BadInput


def read_text(path: Path, *, max_mb: int) -> str:
    """Return the text of a UTF-8 file, without a byte order mark and with plain line ends."""
    try:
        if path.stat().st_size > max_mb * 1_000_000:
            raise BadInput(f"{path}: larger than the limit of {max_mb} MB")
        return path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise BadInput(f"{path}: {error.strerror}") from error
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise BadInput(f"{path}:{line}: not UTF-8 text; save the file as UTF-8") from error


def require_writable(path: Path) -> None:
    """For a long job to say so at its start, rather than at its end."""
    if path.is_dir():
        raise BadInput(f"{path}: is a folder; name a file")
    if not path.parent.is_dir() or not os.access(path.parent, os.W_OK):
        raise BadInput(f"{path}: cannot be written: {path.parent} is not a folder that takes new files")


@contextmanager
def replacing(path: Path, *, private: bool = False) -> Iterator[BinaryIO]:
    """Open a file that takes the place of `path` only once it is complete and on disk."""
    require_writable(path)
    partial = path.with_name(f".{path.name}.{os.getpid()}.partial")
    try:
        partial.touch(mode=0o600 if private else 0o666)
        file = partial.open("wb")
    except OSError as error:
        raise BadInput(f"{path}: cannot be written: {error.strerror}") from error
    try:
        with file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
