"""Choose a file's reader by its suffix."""

from pathlib import Path

from kitter.errors import BadInput
from kitter.manuals.blocks import Block
from kitter.manuals.formats.markdown import read_markdown
from kitter.manuals.formats.pdf import read_pdf
from kitter.manuals.formats.plain import read_plain
from kitter.manuals.formats.sheets import read_csv, read_workbook
from kitter.manuals.formats.word import read_word

SHEET_READERS = {".csv": read_csv, ".tsv": read_csv, ".xlsx": read_workbook, ".xlsm": read_workbook}
_READERS = {".md": read_markdown, ".markdown": read_markdown, ".txt": read_plain, ".pdf": read_pdf, ".docx": read_word}


def read_blocks(path: Path) -> list[Block]:
    readers = _READERS | SHEET_READERS
    if not path.is_file():
        raise BadInput(f"{path}: {'is a folder; name a file' if path.is_dir() else 'no such file'}")
    if path.suffix.lower() not in readers:
        raise BadInput(f"{path}: not a kind of file that can be imported; save it as one of {', '.join(readers)}")
    if not path.stat().st_size or not (blocks := readers[path.suffix.lower()](path)):
        raise BadInput(f"{path}: is empty")
    return blocks
