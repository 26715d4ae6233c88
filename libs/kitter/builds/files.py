"""Read a log of builds, and the kits that say which parts each product has."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Literal, NamedTuple, cast, get_args

from pydantic import TypeAdapter

from kitter.errors import BadInput, unknown_name
from kitter.files import tables
from kitter.files.numbers import number_in

Outcome = Literal["correct", "mistake", "correction", ""]
Kits = dict[str, list[str]]
"""Each product's kinds of part."""
Spellings = dict[str, str]
"""Parts are known by their `plain` names. A reader that is given this notes how each was first written."""

_REMOVALS = {"remove", "detach", "uninstall", "disassemble", "undo"}


class Row(NamedTuple):
    """One thing that a person did."""

    step: str
    """As the log writes it. Where the log names no step, its parts."""
    parts: tuple[str, ...] = ()
    removal: bool = False
    start_s: float | None = None
    end_s: float | None = None
    outcome: Outcome = ""


class Build(NamedTuple):
    name: str
    """As the log writes it."""
    product: str
    operator: str
    rows: tuple[Row, ...]
    """In the order of time."""


class Recorded(NamedTuple):
    """What a model has learned from."""

    builds: list[Build]
    kits: Kits
    spellings: Spellings


RECORDED = TypeAdapter(Recorded)


def plain(text: str) -> str:
    """Names that differ only in letter case or spacing are one name."""
    return " ".join(text.casefold().split())


def read_builds(path: Path, needed: str = "parts", spellings: Spellings | None = None) -> list[Build]:
    """The builds in the order of their first rows. `needed` is the column that the caller cannot do without."""
    rows_by_build: dict[str, list[tables.Row]] = {}
    for row in tables.read_table(path, ("build", "product", needed)):
        rows_by_build.setdefault(plain(row.required("build")), []).append(row)
        _note(spellings, row["parts"].split(";"))
    if not rows_by_build:
        raise BadInput(f"{path}: has no rows under its header")
    if not any(row[needed].strip("; ") for rows in rows_by_build.values() for row in rows):
        raise BadInput(f"{path}: the column {needed!r} is empty in every row")
    return [_build(rows) for rows in rows_by_build.values()]


def read_kits(path: Path, builds: Sequence[Build] = (), spellings: Spellings | None = None) -> Kits:
    """It must have the product of each of `builds`."""
    kits: dict[str, dict[str, None]] = {}
    for row in tables.read_table(path, ("product", "part")):
        kits.setdefault(plain(row.required("product")), {})[plain(row.required("part"))] = None
        _note(spellings, [row["part"]])
    if lacking := [build.product for build in builds if build.product not in kits]:
        raise BadInput(f"{path}: has no kit for the {unknown_name('product', lacking[0], kits)}")
    return {product: list(parts) for product, parts in kits.items()}


def kits_with(kits: Kits, builds: Iterable[Build]) -> Kits:
    """`kits`, and the parts that `builds` used beyond them."""
    used: dict[str, set[str]] = {product: set() for product in kits}
    for build in builds:
        used.setdefault(build.product, set()).update(part for row in build.rows for part in row.parts)
    return {product: list(dict.fromkeys([*kits.get(product, ()), *sorted(parts)])) for product, parts in used.items()}


def _note(spellings: Spellings | None, parts: Iterable[str]) -> None:
    if spellings is not None:
        for part in filter(str.strip, parts):
            spellings.setdefault(plain(part), part.strip())


def _build(lines: list[tables.Row]) -> Build:
    first = lines[0]
    product, timed = plain(first.required("product")), any(line["start"] for line in lines)
    for line in lines:
        if plain(line.required("product")) != product:
            raise BadInput(f"{line.place}: the build {line['build']!r} began as the product {product!r}")
    rows = sorted((_row(line, timed=timed) for line in lines), key=lambda row: row.start_s or 0)
    return Build(first["build"], product, plain(first["operator"]), tuple(rows))


def _row(line: tables.Row, *, timed: bool) -> Row:
    parts = tuple(dict.fromkeys(plain(part) for part in line["parts"].split(";") if part.strip()))
    return Row(
        step=" ".join(line["step"].split()) or ", ".join(parts),
        parts=parts,
        removal=plain(line["action"]) in _REMOVALS,
        start_s=number_in(line, "start", "a number of seconds") if timed else None,
        end_s=number_in(line, "end", "a number of seconds") if line["end"] else None,
        outcome=_outcome(line),
    )


def _outcome(line: tables.Row) -> Outcome:
    if (word := plain(line["outcome"])) not in get_args(Outcome):
        raise BadInput(
            f"{line.place}: 'outcome' must be correct, mistake, correction or empty, not {line['outcome']!r}"
        )
    return cast(Outcome, word)
