"""Finished units in words, and as tables for a spreadsheet."""

import csv
import io
from collections.abc import Iterable, Iterator, Mapping, Sequence

from kitter.files.fact_tables import guarded
from kitter.v1 import recipe_pb2
from kitter.v1.events_pb2 import StepCompleted, UnitFinished
from kitter.v1.units_pb2 import UnitSummary

_KNOWN_BY = {
    recipe_pb2.EVIDENCE_FIXTURE: "seen on the fixture",
    recipe_pb2.EVIDENCE_TRAY: "seen to leave the tray",
    recipe_pb2.EVIDENCE_TOUCH: "confirmed by the operator",
    recipe_pb2.EVIDENCE_VALUE: "measured within its limits",
}
_UNIT_COLUMNS = ("serial", "order", "product", "recipe_version", "rework")
_LINE_COLUMNS = ("line", "step", "part", "count", "lots", "evidence", "operator", "values", "frames", "note")
_SUMMARY_COLUMNS = (*_UNIT_COLUMNS[:4], "state", "reworks", "started_utc", "cycle_s", "waiting_s", "failures")


def known_by(step: StepCompleted) -> str:
    return _KNOWN_BY.get(step.evidence, "not known")


def lots_words(step: StepCompleted, part: str) -> str:
    """Every lot that the part may be from."""
    return " or ".join(each.lot or "unknown" for each in step.lots if each.part == part) or "unknown"


def values_words(step: StepCompleted) -> str:
    return "; ".join(f"{each.quantity} {each.value:g} {each.unit}".strip() for each in step.values)


def record_table(records: Sequence[UnitFinished]) -> bytes:
    """A unit's record and its reworks, with a row for each part that went in or came out."""
    rows = (
        [*(getattr(unit, column) for column in _UNIT_COLUMNS), *(line.get(column, "") for column in _LINE_COLUMNS)]
        for unit in records
        for line in _lines(unit)
    )
    return _table((*_UNIT_COLUMNS, *_LINE_COLUMNS), rows)


def summary_table(units: Iterable[UnitSummary]) -> bytes:
    return _table(_SUMMARY_COLUMNS, map(_summary_row, units))


def _lines(unit: UnitFinished) -> Iterator[Mapping[str, object]]:
    for kind, steps in (("undone", unit.undone), ("done", unit.steps)):
        for step in steps:
            line: dict[str, object] = {"line": kind, "step": step.step, "evidence": known_by(step)}
            line.update(operator=step.operator, values=values_words(step), frames=" ".join(step.frame_sha256))
            parts = [{"part": p.part, "count": p.count, "lots": lots_words(step, p.part)} for p in step.parts]
            yield from ({**line, **part} for part in parts or [{}])
    yield from ({"line": "skipped", "step": step} for step in unit.skipped)
    for mistake in unit.mistakes:
        yield {"line": "mistake", "step": mistake.step, "frames": " ".join(mistake.frame_sha256), "note": mistake.rule}
    yield {
        "line": "scrapped" if unit.scrap_reason else "complete",
        "operator": unit.operator,
        "note": unit.scrap_reason,
    }


def _summary_row(unit: UnitSummary) -> list[object]:
    times: tuple[object, ...] = ("", "", "")
    if unit.HasField("started_at"):
        times = unit.started_at.ToDatetime().isoformat(" "), round(unit.cycle_s, 1), round(unit.waiting_s, 1)
    state = "scrapped" if unit.scrapped else "complete"
    return [unit.serial, unit.order, unit.product, unit.recipe_version, state, unit.reworks, *times, unit.failures]


def _table(columns: Sequence[str], rows: Iterable[Sequence[object]]) -> bytes:
    """Text is quoted, so that a spreadsheet that splits at semicolons finds no formula inside a name either."""
    text = io.StringIO()
    writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerow(columns)
    writer.writerows([guarded(cell) if isinstance(cell, str) else cell for cell in row] for row in rows)
    return text.getvalue().encode("utf-8-sig")  # Without the mark, Excel takes it for a local code page.
