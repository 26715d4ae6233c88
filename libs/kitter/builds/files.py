"""Read a log of builds, and the kits that say which parts each product has."""

from dataclasses import dataclass, field
from pathlib import Path

from kitter.errors import BadInput
from kitter.files.numbers import number_in
from kitter.files.tables import Row, read_table


@dataclass
class Build:
    product: str
    operator: str
    rows: list[list[str]] = field(default_factory=list)
    """The parts of each row, in the order of time."""


def _name(text: str) -> str:
    """Names that differ only in letter case or spacing are one name."""
    return " ".join(text.casefold().split())


def read_builds(path: Path) -> list[Build]:
    """The builds in the order of their first rows."""
    rows_by_build: dict[str, list[Row]] = {}
    for row in read_table(path, ("build", "product", "parts")):
        rows_by_build.setdefault(_name(row.required("build")), []).append(row)
    if not rows_by_build:
        raise BadInput(f"{path}: has no rows under its header")
    builds = []
    for rows in rows_by_build.values():
        build = Build(_name(rows[0].required("product")), _name(rows[0]["operator"]))
        for row in sorted(rows, key=_start_s) if any(row["start"] for row in rows) else rows:
            if _name(row.required("product")) != build.product:
                raise BadInput(f"{row.place}: the build {row['build']!r} began as the product {build.product!r}")
            build.rows.append([_name(part) for part in row["parts"].split(";") if part.strip()])
        builds.append(build)
    return builds


def read_kits(path: Path) -> dict[str, list[str]]:
    """Each product's kinds of part."""
    kits: dict[str, dict[str, None]] = {}
    for row in read_table(path, ("product", "part")):
        kits.setdefault(_name(row.required("product")), {})[_name(row.required("part"))] = None
    return {product: list(parts) for product, parts in kits.items()}


def _start_s(row: Row) -> float:
    return number_in(row, "start", "a number of seconds")
