"""Convert a recipe to and from its protobuf message."""

from collections.abc import Iterable, Mapping

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from kitter.errors import BadInput
from kitter.recipes.model import Doubt, Recipe
from kitter.v1 import recipe_pb2 as pb

_SUPPLY = {"robot": pb.SUPPLY_ROBOT, "operator": pb.SUPPLY_OPERATOR}
_EVIDENCE = {
    None: pb.EVIDENCE_UNSPECIFIED,
    "fixture": pb.EVIDENCE_FIXTURE,
    "tray": pb.EVIDENCE_TRAY,
    "touch": pb.EVIDENCE_TOUCH,
    "value": pb.EVIDENCE_VALUE,
}
_SUPPLY_NAMES = {value: name for name, value in _SUPPLY.items()}
_EVIDENCE_NAMES = {value: name for name, value in _EVIDENCE.items()}


def part_counts(counts: Mapping[str, int]) -> list[pb.PartCount]:
    return [pb.PartCount(part=part, count=count) for part, count in counts.items()]


def counts_of(parts: Iterable[pb.PartCount]) -> dict[str, int]:
    return {each.part: each.count for each in parts}


def pictures_of(message: pb.Recipe) -> dict[str, str]:
    """The stored picture for each step's link. A recipe's file has only the links."""
    return {step.picture: step.picture_sha256 for step in message.steps if step.picture and step.picture_sha256}


def to_message(recipe: Recipe, pictures: Mapping[str, str] | None = None) -> pb.Recipe:
    parts = [
        pb.Part(id=name, supply=_SUPPLY[part.supply], **part.model_dump(exclude={"supply"}))
        for name, part in recipe.parts.items()
    ]
    steps = [
        pb.Step(
            parts=part_counts(step.parts or {}),
            parts_unknown=step.parts is None,
            evidence=_EVIDENCE[step.evidence],
            works_on=step.works_on,
            picture_sha256=(pictures or {}).get(step.picture or "", ""),
            limits=[pb.Limit(quantity=quantity, **limit.model_dump()) for quantity, limit in step.limits.items()],
            **step.model_dump(exclude={"parts", "evidence", "limits"}),
        )
        for step in recipe.steps
    ]
    return pb.Recipe(parts=parts, steps=steps, **recipe.model_dump(exclude={"format", "parts", "steps"}))


def from_message(message: pb.Recipe) -> Recipe:
    for lines in ([part.id for part in message.parts], *([each.part for each in step.parts] for step in message.steps)):
        if len(set(lines)) < len(lines):
            raise BadInput(f"the part {max(lines, key=lines.count)!r} is listed twice in one place")
    for quantities in ([limit.quantity for limit in step.limits] for step in message.steps):
        if len(set(quantities)) < len(quantities):
            raise BadInput(f"a step limits {max(quantities, key=quantities.count)!r} twice")
    parts = {
        part.id: {
            "name": part.name,
            "quantity": part.quantity,
            "supply": _SUPPLY_NAMES.get(part.supply, "unspecified"),
            "size_mm": tuple(part.size_mm) or None,
            "mass_g": part.mass_g if part.HasField("mass_g") else None,
            "fragile": part.fragile,
            "number": part.number or None,
            "amount": part.amount or None,
            "shape": part.shape or None,
            "grip": part.grip or None,
            "variants": tuple(part.variants),
            "sources": tuple(part.sources),
        }
        for part in message.parts
    }
    steps = [
        {
            "id": step.id,
            "text": step.text,
            "after": tuple(step.after),
            "optional": step.optional,
            "parts": None if step.parts_unknown else counts_of(step.parts),
            "tools": tuple(step.tools),
            "operation": step.operation or None,
            "evidence": _EVIDENCE_NAMES.get(step.evidence, "unknown"),
            "limits": {limit.quantity: _limit(limit) for limit in step.limits},
            "hides": tuple(step.hides),
            "precautions": tuple(step.precautions),
            "works_on": tuple(step.works_on),
            "materials": tuple(step.materials),
            "standards": tuple(step.standards),
            "seconds": step.seconds if step.HasField("seconds") else None,
            "picture": step.picture or None,
            "sentences": [_sentence(sentence) for sentence in step.sentences],
        }
        for step in message.steps
    ]
    bench = {"tools": tuple(message.tools), "materials": tuple(message.materials)}
    try:
        return Recipe.model_validate(
            {"product": message.product, "family": message.family or None, "parts": parts, "steps": steps, **bench}
        )
    except ValidationError as error:
        faults = (_describe(fault, message) for fault in error.errors())
        raise BadInput(f"not a valid recipe: {'; '.join(faults)}") from error


def _describe(fault: ErrorDetails, message: pb.Recipe) -> str:
    keys = [str(key) for key in fault["loc"] if key != "[key]"]
    if keys[1:] and keys[0] == "steps":
        keys[:2] = [f"step {message.steps[int(keys[1])].id!r}"]
    elif keys[1:] and keys[0] == "parts":
        keys[:2] = [f"part {keys[1]!r}"]
    cause = "must not be empty" if fault["type"] == "string_too_short" else fault["msg"]
    return ": ".join([*keys, cause.removeprefix("Value error, ").removeprefix("Input ")])


def _limit(limit: pb.Limit) -> dict[str, object]:
    return {field.name: value for field, value in limit.ListFields() if field.name != "quantity"}


def _sentence(sentence: pb.Sentence) -> dict[str, object]:
    doubts = [{field: getattr(doubt, field) for field in Doubt.model_fields} for doubt in sentence.doubts]
    return {"text": sentence.text, "source": sentence.source, "names": tuple(sentence.names), "doubts": doubts}
