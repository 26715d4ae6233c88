"""Read the lines of a bill of materials from a document's tables and lists."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Literal

from kitter.manuals.bill_tables import PLACEHOLDER, PartsTable, find_tables
from kitter.manuals.blocks import Note, Place, Section, TableRow
from kitter.manuals.headers import role_of
from kitter.manuals.lexicon import HARDWARE, equipment_of, implied_noun
from kitter.manuals.quantities import Quantity, is_quantity, read_quantity
from kitter.manuals.topics import topic_of
from kitter.manuals.words import threads_of, words_of

Kind = Literal["part", "tool", "material"]

_HEADER_KINDS: dict[str | None, Kind] = {"tool": "tool", "supply": "material"}
_TOTAL = re.compile(
    r"(?i)(?!=\w)\W*((\w+ )?(sub-? ?)?totals?( (cost|price|parts|items|quantity|qty|weight|mass|"
    r"count|for .*|per .*))*|sum|"
    r"summe|gesamt|shipping( .*cost)?|tax(es)?|vat)\W*(\(.*\)|[:=].*)?"
)
_GROUP = re.compile(
    r"(?i).*:|(.* )?(parts|hardware|fasteners|electronics|electrical|mechanical|mechanics|components|assembly|misc\w*|"
    r"other|optional|items)"
)
_FOOTNOTE = re.compile(r"(?i)(\*|notes?\b|exported|generated|printed on|prepared|approved|page \d|end of).*|.{25,}\.")
_ALTERNATIVE_NAME = re.compile(r"(?i)^\W*(or |alt(\.|:|ernat\w+:))|\((alt\.?|alternat\w+( .*)?)\)")
_ALTERNATIVE_REMARK = re.compile(r"(?i)(alt\.?|alternat\w+|substitute|replacement)( (to|for|of) .*)?|instead of .*")
_TIMES = r"(?:[x\xd7]|pcs?\.?|pieces?|ea\.?|off)"
_COUNT_FIRST = re.compile(
    rf"(?i)\(?(?P<count>\d{{1,4}})(?: ?{_TIMES}\)?(?! ?\d+ ?(?:mm|x))|\)|) +(?:- )?(?P<name>(?!x \d|-).+)"
)
_COUNT_LAST = re.compile(
    rf"(?i)(?P<name>.+?)(?:[ ,]*\((?:qty\W*|[x\xd7] ?)?|[ ,]+qty\W*|(?<!\d),? [x\xd7] ?|"
    rf" [x\xd7](?=\d)|: | [-\u2013] |, )"
    rf"(?P<count>\d{{1,4}})(?: ?{_TIMES})?\)?\.?"
)
_MEASURE_FIRST = re.compile(r"(?i)\d+ (mm|cm|m|v|a|w|in|inch|ft|pin|tooth|teeth|awg|ohm|x \d)\b")


@dataclass(frozen=True)
class BillLine:
    name: str
    place: Place
    quantity: Quantity | None
    """None where the document gives none, as in a list of tools."""
    kind: Kind = "part"
    titles: tuple[str, ...] = ()
    """The headings above it."""
    number: str = ""
    label: str = ""
    description: str = ""
    is_alternative: bool = False


@dataclass
class BillLines:
    lines: list[BillLine] = field(default_factory=list)
    notes: list[Note] = field(default_factory=list)
    faults: list[Note] = field(default_factory=list)
    """Rows that cannot be read. In a bill they are errors; in a manual, notes."""


def read_tables(sections: Sequence[Section]) -> BillLines:
    found = BillLines()
    for section in sections:
        for grid in section.grids:
            for table in find_tables(grid):
                _read_table(table, section.titles, found)
            found.lines += (line for row in grid for line in _tagged_cells(row, section.titles))
    return found


def listed_line(text: str, place: Place, titles: tuple[str, ...] = (), kind: Kind = "part") -> BillLine:
    """An item of a list, such as `4 x M3 nut`, `M3 nut (4)` or `Pliers`."""
    text = text.strip(" .;,")
    found = (None if _MEASURE_FIRST.match(text) else _COUNT_FIRST.fullmatch(text)) or _COUNT_LAST.fullmatch(text)
    if not found or (found["count"] != "0" and found["count"].startswith("0")) or int(found["count"]) > 500:
        return BillLine(text, place, None, kind, titles)
    quantity = Quantity(Decimal(found["count"]))
    return BillLine(found["name"], place, quantity, kind, titles, is_alternative=_is_alternative(titles))


def kind_of(topic: str | None) -> Kind:
    """What a list of this topic holds."""
    return "tool" if topic == "tools" else "material" if topic == "materials" else "part"


def _read_table(table: PartsTable, headings: tuple[str, ...], found: BillLines) -> None:
    title = table.title
    if table.having("level"):
        message = "the bill has levels; each line is taken as it stands, and is not multiplied by its parent's quantity"
        found.notes.append(Note("levels", message, table.header.place))
    rivals = [table.header[each] for each in table.having("quantity") or table.having("other_quantity")]
    if len(rivals) > 1:
        message = f"quantities are read from the column {rivals[0]!r}, not from {rivals[1]!r}"
        found.notes.append(Note("several_quantities", message, table.header.place))
    for row in table.rows:
        filled = table.filled(row)
        name, count = row[table.name] or row[table.number], row[table.quantity]
        if _TOTAL.fullmatch(name) or (not (name and is_quantity(count)) and any(map(_TOTAL.fullmatch, filled))):
            continue
        if row is table.rows[0] and not name and not any(map(str.isdigit, count)):
            continue  # Units, or the header's second line.
        if len(filled) == 1 and not is_quantity(filled[0]) and table.quantity is not None:
            if _FOOTNOTE.fullmatch(filled[0]):
                continue
            if _is_title(filled[0], row, table):
                title = filled[0]
                continue
        if not name and count.strip("0.,-") == "" and not row[table.column("description")]:
            continue  # A template's empty row, with its formulas' zeros.
        try:
            found.lines.append(_line(row, table, (*headings, title) if title else headings))
        except ValueError as error:
            found.faults.append(Note("unread_row", str(error), row.place))


def _is_title(text: str, row: TableRow, table: PartsTable) -> bool:
    """A row with one cell heads the rows below it, unless it could as well be a part without a quantity."""
    if _GROUP.fullmatch(text) or topic_of(text) in ("tools", "materials", "alternatives", "parts"):
        return True
    others = [each for each in table.rows if each[table.quantity]]
    stands_out = text.isupper() and not any(each[table.name].isupper() for each in others)
    return not row[table.name] or stands_out or min((len(table.filled(each)) for each in others), default=0) > 2


def _line(row: TableRow, table: PartsTable, titles: tuple[str, ...]) -> BillLine:
    name = row[table.name] or row[table.column("description")] or row[table.number]
    if not name:
        raise ValueError(
            f"the column {table.header[table.name]!r} has no name for the quantity {row[table.quantity]!r}"
        )
    if _overflows(row, table):
        raise ValueError("it has more cells than the header; is a separator in a name not quoted?")
    tags = [row[column] for column in table.having("category", "remark") + table.untitled if column != table.name]
    topics = [topic_of(title) for title in (*titles, *(tag for tag in tags if len(tag.split()) == 1))]
    kind = kind_of(next((topic for topic in reversed(topics) if topic), None))
    kind = _HEADER_KINDS.get(role_of(table.header[table.name]), kind)
    is_alternative = _is_alternative(titles) or bool(
        _ALTERNATIVE_NAME.search(name) or any(map(_ALTERNATIVE_REMARK.fullmatch, [*tags, row[table.label]]))
    )
    if kind == "part" and table.quantity is not None and not row[table.quantity]:
        kind = equipment_of([word for word in words_of(name) if word != "set"]) or kind
    quantity = None
    is_counted = table.quantity is not None and not is_alternative and kind != "tool"
    if is_counted and (row[table.quantity] or kind == "part"):
        quantity = _quantity(name, row, table)
    details = [row[column] for column in table.having("description", "size") if column != table.name]
    others = (row[column] for column in table.untitled if column not in (table.name, table.label))
    details += (cell for cell in others if len(words_of(cell)) < 4 and threads_of(words_of(cell)))
    description = "\n".join(detail for detail in details if not PLACEHOLDER.fullmatch(detail))
    number = "" if PLACEHOLDER.fullmatch(row[table.number]) else row[table.number]
    label = row[table.label]
    if role_of(table.header[table.number]) == "name" and _is_size_of(number, name):
        name, number, label = f"{number} {name}", "", "" if label == number else label
    return BillLine(name, row.place, quantity, kind, titles, number, label, description, is_alternative)


def _is_size_of(code: str, name: str) -> bool:
    """In `M3 | Hex nut`, the first cell is no part number: the washer has it too."""
    words = words_of(code)
    return bool(threads_of(words)) and (bool(implied_noun(words)) or not HARDWARE.isdisjoint(words_of(name)))


def _overflows(row: TableRow, table: PartsTable) -> bool:
    """`Screw, 4,2` must not become four screws."""
    beyond = row[len(table.header.cells)]
    return table.columns.stop == len(table.header.cells) == (table.quantity or 0) + 1 and is_quantity(beyond)


def _quantity(name: str, row: TableRow, table: PartsTable) -> Quantity:
    text = row[table.quantity]
    if not text:
        raise ValueError(f"{name!r} has no quantity in the column {table.header[table.quantity]!r}")
    column = [each[table.quantity] for each in table.rows if each[table.quantity]]
    if len(column) > 1 and all(re.fullmatch(r"\d+[.,]\d{3}", each) for each in column):
        text += "0"  # A whole column of these has three decimals, as planning systems write it.
    try:
        return read_quantity(text, row[table.unit])
    except ValueError as error:
        raise ValueError(f"{name!r}: {error}") from error


def _is_alternative(titles: Sequence[str]) -> bool:
    return any(topic_of(title) == "alternatives" for title in titles)


def _tagged_cells(row: TableRow, titles: tuple[str, ...]) -> Iterator[BillLine]:
    """Pictured parts come several to a row, with no header: `A01 | Switch | QTY: 1`."""
    cells = [cell for cell in row.cells if cell]
    for index, cell in enumerate(cells):
        if index and (tag := re.fullmatch(r"(?i)(?:qty|quantity): ?(\d{1,4})", cell)):
            label = cells[index - 2] if index > 1 and re.fullmatch(r"[A-Z]{0,3}\d+", cells[index - 2]) else ""
            yield BillLine(cells[index - 1], row.place, Quantity(Decimal(tag[1])), titles=titles, label=label)
