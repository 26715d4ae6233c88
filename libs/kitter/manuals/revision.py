"""Merge a revised import into a recipe that an engineer has corrected since the last import."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from kitter.manuals.pairing import edited_ids, renamed
from kitter.recipes.model import Recipe

_Fields = dict[str, Any]
_SETS = {"after", "tools", "materials", "standards", "precautions", "variants"}
_PROVENANCE = {"sources", "sentences"}


@dataclass(frozen=True)
class Merged:
    recipe: Recipe
    conflicts: list[str]
    """Where the documents and the engineer changed the same thing. The engineer's version holds."""


def merge(imported: Recipe, edited: Recipe, revised: Recipe) -> Merged:
    """Apply to `edited` what changed from `imported` to `revised`, which use the same ids."""
    parts, steps = edited_ids(imported, edited)
    own_ids = {*edited.parts, *(step.id for step in edited.steps)} - {*parts.values(), *steps.values()}
    # A step of the engineer's may have the id of a new one. A part of that id is the same part.
    reserved = own_ids - edited.parts.keys()
    base, theirs = (_fields(renamed(each, parts, steps, reserved)) for each in (imported, revised))
    ours = _fields(edited)
    conflicts: list[str] = []
    was, own, new = (_without(each, {"parts", "steps"}) for each in (base, ours, theirs))
    merged = _merge_fields("", was, own, new, conflicts)
    for key in ("parts", "steps"):
        merged[key] = _merge_members(key[:-1], base[key], ours[key], theirs[key], conflicts)

    known_steps = base["steps"] | theirs["steps"] | ours["steps"]
    for step_id, step in merged["steps"].items():
        step["after"] = list(dict.fromkeys(_remaining(step["after"], merged["steps"], known_steps, {step_id})))
        for part in [part for part in step["parts"] or () if part not in merged["parts"]]:
            if part in ours["parts"]:
                conflicts.append(f"part {part!r} is gone from the documents, and kept since step {step_id!r} has it")
                merged["parts"][part] = ours["parts"][part]
            elif part in theirs["parts"] and part not in (ours["steps"].get(step_id, {}).get("parts") or ()):
                conflicts.append(f"step {step_id!r} now names the part {part!r}, which you deleted; it is left out")
                del step["parts"][part]
    return Merged(Recipe.model_validate(merged | {"steps": list(merged["steps"].values())}), conflicts)


def _fields(recipe: Recipe) -> _Fields:
    fields = recipe.model_dump(mode="json")
    return fields | {"steps": {step["id"]: step for step in fields["steps"]}}


def _without(fields: _Fields, keys: set[str]) -> _Fields:
    return {key: value for key, value in fields.items() if key not in keys}


def _merge_members(kind: str, base: _Fields, ours: _Fields, theirs: _Fields, conflicts: list[str]) -> _Fields:
    merged = {}
    for name in _order(list(base), list(ours), list(theirs)):
        subject = f"{kind} {name!r}"
        if name in ours and name in theirs:
            merged[name] = _merge_fields(f"{subject}: ", base.get(name, {}), ours[name], theirs[name], conflicts)
        elif name not in base:
            merged[name] = ours.get(name) or theirs[name]
        elif _without(ours.get(name) or theirs[name], {*_PROVENANCE, "after"}) == _without(
            base[name], {*_PROVENANCE, "after"}
        ):
            continue
        elif name in ours:
            conflicts.append(f"{subject} is gone from the documents, and kept since you changed it")
            merged[name] = ours[name]
        else:
            conflicts.append(f"{subject} changed in the documents, and stays deleted")
    return merged


def _order(base: Sequence[str], ours: Sequence[str], theirs: Sequence[str]) -> list[str]:
    """The documents' order, unless the engineer has reordered. The rest go after what they followed."""
    kept = set(base) & set(ours)
    is_reordered = [name for name in base if name in kept] != [name for name in ours if name in kept]
    order, others = (list(ours), theirs) if is_reordered else (list(theirs), ours)
    for index, name in enumerate(others):
        if name not in order:
            order.insert(order.index(others[index - 1]) + 1 if index else 0, name)
    return order


def _merge_fields(subject: str, base: _Fields, ours: _Fields, theirs: _Fields, conflicts: list[str]) -> _Fields:
    """A key that is missing has the value None."""
    merged = {}
    for key in {**ours, **theirs}:
        was, own, new = (each.get(key) for each in (base, ours, theirs))
        if own in (was, new) or (key in _PROVENANCE and new != was):
            merged[key] = new
        elif new == was:
            merged[key] = own
        elif isinstance(own, dict) and isinstance(new, dict):
            counts = _merge_fields(f"{subject}the count of ", was or {}, own, new, conflicts)
            merged[key] = {part: count for part, count in counts.items() if count is not None}
        elif key in _SETS and isinstance(own, list) and isinstance(new, list):
            added = [each for each in new if each not in (was or ()) and each not in own]
            merged[key] = [each for each in own if each in new or each not in (was or ())] + added
        else:
            conflicts.append(f"{subject}{key} is now {_shown(new)} in the documents; yours is kept: {_shown(own)}")
            merged[key] = own
    return merged


def _shown(value: object) -> str:
    return "not given" if value is None else repr(value)


def _remaining(after: Sequence[str], kept: _Fields, known: Mapping[str, _Fields], seen: set[str]) -> Iterator[str]:
    """A step that is gone hands on its own predecessors."""
    for step_id in after:
        if step_id in kept or step_id not in known:
            yield step_id
        elif step_id not in seen:
            seen.add(step_id)
            yield from _remaining(known[step_id]["after"], kept, known, seen)
