"""Apply one person's edit to a recipe that others may have edited since that person last saw it."""

from collections.abc import Iterator, MutableSequence, Sequence
from typing import TypeVar

from kitter.errors import BadInput
from kitter.recipes.difference import difference
from kitter.recipes.wire import from_message
from kitter.v1.drafts_pb2 import HeadingEdit, PartEdit, StepEdit
from kitter.v1.recipe_pb2 import Part, Recipe, Step

_Edited = TypeVar("_Edited", Recipe, Part, Step)
_Member = TypeVar("_Member", Part, Step)

_ONE_FIELD = {"parts_unknown": "parts", "works_on": "parts", "picture_sha256": "picture"}
"""Fields that make sense only together with another, and so are merged with it."""


def edit_step(recipe: Recipe, edit: StepEdit) -> list[str]:
    """Change `recipe` in place, so that the edit wins. Returns the conflicts: what it has thereby overruled."""
    before, after = (getattr(edit, end) if edit.HasField(end) else None for end in ("before", "after"))
    old, new, conflicts = _replace(recipe.steps, before, after, edit.position)
    if old:
        for step in recipe.steps:
            _substitute(step.after, old.id, [new.id] if new else [each for each in old.after if each != step.id])
    return conflicts


def edit_part(recipe: Recipe, edit: PartEdit) -> list[str]:
    """As `edit_step`."""
    before, after = (getattr(edit, end) if edit.HasField(end) else None for end in ("before", "after"))
    old, new, conflicts = _replace(recipe.parts, before, after)
    if old:
        for step in recipe.steps:
            _rename_part(step, old.id, new.id if new else None)
    return conflicts


def edit_heading(recipe: Recipe, edit: HeadingEdit) -> list[str]:
    """As `edit_step`."""
    before, after, present = (
        Recipe(product=recipe.product, family=each.family, tools=each.tools, materials=each.materials)
        for each in (edit.before, edit.after, recipe)
    )
    merged, clashes = _merged(before, after, present)
    recipe.family, recipe.tools[:], recipe.materials[:] = merged.family, merged.tools, merged.materials
    return _changes(before, present) if clashes else []


def _replace(
    members: MutableSequence[_Member], before: _Member | None, after: _Member | None, position: int = 0
) -> tuple[_Member | None, _Member | None, list[str]]:
    """Returns the member that was there, the one that is there now, and the conflicts."""
    named = before or after
    if named is None:
        raise BadInput("an edit needs what was there, what is to be there, or both")
    noun, ids = type(named).__name__.lower(), [member.id for member in members]
    index, old, new, conflicts = len(ids), None, after, []
    if before and before.id in ids:
        old = members.pop(index := ids.index(before.id))
        del ids[index]
        new, clashes = _merged(before, after, old) if after else (None, old != before)
        conflicts = _changes(before, old) if clashes else []
    elif before and after:
        conflicts = [f"{noun} {before.id!r} has been removed or renamed"]
    if new:
        new.id = new.id.strip()
        if new.id in ids:
            raise BadInput(f"there is a {noun} with the id {new.id!r} already")
        members.insert(position - 1 if position else index, new)
    return old, new, conflicts


def _merged(before: _Edited, after: _Edited, present: _Edited) -> tuple[_Edited, bool]:
    """`present` with the fields that the edit changes; and whether any of those had been changed otherwise."""
    merged, clashes = type(present)(), False
    for was, wanted, now in zip(*(_fields(each) for each in (before, after, present)), strict=True):
        clashes |= wanted != was and now not in (was, wanted)
        merged.MergeFrom(now if wanted == was else wanted)
    return merged, clashes


def _fields(message: _Edited) -> Iterator[_Edited]:
    """Each field as a message of its own, so that all kinds of field compare and merge alike."""
    given = {field.name: value for field, value in message.ListFields()}
    for name in (field.name for field in message.DESCRIPTOR.fields if field.name not in _ONE_FIELD):
        yield type(message)(**{each: value for each, value in given.items() if _ONE_FIELD.get(each, each) == name})


def _changes(before: _Edited, present: _Edited) -> list[str]:
    def alone(edited: Recipe | Part | Step) -> Recipe:
        if isinstance(edited, Recipe):
            return edited
        return Recipe(product="?", steps=[edited]) if isinstance(edited, Step) else Recipe(product="?", parts=[edited])

    changes = difference(from_message(alone(before)), from_message(alone(present)))
    return [change.message for change in changes] or ["it has been imported again"]


def _rename_part(step: Step, old: str, new: str | None) -> None:
    for names in (step.works_on, step.hides, *(sentence.names for sentence in step.sentences)):
        _substitute(names, old, [new] if new else [])
    for count in [each for each in step.parts if each.part == old]:
        if new:
            count.part = new
        else:
            step.parts.remove(count)
    for sentence in step.sentences:
        for doubt in [each for each in sentence.doubts if each.name == old]:
            if new:
                doubt.name = new
            else:
                sentence.doubts.remove(doubt)


def _substitute(names: MutableSequence[str], old: str, new: Sequence[str]) -> None:
    if old in names:
        names[:] = list(dict.fromkeys(each for name in names for each in (new if name == old else [name])))
