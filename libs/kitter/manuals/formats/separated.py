"""Read a CSV or TSV file as one table."""

from itertools import islice
from pathlib import Path

from kitter.errors import BadInput
from kitter.files.tables import HEADER_WITHIN_ROWS, SEPARATORS, split_rows
from kitter.files.text import read_text
from kitter.manuals.blocks import Block, Place, Table, TableRow, tidy
from kitter.manuals.formats.limits import MAX_COLUMNS, MAX_ROWS, MAX_TEXT_MB
from kitter.manuals.headers import known_headers


def read_separated(path: Path) -> list[Block]:
    text = read_text(path, max_mb=MAX_TEXT_MB)

    def most_known_headers(separator: str) -> int:
        rows = islice(split_rows(path, text, separator, strict=False), HEADER_WITHIN_ROWS)
        return max((known_headers(cells) for _, cells in rows), default=0)

    rows = split_rows(path, text, max(SEPARATORS, key=most_known_headers))
    table = [TableRow(Place(path, str(line)), [tidy(cell) for cell in cells]) for line, cells in rows]
    if len(table) > MAX_ROWS or any(any(row.cells[MAX_COLUMNS:]) for row in table):
        raise BadInput(f"{path}: larger than the limit of {MAX_ROWS} rows and {MAX_COLUMNS} columns")
    return [Table(table)] if table else []
