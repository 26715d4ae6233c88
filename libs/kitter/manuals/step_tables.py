"""Read a table of steps: a step sheet, or the table that a work instruction is written in."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import replace
from graphlib import CycleError, TopologicalSorter

from kitter.errors import BadInput, unknown_name
from kitter.manuals.blocks import TableRow, one_line
from kitter.manuals.headers import role_of
from kitter.manuals.passages import Passage, Passages, Role, split_list
from kitter.manuals.quantities import read_number

_LISTS: dict[str, Role] = {"name": "parts", "tool": "tools", "supply": "materials"}
_PROSE: dict[str, Role] = {
    "instruction": "text",
    "description": "text",
    "remark": "text",
    "precaution": "safety",
    "standard": "standard",
}
_NOTHING = re.compile(r"(?i)|-+|\u2013|\u2014|none|n/a")
_TOTAL = re.compile(r"(?i)((grand|sub) ?)?(totals?|sum)\W*")
_DURATION = re.compile(r"(?i)(?P<number>\S+?) ?(?:(?P<minutes>min\w*)|(?P<seconds>s|secs?|seconds?))?\.?")


def step_columns(row: TableRow) -> dict[str, int] | None:
    """The column of each role, if `row` is the header of a table of steps."""
    roles = [role_of(cell) for cell in row.cells]
    if roles.count("step") == 2 or (
        "step" in roles and "label" in roles and not {"instruction", "description"} & {*roles}
    ):
        last = max(index for index, role in enumerate(roles) if role == "step")  # As in "No., Operation".
        roles[last] = "instruction"
    if "name" in roles and row[roles.index("name")].casefold() == "name":
        roles[roles.index("name")] = "instruction"
    columns = {role: index for index, role in reversed(list(enumerate(roles))) if role}
    if "step" not in columns and "label" in columns and columns.keys() & {"after", "instruction"}:
        columns["step"] = columns["label"]
    says_enough = columns.keys() & {"after", "instruction", "description", "seconds", "minutes"}
    return columns if "step" in columns and says_enough else None


def read_steps(rows: Sequence[TableRow]) -> list[Passages]:
    """No steps if no row is such a header."""
    steps: list[tuple[Passages, TableRow, str]] = []
    header, columns = rows[0], None
    for row in rows:
        if found := step_columns(row):
            header, columns = row, found
            _check_header(header, columns)
        elif columns and any(row.cells) and not _is_aside(row, columns, is_first=not steps):
            if any(row.cells[len(header.cells) :]):
                raise BadInput(f"{row.place}: more cells than the header has; put a list with commas in quotes")
            steps.append((_step(row, header, columns), row, row[columns.get("after")]))
    # Among numbered steps, a row with nothing but words in one cell is a subtitle or a footer.
    if {step.id[:1].isdigit() for step, row, _ in steps if _filled(row) > 1} == {True}:
        steps = [each for each in steps if _filled(each[1]) > 1 or not each[0].id or each[0].id[0].isdigit()]
    return list(_linked(steps)) if columns and "after" in columns else [replace(step, id="") for step, _, _ in steps]


def _filled(row: TableRow) -> int:
    return sum(map(bool, row.cells))


def _check_header(header: TableRow, columns: dict[str, int]) -> None:
    if not columns.keys() & {"after", "instruction", "description"}:
        raise BadInput(f"{header.place}: the header has no column 'after' for the steps that must be finished first")
    if [role_of(cell) for cell in header.cells].count("after") > 1:
        raise BadInput(f"{header.place}: the column {header[columns['after']]!r} is there twice")


def _is_aside(row: TableRow, columns: dict[str, int], *, is_first: bool) -> bool:
    """A total, or a row of units under the header."""
    step = row[columns["step"]]
    is_units = is_first and not any(map(str.isdigit, "".join(row.cells))) and not re.search(r"\w{3}", step)
    is_units &= bool(row[columns.get("seconds", columns.get("minutes"))])
    return is_units or bool(_TOTAL.fullmatch(step) or (not step and any(map(_TOTAL.fullmatch, row.cells))))


def _step(row: TableRow, header: TableRow, columns: dict[str, int]) -> Passages:
    step = Passages(pictures=list(row.pictures), id=one_line(row[columns["step"]]))
    if not step.id and "after" in columns:
        raise BadInput(f"{row.place}: the column {header[columns['step']]!r} is empty")
    for role, column in sorted(columns.items(), key=lambda each: each[0] == "remark"):
        if _NOTHING.fullmatch(text := row[column]):
            continue
        if role in _LISTS:
            items = split_list(text)
            if role == "name" and len(items) == 1 and row[columns.get("quantity")].isdecimal():
                items = [f"{row[columns['quantity']]} x {items[0]}"]
            step.passages += (Passage(item, row.place, _LISTS[role]) for item in items)
        elif role in _PROSE:
            titled = f"{header[column]}: {text}" if role == "standard" and text[0].isdigit() else text
            step.passages.append(Passage(titled, row.place, _PROSE[role]))
        elif role in ("seconds", "minutes"):
            step.seconds = _seconds(text, 60 if role == "minutes" else 1, row)
    if not row[columns.get("instruction")] + row[columns.get("description")]:
        if len(step.id.split()) > 1:
            step.passages.insert(0, Passage(step.id, row.place))
        elif step.passages and step.id:
            step.passages.insert(0, Passage(f"Step {step.id}", row.place, "title"))
    return step


def _seconds(text: str, unit_s: int, row: TableRow) -> float:
    text = unicodedata.normalize("NFKC", text)
    if clock := re.fullmatch(r"(?:(\d{1,2}):)?(\d{1,2}):(\d\d)", text):
        return int(clock[1] or 0) * 3600 + int(clock[2]) * 60 + int(clock[3])
    found = _DURATION.fullmatch(text)
    try:
        number = read_number(found["number"] if found else text)
    except ValueError as error:
        raise BadInput(f"{row.place}: the time {error}") from error
    return float(number * (60 if found and found["minutes"] else 1 if found and found["seconds"] else unit_s))


def _key(step_id: str) -> str:
    """Letter case does not matter, nor the `.0` that a program puts after whole numbers."""
    return re.sub(r"^(\d+)\.0+$", r"\1", unicodedata.normalize("NFKC", step_id).casefold().strip())


def _linked(steps: Sequence[tuple[Passages, TableRow, str]]) -> Iterator[Passages]:
    ids: dict[str, str] = {}
    rows: dict[str, TableRow] = {}
    all_whole = all(re.fullmatch(r"\d+\.0+", step.id) for step, _, _ in steps)
    for step, row, _ in steps:
        if _key(step.id) in ids:
            first = rows[ids[_key(step.id)]].place.where
            raise BadInput(f"{row.place}: repeated step {step.id!r}; it is also at {first}")
        step.id = _key(step.id) if all_whole else step.id
        ids[_key(step.id)], rows[step.id] = step.id, row
    for step, row, after in steps:
        lists = [after] if _key(after) in ids else re.split(r"[,;|\n]", after)
        names = [name for each in lists for name in ([each] if _key(each) in ids else each.split())]
        names = [name for name in names if _key(name) in ids or not _NOTHING.fullmatch(name)]
        if unknown := [name for name in names if _key(name) not in ids]:
            raise BadInput(f"{row.place}: step {step.id!r} comes after an {unknown_name('step', unknown[0], rows)}")
        step.after = tuple(dict.fromkeys(ids[_key(name)] for name in names))
    try:
        TopologicalSorter({step.id: step.after or () for step, _, _ in steps}).prepare()
    except CycleError as error:
        cycle = error.args[1]
        raise BadInput(f"{rows[cycle[0]].place}: the steps form a cycle: {' -> '.join(cycle)}") from error
    return (step for step, _, _ in steps)
