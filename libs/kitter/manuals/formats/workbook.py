"""Read an Excel workbook, with every cell as the text that it shows."""

import re
import warnings
from pathlib import Path
from typing import Any

import openpyxl

from kitter.errors import BadInput
from kitter.manuals.blocks import Block, Heading, Place, Table, TableRow, tidy
from kitter.manuals.formats.limits import MAX_COLUMNS, MAX_ROWS, reading, refuse_large_contents


def read_workbook(path: Path) -> list[Block]:
    """Each visible sheet is a table under its name."""
    with reading(path, "an Excel workbook"), warnings.catch_warnings(action="ignore"), path.open("rb") as file:
        refuse_large_contents(path)
        blocks: list[Block] = []
        for sheet in openpyxl.load_workbook(file, read_only=True, data_only=True).worksheets:
            if sheet.sheet_state == "visible" and (rows := _rows(path, sheet)):
                blocks += [Heading(sheet.title, Place(path, sheet.title), 1), Table(rows)]
        return blocks


def _rows(path: Path, sheet: Any) -> list[TableRow]:
    sheet.reset_dimensions()  # Some programs write a wrong size.
    rows: list[TableRow] = []
    for number, cells in enumerate(sheet.iter_rows(), 1):
        if all(cell.value is None for cell in cells):
            continue
        place = Place(path, f"{sheet.title} row {number}")
        if len(rows) == MAX_ROWS or any(cell.value is not None for cell in cells[MAX_COLUMNS:]):
            raise BadInput(f"{place}: beyond the limit of {MAX_ROWS} rows and {MAX_COLUMNS} columns")
        rows.append(TableRow(place, [_shown(cell) for cell in cells[:MAX_COLUMNS]]))
    return rows


def _shown(cell: Any) -> str:
    if type(cell.value) not in (int, float):
        return "" if cell.value is None else tidy(str(cell.value))
    if re.fullmatch("0+", cell.number_format or "") and cell.value % 1 == 0:
        return str(int(cell.value)).zfill(len(cell.number_format))  # The part number 007 is often 7 shown as 000.
    text = f"{cell.value:.15g}"
    return text + "0" if re.fullmatch(r"\d+\.\d{3}", text) else text  # A stored 1.125 is known not to be 1125.
