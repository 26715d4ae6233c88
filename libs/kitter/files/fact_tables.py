"""Read tables of facts, which need a header only for another order of columns or for further ones."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from operator import itemgetter
from pathlib import Path

from kitter.errors import BadInput
from kitter.files.tables import HEADER_WITHIN_ROWS, MAX_MB, SEPARATORS, split_rows
from kitter.files.text import read_text

Rows = Iterator[tuple[int, list[str]]]

_OTHER_NAMES = {"subject": "head", "predicate": "relation", "object": "tail"}
_FORMULA = re.compile(r"'*[=+\-@]")
"""What a spreadsheet would run. An apostrophe before it is the guard, so a name that has one of its own gets two."""
_QUOTED_BY_A_SPREADSHEET = re.compile(r'"[^"]*(?:""[^"]*)+"')


@dataclass(frozen=True)
class Layout:
    required: tuple[str, ...] = ("head", "relation", "tail")
    optional: tuple[str, ...] = ("head_type", "tail_type")
    """Without a header, a row has all of these or none."""
    named: tuple[str, ...] = ()
    """Read only under a header."""
    max_rows: int = 2_000_000
    keeps_quotes: bool = False
    """Between tabs, a pair of quotes is part of its cell."""


FACTS = Layout()


def guarded(cell: str) -> str:
    """So that no spreadsheet runs it. `read_rows` takes the guard off again."""
    return f"'{cell}" if _FORMULA.match(cell) else cell


def read_rows(
    path: Path, layout: Layout = FACTS, warn: Callable[[str], None] | None = None
) -> Iterator[tuple[int, tuple[str, ...]]]:
    """Yield each row's line, and its cells in the layout's order. With no header, a title needs `warn`."""
    text = read_text(path, max_mb=MAX_MB).replace("\N{NO-BREAK SPACE}", " ")
    if text.rstrip().count("\n") >= layout.max_rows:
        raise BadInput(f"{path}: more than the limit of {layout.max_rows:,} lines; split the file")
    separator, opening = _separator(path, text, layout)
    start, header = next(((line, cells) for line, cells in opening if _is_header(cells, layout)), (0, []))
    columns = _columns(header) or (*layout.required, *layout.optional)
    if repeated := [name for name in columns if name and columns.count(name) > 1]:
        raise BadInput(f"{path}:{start}: the column {repeated[0]!r} is there twice")
    if warn and not header:
        start = next((line for line, cells in opening if sum(map(bool, cells)) > 1), 1) - 1
        for line, cells in opening:
            if line <= start:
                warn(f"{path}:{line}: taken for a title, and skipped: {max(cells)!r}")
    width, least, has_guards = len(columns), len(layout.required), "'" in text
    wanted = (*layout.required, *layout.optional, *layout.named)
    pick = itemgetter(*(columns.index(name) if name in columns else width for name in wanted))
    rows = (
        _split_keeping_quotes(text) if layout.keeps_quotes and separator == "\t" else split_rows(path, text, separator)
    )
    for line, cells in rows:
        if line <= start or cells == header:
            continue
        count = len(cells)
        if count < least or any(cells[width:]) or (not header and count < width and any(cells[least:])):
            raise BadInput(f"{path}:{line}: expected {', '.join(header or layout.required)}, but found {count} cell(s)")
        cells += [""] * (width + 1 - count)
        row = pick([*map(_unguarded, cells)] if has_guards else cells)
        if not all(row[:least]):
            raise BadInput(f"{path}:{line}: the {wanted[row.index('')]} is empty")
        yield line, row


def _separator(path: Path, text: str, layout: Layout) -> tuple[str, list[tuple[int, list[str]]]]:
    """The one that gives a header, or else the most whole rows; and the first rows as it splits them."""

    def fit(separator: str) -> tuple[bool, int, int]:
        rows = [cells for _, cells in openings[separator]]
        whole, split = (sum(len(cells) >= least for cells in rows) for least in (len(layout.required), 2))
        return any(_is_header(cells, layout) for cells in rows), whole, split

    openings = {
        separator: list(islice(split_rows(path, text[:100_000], separator, strict=False), HEADER_WITHIN_ROWS))
        for separator in SEPARATORS
    }
    best = max(SEPARATORS, key=fit)
    if layout.keeps_quotes and best == "\t":
        return best, list(islice(_split_keeping_quotes(text[:100_000]), HEADER_WITHIN_ROWS))
    return best, openings[best]


def _split_keeping_quotes(text: str) -> Rows:
    for line, row in enumerate(text.split("\n"), 1):
        if row.strip():
            yield line, [_unescaped(cell.strip()) for cell in row.split("\t")]


def _unescaped(cell: str) -> str:
    return cell[1:-1].replace('""', '"') if _QUOTED_BY_A_SPREADSHEET.fullmatch(cell) else cell


def _unguarded(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def _columns(header: Sequence[str]) -> tuple[str, ...]:
    """One spelling for `Head Type`, `headType` and `subject_type`."""
    names = (re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", cell).casefold()) for cell in header)
    return tuple("_".join(_OTHER_NAMES.get(word, word) for word in words) for words in names)


def _is_header(cells: Sequence[str], layout: Layout) -> bool:
    return {*layout.required} <= {*_columns(cells)}
