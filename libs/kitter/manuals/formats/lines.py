"""Recover headings, lists, paragraphs and tables from lines of text, as plain text and PDF have them."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from kitter.manuals.blocks import Block, Heading, Paragraph, Place, Table, TableRow
from kitter.manuals.headers import known_headers

MARKER = re.compile(
    r"(?:(?P<number>\d{1,3}(?:\.\d{1,2})*[.)]|\d{1,2}(?:\.\d{1,2})+(?= [A-Z][a-z])|\(\d{1,3}\)|"
    r"\d{1,3}(?= [-\u2013] [A-Z]))"
    r"|(?P<letter>\(?[a-z][.)])|[-*\u2013•●○◦▪■□☐·\uf000-\uf8ff]|\(cid:\d+\)|o(?= [A-Z]))\s+(?:[-\u2013] )?"
)
_CONTENTS_ENTRY = re.compile(r"(\. ?){4}\s*\d+$")
_OPENS_PARAGRAPH = re.compile(r"(?i:step \d|(note|tip|warning|caution|danger|important|tools?|parts)\b[\w ]{0,12}:)")


@dataclass(frozen=True)
class Line:
    """Positions are in characters for plain text, and in units of the font's size for PDF."""

    place: Place
    cells: Sequence[tuple[float, str]]
    """Where each run of words starts, and its text. Wide gaps part the runs."""
    continues: bool
    """Whether the layout allows that it was wrapped from the line before."""
    heading_level: int = 0

    @property
    def text(self) -> str:
        return " ".join(text for _, text in self.cells)


def blocks_of(lines: Sequence[Line]) -> Iterator[Block]:
    lines = [line for line in lines if not _CONTENTS_ENTRY.search(line.text)]
    indents: list[float] = []
    start = 0
    while start < len(lines):
        first = lines[start]
        if len(first.cells) > 1 and known_headers([text for _, text in first.cells]) > 1:
            table, length = _table(lines[start:])
            yield table
            start += length
            continue
        end = start + 1
        while end < len(lines) and _is_wrapped(lines[end], first):
            end += 1
        text = _joined([line.text for line in lines[start:end]])
        start = end
        if first.heading_level:
            indents = []
            yield Heading(text, first.place, first.heading_level)
        elif marker := MARKER.match(text):
            indent = first.cells[0][0] + bool(marker["letter"])
            indents = [*(outer for outer in indents if outer < indent - 0.7), indent]
            numbered = bool(marker["number"] or marker["letter"])
            yield Paragraph(text[marker.end() :], first.place, len(indents), numbered, not numbered)
        else:
            yield Paragraph(text, first.place)


def _is_wrapped(line: Line, first: Line) -> bool:
    opens = MARKER.match(line.text) or _OPENS_PARAGRAPH.match(line.text)
    opens_table = known_headers([text for _, text in line.cells]) > 1
    return line.continues and line.heading_level == first.heading_level and not opens and not opens_table


def _joined(lines: Sequence[str]) -> str:
    return re.sub(r"(?<=\w-)\n(?=[a-z])", "", "\n".join(lines)).replace("\n", " ")


def _table(lines: Sequence[Line]) -> tuple[Table, int]:
    """A table without rules: each run of words goes under the nearest header. Also how many lines it has."""
    starts = [start for start, _ in lines[0].cells]
    rows: list[TableRow] = []
    for index, line in enumerate(lines):
        cells = [""] * len(starts)
        for start, text in line.cells:
            column = min(range(len(starts)), key=lambda column: abs(starts[column] - start))
            cells[column] = f"{cells[column]} {text}".strip()
        following = lines[index + 1].cells if index + 1 < len(lines) else ()
        if len(line.cells) > 1 and not (line.heading_level and index):
            rows.append(TableRow(line.place, cells))
        elif not cells[0] and not line.heading_level:
            wrapped = [f"{above} {below}".strip() for above, below in zip(rows[-1].cells, cells, strict=True)]
            rows[-1] = TableRow(rows[-1].place, wrapped)
        elif len(following) > 1 and not line.heading_level and not MARKER.match(line.text):
            rows.append(TableRow(line.place, cells))
        else:
            return Table(rows), index
    return Table(rows), len(lines)
