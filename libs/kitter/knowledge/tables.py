"""Read and write facts as TSV and CSV."""

import csv
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from operator import itemgetter
from pathlib import Path
from typing import TextIO

from kitter.errors import BadInput
from kitter.files.tables import HEADER_WITHIN_ROWS, MAX_MB, SEPARATORS, split_rows
from kitter.files.text import read_text
from kitter.knowledge.facts import ACCEPTED, link_of
from kitter.knowledge.ontology import term
from kitter.v1.graph_pb2 import Fact

MAX_FACTS = 2_000_000
COLUMNS = ("head", "relation", "tail", "head_type", "tail_type")

_READ = (*COLUMNS, "sentence", "confidence")
_NUMBER = re.compile(r"\d*[.,]?\d+([eE]-\d+)?")
_OTHER_NAMES = {"subject": "head", "predicate": "relation", "object": "tail"}
_FORMULA = re.compile(r"'*[=+\-@]")
"""What a spreadsheet would run. An apostrophe before it is the guard, so a name that has one of its own gets two."""


def read_table(path: Path, source: str, warn: Callable[[str], None]) -> Iterator[Fact]:
    """A header is needed only for another order of columns, or for `confidence` and `sentence`."""
    text = read_text(path, max_mb=MAX_MB).replace("\N{NO-BREAK SPACE}", " ")
    if text.count("\n") > MAX_FACTS + HEADER_WITHIN_ROWS:
        raise BadInput(f"{path}: more than the limit of {MAX_FACTS:,} facts; split the file")
    opening = {
        separator: list(islice(split_rows(path, text[:100_000], separator, strict=False), HEADER_WITHIN_ROWS))
        for separator in SEPARATORS
    }
    separator = max(SEPARATORS, key=lambda each: _fit(opening[each]))
    start, header = next(((line, cells) for line, cells in opening[separator] if _is_header(cells)), (0, []))
    columns = _columns(header) or COLUMNS
    if repeated := [name for name in columns if name and columns.count(name) > 1]:
        raise BadInput(f"{path}:{start}: the column {repeated[0]!r} is there twice")
    if not header:
        start = next((line for line, cells in opening[separator] if sum(map(bool, cells)) > 1), 1) - 1
        for line, cells in opening[separator]:
            if line <= start:
                warn(f"{path}:{line}: taken for a title, and skipped: {max(cells)!r}")
    width, name, is_guarded = len(columns), path.name, "'" in text
    pick = itemgetter(*(columns.index(each) if each in columns else width for each in _READ))
    for line, cells in split_rows(path, text, separator):
        if line <= start or cells == header:
            continue
        if any(cells[width:]) or len(cells) < 3 or (not header and len(cells) == 4 and cells[3]):
            expected = ", ".join(header) or "head, relation and tail, and perhaps the two types"
            raise BadInput(f"{path}:{line}: expected {expected}, but found {len(cells)} cell(s)")
        cells += [""] * (width + 1 - len(cells))
        try:
            yield _fact(source, f"{name}:{line}", *pick([*map(_unguarded, cells)] if is_guarded else cells))
        except ValueError as error:
            raise BadInput(f"{path}:{line}: {error}") from None


def write_tsv(facts: Iterable[Fact], out: TextIO) -> None:
    """As data sets are: no header, and types only in the rows that have any."""
    rows = (row if any(row[3:]) else row[:3] for row in map(_row, facts))
    csv.writer(out, delimiter="\t", lineterminator="\n").writerows(rows)


def write_csv(facts: Iterable[Fact], out: TextIO) -> None:
    """All is quoted, so that a spreadsheet that splits at semicolons finds no formula inside a name either."""
    csv.writer(out, lineterminator="\n", quoting=csv.QUOTE_ALL).writerows([COLUMNS, *map(_row, facts)])


def _row(fact: Fact) -> list[str]:
    cells = (*link_of(fact.triple), fact.head_type, fact.tail_type)
    return [f"'{cell}" if _FORMULA.match(cell) else cell for cell in cells]


def _fact(source: str, place: str, *cells: str) -> Fact:
    """Field by field, which takes half the time of keywords."""
    head, relation, tail, head_type, tail_type, sentence, confidence = cells
    if not (head and relation and tail):
        raise ValueError(f"the {COLUMNS[cells.index('')]} is empty")
    if confidence and not _NUMBER.fullmatch(confidence):
        raise ValueError(f"the confidence {confidence!r} is no number from 0 to 1")
    fact = Fact()
    triple = fact.triple
    triple.head, triple.relation, triple.tail = head, relation, tail
    fact.status, fact.source, fact.place = ACCEPTED, source, place
    fact.confidence = float(confidence.replace(",", ".")) if confidence else 1
    if head_type or tail_type or sentence:
        fact.head_type, fact.tail_type, fact.sentence = head_type, tail_type, sentence
    return fact


def _unguarded(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def _columns(cells: Sequence[str]) -> tuple[str, ...]:
    return tuple("_".join(_OTHER_NAMES.get(word, word) for word in term(cell).split("_")) for cell in cells)


def _is_header(cells: Sequence[str]) -> bool:
    return {*COLUMNS[:3]} <= {*_columns(cells)}


def _fit(rows: Sequence[tuple[int, list[str]]]) -> tuple[bool, int, int]:
    widths = [len(cells) for _, cells in rows]
    return any(_is_header(cells) for _, cells in rows), sum(n >= 3 for n in widths), sum(n >= 2 for n in widths)
