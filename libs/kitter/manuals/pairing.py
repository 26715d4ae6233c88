"""Recognise the parts and steps of one recipe in another, where their ids differ."""

from collections.abc import Callable, Hashable, Iterable, Mapping
from typing import TypeVar

from rapidfuzz import fuzz, process

from kitter.alignment import differ
from kitter.manuals.blocks import unused_id
from kitter.manuals.passages import STEP_LABEL
from kitter.recipes.model import Recipe, Step

_LEAST_LIKENESS = 60
_Thing = TypeVar("_Thing")


def edited_ids(imported: Recipe, edited: Recipe) -> tuple[dict[str, str], dict[str, str]]:
    """The ids that an engineer gave parts and steps. What was renamed still has its sources, or its words."""
    parts = _paired(imported.parts, edited.parts, [None, lambda part: part.name, lambda part: part.sources])
    steps = _paired(_by_id(imported), _by_id(edited), [None, _sentences, lambda step: step.text])
    return parts, steps


def with_ids_of_earlier(revised: Recipe, earlier: Recipe, *, has_own_ids: bool) -> Recipe:
    """`revised`, with each part and step that `earlier` has too under the id that it has there."""
    parts = _paired(
        revised.parts,
        earlier.parts,
        [lambda part: (part.name, part.number, part.variants), None, lambda part: part.number],
    )
    parts = {new: old for new, old in parts.items() if not differ(revised.parts[new].name, earlier.parts[old].name)}
    steps = {step.id: step.id for step in revised.steps} if has_own_ids else _alike_steps(revised, earlier)
    return renamed(revised, parts, steps, reserved=[*earlier.parts, *_by_id(earlier)])


def renamed(recipe: Recipe, parts: Mapping[str, str], steps: Mapping[str, str], reserved: Iterable[str] = ()) -> Recipe:
    """What has no new id keeps its own, unless that is `reserved` or given to another."""
    reserved = set(reserved)
    part_ids, step_ids = _completed(parts, recipe.parts, reserved), _completed(steps, _by_id(recipe), reserved)
    fields = recipe.model_dump()
    fields["parts"] = {part_ids[name]: part for name, part in fields["parts"].items()}
    for step in fields["steps"]:
        step["id"], step["after"] = step_ids[step["id"]], [step_ids.get(each, each) for each in step["after"]]
        own = {name: part_ids.get(name, name) for name in step["parts"] or ()}
        step["parts"] = step["parts"] and {own[name]: count for name, count in step["parts"].items()}
        for sentence in step["sentences"]:
            sentence["names"] = [own.get(name, name) for name in sentence["names"]]
            for doubt in sentence["doubts"]:
                doubt["name"] = own.get(doubt["name"], doubt["name"])
    return Recipe.model_validate(fields)


def _sentences(step: Step) -> Hashable:
    return tuple((sentence.text, sentence.source) for sentence in step.sentences)


def _by_id(recipe: Recipe) -> dict[str, Step]:
    return {step.id: step for step in recipe.steps}


def _completed(given: Mapping[str, str], ids: Iterable[str], reserved: set[str]) -> dict[str, str]:
    complete, taken = dict(given), {*reserved, *given.values()}
    for name in ids:
        if name not in complete:
            complete[name] = unused_id(name, taken)
            taken.add(complete[name])
    return complete


def _paired(
    new: Mapping[str, _Thing], old: Mapping[str, _Thing], keys: Iterable[Callable[[_Thing], Hashable] | None]
) -> dict[str, str]:
    """By the first of `keys` that two things share. None stands for the id."""
    pairs: dict[str, str] = {}
    for key in keys:
        paired = set(pairs.values())
        free = {key(thing) if key else name: name for name, thing in reversed(list(old.items())) if name not in paired}
        for name, thing in new.items():
            if name not in pairs and (mark := key(thing) if key else name) and mark in free:
                pairs[name] = free.pop(mark)
    return pairs


def _alike_steps(revised: Recipe, earlier: Recipe) -> dict[str, str]:
    """The most alike first. Of steps that read the same, those at the nearest positions."""
    new, old = ([STEP_LABEL.sub("", step.text, 1).casefold() for step in each.steps] for each in (revised, earlier))
    likeness = process.cdist(new, old, scorer=fuzz.ratio)
    candidates = []
    for row, step in enumerate(revised.steps):
        for column, before in enumerate(earlier.steps):
            goes_on = new[row].startswith(old[column][:-1]) or old[column].startswith(new[row][:-1])
            if likeness[row, column] >= _LEAST_LIKENESS or (goes_on and step.id == before.id):
                candidates.append((-likeness[row, column], abs(row - column), step.id, before.id))
    pairs: dict[str, str] = {}
    for _, _, step_id, earlier_id in sorted(candidates):
        if step_id not in pairs and earlier_id not in pairs.values():
            pairs[step_id] = earlier_id
    return pairs
