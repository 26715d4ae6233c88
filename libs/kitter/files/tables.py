"""Read CSV and TSV as people and spreadsheets save them."""

import csv
import io
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from kitter.errors import BadInput
from kitter.files.text import read_text

MAX_MB = 200
SEPARATORS = "\t,;|"
HEADER_WITHIN_ROWS = 50


@dataclass(frozen=True)
class Row:
    """One row under a header."""

    place: str
    """File and line, for messages."""
    cells: dict[str, str]

    def __getitem__(self, column: str) -> str:
        return self.cells.get(column, "")

    def required(self, column: str) -> str:
        if not self[column]:
            raise BadInput(f"{self.place}: the column {column!r} is empty")
        return self[column]


def read_table(path: Path, columns: Sequence[str]) -> list[Row]:
    """Return the rows under the first line that names all of `columns`, whatever its separator and letter case."""
    text = read_text(path, max_mb=MAX_MB)
    missing = list(columns)
    for separator in SEPARATORS:
        rows = split_rows(path, text, separator, strict=False)
        for line, cells in islice(rows, HEADER_WITHIN_ROWS):
            header = [_column_name(cell) for cell in cells]
            lacking = [column for column in columns if column not in header]
            if not lacking:
                return _rows_under(path, header, line, split_rows(path, text, separator))
            missing = min(missing, lacking, key=len)
    raise BadInput(f"{path}: no header with the columns {', '.join(columns)}; missing: {', '.join(missing)}")


def split_rows(path: Path, text: str, separator: str, *, strict: bool = True) -> Iterator[tuple[int, list[str]]]:
    """Yield the first line and the trimmed cells of each row that is not empty."""
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=strict)
    line = 1
    try:
        for row in reader:
            cells = [cell.strip() for cell in row]
            if any(cells):
                yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        raise BadInput(f"{path}:{line}: cannot be read as a table: {error}") from error


def _column_name(cell: str) -> str:
    return "_".join(cell.casefold().split())


def _rows_under(path: Path, header: list[str], header_line: int, rows: Iterator[tuple[int, list[str]]]) -> list[Row]:
    if repeated := sorted({name for name in header if name and header.count(name) > 1}):
        raise BadInput(f"{path}:{header_line}: the column {repeated[0]!r} is there twice")
    table = []
    for line, cells in rows:
        if line <= header_line or [_column_name(cell) for cell in cells] == header:
            continue
        if any(cells[len(header) :]):
            raise BadInput(f"{path}:{line}: {len(cells)} cells under {len(header)} columns; is a separator unquoted?")
        table.append(Row(f"{path}:{line}", dict(zip(header, cells, strict=False))))
    return table
