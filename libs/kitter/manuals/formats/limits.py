"""Refuse a document that is too large, or that its format's library cannot read."""

import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from kitter.errors import BadInput, KitterError

MAX_TEXT_MB = 5
MAX_FILE_MB = 200
MAX_XML_MB = 50
MAX_PAGES = 500
MAX_ROWS = 50_000
MAX_COLUMNS = 200


@contextmanager
def reading(path: Path, kind: str) -> Iterator[None]:
    """The libraries raise all kinds of errors on a damaged file, and all of them mean the same to its user."""
    try:
        if path.stat().st_size > MAX_FILE_MB * 1_000_000:
            raise BadInput(f"{path}: larger than the limit of {MAX_FILE_MB} MB")
        yield
    except KitterError:
        raise
    except Exception as error:
        cause = f" ({error})" if str(error) else ""
        raise BadInput(f"{path}: cannot be read as {kind}; is it damaged, or locked by a password?{cause}") from error


def refuse_large_contents(path: Path) -> None:
    """Word and Excel files are zip archives, which can unpack to a thousand times their size."""
    with zipfile.ZipFile(path) as archive:
        sizes = [(entry.filename, entry.file_size / 1_000_000) for entry in archive.infolist()]
    if sum(size_mb for _, size_mb in sizes) > 2 * MAX_FILE_MB:
        raise BadInput(f"{path}: unpacks to more than the limit of {2 * MAX_FILE_MB} MB")
    if sum(size_mb for name, size_mb in sizes if name.endswith((".xml", ".rels"))) > MAX_XML_MB:
        raise BadInput(f"{path}: its text unpacks to more than the limit of {MAX_XML_MB} MB")
