"""Files that come in a call: their limits, and a place where the readers of files can have them."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from kitter.errors import BadInput

MAX_FILES = 200
MAX_MB = 50
IMPORT_S = 300
"""These three are the limits of one recipe's import."""
MAX_ORDERS_MB = 2
_MAX_NAME_BYTES = 200


def check_import_size(contents: Sequence[bytes]) -> None:
    if len(contents) > MAX_FILES or sum(map(len, contents)) > MAX_MB * 1_000_000:
        raise BadInput(f"an import takes at most {MAX_FILES} files, and {MAX_MB} MB in all")


@contextmanager
def given_folder() -> Iterator[Path]:
    """A temporary folder, which a refusal does not mention: its sender knows the files by their names."""
    with TemporaryDirectory(prefix="kitter-") as folder:
        try:
            yield Path(folder)
        except BadInput as error:
            raise BadInput(str(error).replace(f"{folder}/", "")) from error


def write_given(folder: Path, name: str, content: bytes) -> Path:
    if name in ("", ".", "..") or "/" in name or not name.isprintable() or len(name.encode()) > _MAX_NAME_BYTES:
        raise BadInput(f"{name[:80]!r} is no file's name: at most {_MAX_NAME_BYTES} characters, without a folder")
    path = folder / name
    if path.exists() and path.read_bytes() != content:
        raise BadInput(f"{name}: two different files have this name; rename one")
    path.write_bytes(content)
    return path
