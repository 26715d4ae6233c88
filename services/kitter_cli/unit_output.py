"""A unit's progress and its as-built record, as JSON and in words."""

from collections.abc import Sequence
from typing import Any

from kitter.builds.rules import kind_name
from kitter.knowledge.as_built import known_by
from kitter.progress.phrases import describe_mistake, describe_withheld, explain_hunch
from kitter.v1.events_pb2 import StepCompleted, UnitFinished
from kitter.v1.state_pb2 import Progress, StepStatus


def progress_words(progress: Progress) -> str:
    if not progress.serial:
        return "No unit is under way"
    title = f"{progress.serial}: {progress.product}" + f", order {progress.order}" * bool(progress.order)
    lines = [title + f", rework {progress.rework}" * bool(progress.rework) + ", paused" * progress.paused]
    for entry in progress.steps:
        lines.append(f"  {StepStatus.Name(entry.status).removeprefix('STEP_STATUS_').lower():8} {entry.step.id}")
    lines += [*map(describe_mistake, progress.mistakes), *map(describe_withheld, progress.withheld)]
    if progress.HasField("hunch"):
        lines.append(f"Worth a look: {explain_hunch(progress.hunch)}")
    if progress.HasField("proposed"):
        lines.append(f"Proposed as complete: {', '.join(progress.proposed.ids) or 'nothing'}")
    return "\n".join(lines + ["The unit can be finished."] * progress.may_finish)


def unit_document(unit: UnitFinished, reworks: Sequence[UnitFinished] = ()) -> dict[str, Any]:
    named = ("serial", "order", "operator", "product", "recipe_version", "scrap_reason", "rework")
    return {
        **{name: getattr(unit, name) for name in named},
        "steps": [_step_document(step) for step in unit.steps],
        "skipped": list(unit.skipped),
        "undone": [_step_document(step) for step in unit.undone],
        "mistakes": [{"kind": kind_name(each.kind), "step": each.step, "rule": each.rule} for each in unit.mistakes],
        "reworks": [unit_document(rework) for rework in reworks],
    }


def unit_words(record: dict[str, Any]) -> str:
    title = f"{record['serial']}: {record['product']} version {record['recipe_version']}"
    title += f", order {record['order']}" if record["order"] else ""
    title += f", rework {record['rework']}" if record["rework"] else ""
    title += f", scrapped: {record['scrap_reason']}" if record["scrap_reason"] else ""
    lines = [title, *(f"undone: {step['step']}" for step in record["undone"]), *map(_step_words, record["steps"])]
    lines += [f"skipped: {step}" for step in record["skipped"]]
    lines += [f"{each['kind'].replace('_', ' ')}: {each['rule']}" for each in record["mistakes"]]
    return "\n".join(["\n  ".join(lines), *map(unit_words, record["reworks"])])


def _step_document(step: StepCompleted) -> dict[str, Any]:
    return {
        "step": step.step,
        "evidence": known_by(step),
        "operator": step.operator,
        "parts": [
            {"part": p.part, "count": p.count, "lots": [e.lot or None for e in step.lots if e.part == p.part] or [None]}
            for p in step.parts
        ],
        "values": [{"quantity": v.quantity, "value": v.value, "unit": v.unit, "tool": v.tool} for v in step.values],
        "frame_sha256": list(step.frame_sha256),
    }


def _step_words(step: dict[str, Any]) -> str:
    parts = (
        f"{each['count']} of {each['part']} (lot {' or '.join(lot or 'unknown' for lot in each['lots'])})"
        for each in step["parts"]
    )
    values = ", ".join(f"{each['value']:g} {each['unit']}".strip() for each in step["values"])
    return f"{step['step']}: {', '.join(parts) or 'no parts'}; {step['evidence']}" + f" ({values})" * bool(values)
