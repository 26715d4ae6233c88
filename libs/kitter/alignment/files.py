"""Read a graph to align. Quotes mark a value here, so the file cannot be read as an ordinary table."""

import re
from pathlib import Path

from kitter.alignment.things import Triple, is_value
from kitter.errors import BadInput
from kitter.files.tables import HEADER_WITHIN_ROWS
from kitter.files.text import read_text

MAX_MB = 20
MAX_FACTS = 200_000

_COLUMNS = ("head", "relation", "tail", "head type", "tail type")
_QUOTED_BY_A_SPREADSHEET = re.compile(r'"[^"]*(?:""[^"]*)+"')


def read_triples(path: Path) -> list[Triple]:
    """Rows of head, relation and tail, and perhaps the two types, which become facts of their own."""
    lines = enumerate(read_text(path, max_mb=MAX_MB).split("\n"), 1)
    rows = [(number, [_unescaped(cell.strip()) for cell in line.split("\t")]) for number, line in lines if line.strip()]
    if len(rows) > MAX_FACTS:
        raise BadInput(f"{path}: more than the limit of {MAX_FACTS:,} facts")
    headers = {number: names for number, cells in rows if {*_COLUMNS[:3]} <= {*(names := _column_names(cells))}}
    header_line = min((number for number in headers if number <= HEADER_WITHIN_ROWS), default=0)
    columns = headers.get(header_line, _COLUMNS)
    first_line = header_line or next((number for number, cells in rows if any(cells[1:])), 0)  # Below any title.
    triples: list[Triple] = []
    for number, cells in rows:
        if number < first_line or number in headers:
            continue
        row = dict(zip(columns, cells, strict=False))
        if len(cells) == 1:
            raise BadInput(f"{path}:{number}: no tab between head, relation and tail; save the file as tab-separated")
        if any(cells[len(columns) :]) or (not header_line and len(cells) == 4 and cells[3]):
            raise BadInput(f"{path}:{number}: expected head, relation and tail, but found {len(cells)} cells")
        if missing := [column for column in _COLUMNS[:3] if not row.get(column)]:
            raise BadInput(f'{path}:{number}: the {missing[0]} is missing; an empty value is written as ""')
        if is_value(row["head"]):
            raise BadInput(f"{path}:{number}: the head is in quotes, which only a tail that is a value may be")
        triples.append((row["head"], row["relation"], row["tail"]))
        types = ((row[end], row.get(f"{end} type")) for end in ("head", "tail"))
        triples += [(name, "type", f'"{kind}"') for name, kind in types if kind and not is_value(name)]
    if not triples:
        raise BadInput(f"{path}: holds no facts")
    return triples


def _column_names(cells: list[str]) -> tuple[str, ...]:
    return tuple(cell.strip('"').casefold().replace("_", " ") for cell in cells)


def _unescaped(cell: str) -> str:
    return cell[1:-1].replace('""', '"') if _QUOTED_BY_A_SPREADSHEET.fullmatch(cell) else cell
