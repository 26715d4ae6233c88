"""Put files that came in a call where the readers of files can have them."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from kitter.errors import BadInput

_MAX_NAME_BYTES = 200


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
