"""Put a draft recipe together from manuals and bills."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from kitter.errors import BadInput
from kitter.manuals.bill import read_bill
from kitter.manuals.blocks import Note, Picture, Place
from kitter.manuals.counts import share_out
from kitter.manuals.extracted import add_extracted
from kitter.manuals.formats.choice import read_blocks
from kitter.manuals.inventory import Inventory, inventory_of
from kitter.manuals.linking import link
from kitter.manuals.lookup import Lookup
from kitter.manuals.mentions import Told
from kitter.manuals.outline import Outline, outline_of
from kitter.manuals.steps import step_ids, step_of
from kitter.manuals.unlisted import Listing, add_unlisted
from kitter.manuals.vocabulary import Entry, known_words
from kitter.recipes.model import MAX_PARTS, MAX_STEPS, Part, Recipe

if TYPE_CHECKING:
    from kitter.extraction.extractor import Extractor

_OPTIONAL = re.compile(r"(?i)\boption(al\b| [\da-z]\b)")


@dataclass(frozen=True)
class Draft:
    recipe: Recipe
    pictures: dict[str, Picture]
    """By step id."""
    notes: list[Note]
    has_own_ids: bool
    """Whether the document names its steps, as a step sheet does."""


def draft_of(
    manuals: Sequence[Path],
    bills: Sequence[Path] = (),
    *,
    product: str,
    variant: str | None = None,
    extractor: "Extractor | None" = None,
) -> Draft:
    """Several manuals are the chapters of one, in their order."""
    outline = _read_manuals(manuals)
    inventory = inventory_of(read_bill(bills, variant) if bills else None, outline.lines, variant)
    if not outline.steps and not inventory.parts:
        raise BadInput(
            f"{manuals[0]}: holds no steps and no parts; a manual needs numbered steps or instructions such as 'Fit "
            "the cover', and a step sheet a header with the columns step and after"
        )
    known = known_words(inventory.entries)
    told = [Told.of(step, known) for step in outline.steps]
    if extractor:
        add_extracted([each for step in told for each in step.statements], extractor, known)
    lookup = Lookup(inventory.entries, [mention.phrase for step in told for mention in step.mentions])
    add_unlisted(lookup, told, Listing.BILL if bills else Listing.IN_MANUAL if inventory.parts else Listing.NONE)
    notes = [*inventory.notes, *outline.notes, *link(told, lookup), *_optional_steps(told)]
    taken = share_out(told, notes)
    parts = _parts(inventory, list(lookup.positions), told, taken, notes)
    if len(parts) > MAX_PARTS:
        raise BadInput(f"{manuals[0]}: names more than the limit of {MAX_PARTS} different parts")

    ids = step_ids(told)
    steps = [step_of(step, ids[index], ids[index - 1 : index], taken[index]) for index, step in enumerate(told)]
    named = {name for step in steps for name in (*step.tools, *step.materials)}
    spare = [entry for entry in inventory.entries if entry.id not in named]
    recipe = Recipe(
        product=product,
        parts=parts,
        tools=tuple(entry.id for entry in spare if entry.kind == "tool"),
        materials=tuple(entry.id for entry in spare if entry.kind == "material"),
        steps=tuple(steps),
    )
    if not steps:
        notes.append(
            Note("no_steps", "no steps were found; the draft has the parts only", Place([*manuals, *bills][0], "1"))
        )
    pictures = {name: step.pictures[0] for name, step in zip(ids, outline.steps, strict=True) if step.pictures}
    notes += _left_over(recipe, inventory)
    return Draft(recipe, pictures, _once_each(notes), has_own_ids=any(step.id for step in outline.steps))


def _read_manuals(paths: Sequence[Path]) -> Outline:
    whole = Outline()
    for path in dict.fromkeys(paths):
        outline = outline_of(read_blocks(path))
        if repeated := {step.id for step in outline.steps if step.id} & {step.id for step in whole.steps}:
            raise BadInput(f"{path}: the step {min(repeated)!r} is in an earlier file too")
        whole = Outline(whole.steps + outline.steps, whole.lines + outline.lines, whole.notes + outline.notes)
        if len(whole.steps) > MAX_STEPS:
            raise BadInput(f"{path}: more than the limit of {MAX_STEPS} steps")
    return whole


def _parts(
    inventory: Inventory,
    entries: Sequence[Entry],
    told: Sequence[Told],
    taken: Sequence[dict[Entry, int]],
    notes: list[Note],
) -> dict[str, Part]:
    """A part that no list counts has as many as the steps take."""
    parts = dict(inventory.parts)
    statements = (statement for step in reversed(told) for statement in reversed(step.statements))
    first_place = {mention.entry: each.place for each in statements for mention in each.mentions}
    for entry in sorted(entries, key=lambda entry: next((i for i, own in enumerate(taken) if entry in own), 0)):
        count, place = sum(own.get(entry, 0) for own in taken), entry.place or first_place.get(entry)
        if entry.kind != "part":
            continue
        if entry.quantity and entry.looks_like == "tool" and not count:
            parts[entry.id] = parts[entry.id].model_copy(update={"supply": "operator"})
        elif not entry.quantity and place and (count or entry.is_listed):
            parts[entry.id] = Part(name=entry.name, quantity=count or 1, sources=(place.source,))
            if entry.is_listed:
                message = f"{entry.name!r} is listed without a count; the draft has {count or 1}"
                notes.append(Note("no_count", message, place))
            elif inventory.parts:
                notes.append(Note("not_in_bill", f"the bill lacks {entry.name!r}; it is added as a part", place))
    return parts


def _optional_steps(told: Sequence[Told]) -> Iterator[Note]:
    for step in told:
        openings = [*step.source.titles, *(each.text[:40] for each in step.statements)]
        if step.statements and (title := next(filter(_OPTIONAL.search, openings), None)):
            message = f"{title!r} is a choice; delete the steps that this product does not have"
            yield Note("optional", message, step.statements[0].place)


def _left_over(recipe: Recipe, inventory: Inventory) -> Iterator[Note]:
    left = recipe.parts_left() if any(step.parts is not None for step in recipe.steps) else {}
    for entry in inventory.entries:
        if entry.id in left and entry.place and entry.looks_like != "tool":
            yield Note("unplaced_part", f"no step takes {left[entry.id]} of {entry.name!r}", entry.place)


def _once_each(notes: Sequence[Note]) -> list[Note]:
    """A name that recurs is noted where it first stands."""
    first: dict[object, Note] = {}
    for note in notes:
        first.setdefault(note.message if note.kind in ("unplaced_name", "optional") else note, note)
    return list(first.values())
