"""Read a number from a table, with a decimal point or a decimal comma."""

import math

from kitter.errors import BadInput
from kitter.files.tables import Row


def number_in(row: Row, column: str, what: str = "a number") -> float:
    text = row.required(column).replace("\N{MINUS SIGN}", "-")
    grouping = "," if text.rfind(".") > text.rfind(",") else "."
    try:
        number = float(text.replace(grouping, "").replace(",", "."))
    except ValueError:
        number = math.nan
    if not math.isfinite(number):
        raise BadInput(f"{row.place}: {column!r} must be {what}, not {row[column]!r}")
    return number
