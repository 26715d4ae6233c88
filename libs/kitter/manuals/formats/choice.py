"""Choose a file's reader by its suffix."""

from importlib import import_module
from pathlib import Path

from kitter.errors import BadInput, needing_extra
from kitter.manuals.blocks import Block

_READERS = {
    **dict.fromkeys((".md", ".markdown"), "markdown"),
    ".txt": "plain",
    ".pdf": "pdf",
    ".docx": "word",
    **dict.fromkeys((".csv", ".tsv"), "separated"),
    **dict.fromkeys((".xlsx", ".xlsm"), "workbook"),
}
"""Each is a module here with a function `read_NAME`. Their libraries take half a second to import, so only one is."""


def read_blocks(path: Path) -> list[Block]:
    if not path.is_file():
        raise BadInput(f"{path}: {'is a folder; name a file' if path.is_dir() else 'no such file'}")
    if path.suffix.lower() not in _READERS:
        raise BadInput(f"{path}: not a kind of file that can be imported; save it as one of {', '.join(_READERS)}")
    name = _READERS[path.suffix.lower()]
    with needing_extra("manuals"):
        read = getattr(import_module(f"kitter.manuals.formats.{name}"), f"read_{name}")
    blocks: list[Block] = read(path) if path.stat().st_size else []
    if not blocks:
        raise BadInput(f"{path}: is empty")
    return blocks
