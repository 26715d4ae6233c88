"""Find the lists of parts in a grid of cells, stacked or side by side, and the column that holds each thing."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from kitter.manuals.blocks import TableRow
from kitter.manuals.headers import role_of
from kitter.manuals.quantities import is_quantity

_NAMING = ("name", "tool", "supply", "description")
_COUNTING = ("quantity", "other_quantity")
_CODE = re.compile(r"(?!.*[a-z]{3})(?=.*\d)\S+")
PLACEHOLDER = re.compile(r"(?i)|link|n/?a|-+|\u2013|\u2014|https?://\S+")


@dataclass
class PartsTable:
    header: TableRow
    columns: range
    title: str = ""
    rows: list[TableRow] = field(default_factory=list)

    def having(self, *roles: str) -> list[int]:
        """The columns with these roles, those of the first role first."""
        return [column for role in roles for column in self.columns if role_of(self.header[column]) == role]

    def column(self, *roles: str) -> int | None:
        return next(iter(self.having(*roles)), None)

    def filled(self, row: TableRow) -> list[str]:
        return [row[column] for column in self.columns if row[column]]

    @cached_property
    def quantity(self) -> int | None:
        return self.column(*_COUNTING)

    @cached_property
    def unit(self) -> int | None:
        """Beside a column of quantities, `Units` are those of measure."""
        plural = (each for each in self.columns if self.header[each].casefold() == "units" and each != self.quantity)
        return next(plural, self.column("unit"))

    @cached_property
    def untitled(self) -> list[int]:
        return [column for column in self.columns if role_of(self.header[column]) is None]

    @cached_property
    def _names(self) -> list[int]:
        """Where a name may be, likeliest first. A column of an unknown title counts unless it repeats itself."""
        unknown = [column for column in self.untitled if self.header[column]] + self.having("size")
        leading = [each for each in unknown if each < (self.quantity or 0) and self._is_varied(each)]
        described = self.having("description")
        before = [column for column in described if column < (self.quantity or 0)]
        named = self.having("name", "tool", "supply")
        return [*named, *before, *leading, *described, *self.having("number"), *([] if named else unknown)]

    @cached_property
    def name(self) -> int | None:
        """The first that holds words, or else the first that holds anything."""
        used = [column for column in self._names if self._values(column)]
        lacks_values = self._names[:1] != used[:1] and role_of(self.header[self._names[0]]) == "name"
        if lacks_values and not set(used) & set(self.having(*_NAMING, "number")):
            return self._names[0]
        ranked = sorted(used, key=lambda column: (self._is_codes(column), self._is_running(column)))
        return next(iter(ranked or self._names), None)

    @cached_property
    def number(self) -> int | None:
        codes = (each for each in self.having("name") if each != self.name and self._is_codes(each))
        return next(iter([*self.having("number"), *(each for each in codes if not self._is_running(each))]), None)

    @cached_property
    def label(self) -> int | None:
        """What a manual calls the line by, such as A04 or item 3."""
        unnamed = [each for each in (*self.untitled[:1], *self.having("name")) if each < (self.name or 0)]
        return next(iter([*self.having("label"), *(each for each in unnamed if self._is_codes(each))]), None)

    def _values(self, column: int) -> list[str]:
        lines = (row for row in self.rows if self.quantity is None or is_quantity(row[self.quantity]))
        return [row[column] for row in lines if not PLACEHOLDER.fullmatch(row[column])]

    def _is_codes(self, column: int) -> bool:
        values = self._values(column)
        return sum(bool(_CODE.fullmatch(value)) for value in values) > 0.7 * len(values)

    def _is_running(self, column: int) -> bool:
        return all(re.fullmatch(r"[1-9]\d{0,2}(\.\d+)*[a-z]?", value) for value in self._values(column))

    def _is_varied(self, column: int) -> bool:
        values = self._values(column)
        return len(set(values)) > 0.7 * len(values)


def find_tables(rows: Sequence[TableRow]) -> list[PartsTable]:
    """A header ends the tables above it in its columns; the tables beside it go on."""
    tables: list[PartsTable] = []
    current: list[PartsTable] = []
    above = None
    for row in rows:
        started: list[PartsTable] = []
        for columns in _headers(row):
            ended = [table for table in current if set(table.columns) & set(columns)]
            if any(is_quantity(row[table.quantity]) for table in ended):
                continue  # A line such as "Component, 2, pcs".
            current = [table for table in current if table not in ended]
            free = columns.start > 0 and not any(columns.start - 1 in table.columns for table in current + started)
            table = PartsTable(row, range(columns.start - free, columns.stop), ended[-1].title if ended else "")
            if above is not None and (title := _title(above, table, ended)):
                table.title = title
                for earlier in ended:
                    earlier.rows = [each for each in earlier.rows if each is not above]
            started.append(table)
        for table in current:
            if table.filled(row):
                table.rows.append(row)
        tables += started
        current += started
        above = row
    return tables


def _title(above: TableRow, table: PartsTable, ended: Sequence[PartsTable]) -> str:
    if any(each.header is above or is_quantity(above[each.quantity]) for each in ended):
        return ""
    if any(above[each.quantity] and len(each.filled(above)) > 1 for each in ended):
        return ""
    if any(each.quantity is None and above[each.columns.start] and len(each.filled(above)) > 1 for each in ended):
        return ""
    words = [cell for cell in table.filled(above) if re.search(r"[^\W\d]{3}", cell)]
    return " ".join(words) if len(words) <= 2 else ""


def _headers(row: TableRow) -> Iterator[range]:
    """The columns of each header in `row`. A second one begins after a gap, or where a title comes again."""
    filled = [column for column, cell in enumerate(row.cells) if cell]
    known = [column for column in filled if role_of(row[column])]
    if not known:
        return
    groups: list[list[int]] = [[]]
    for index, column in enumerate(filled):
        group = groups[-1]
        again = role_of(row[column]) and row[column].casefold() in (row[each].casefold() for each in group)
        if group and (again or column > group[-1] + 1) and _is_header(row, filled[index:], alone=True):
            if _is_header(row, group, alone=True) or (not again and not set(group) & set(known)):
                groups.append([])
            elif any(is_quantity(row[each]) for each in group):
                groups.append([])  # A line of the table to the left.
        groups[-1].append(column)
    for group in groups:
        if not _is_header(row, group, alone=False):  # There may be a line of a table to the right.
            group = [column for index, column in enumerate(group) if column == group[0] + index]
        if _is_header(row, group, alone=False):
            yield range(group[0], group[-1] + 1)


def _is_header(row: TableRow, columns: Sequence[int], *, alone: bool) -> bool:
    """With `alone`, it must name the column of its names too. Without, any second title will do."""
    roles = [role_of(row[column]) for column in columns]
    if not alone and any(is_quantity(row[column]) for column in columns):
        return False
    if set(roles) & {"step", "after"} and not set(roles) & set(_COUNTING):
        return False
    if set(roles) & set(_COUNTING):
        return bool(set(roles) & {*_NAMING, "number"}) or (not alone and len(columns) > 1)
    is_equipment = set(roles) & {"tool", "supply"} or ("label" in roles and "description" in roles)
    return bool(is_equipment) and None not in roles[:2] and (len(columns) > 1 or not alone)
