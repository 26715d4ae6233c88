"""Join a bill with the lists of parts, tools and materials that its manual has."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from kitter.manuals import lexicon
from kitter.manuals.bill import Bill, bill_of
from kitter.manuals.bill_lines import BillLine
from kitter.manuals.blocks import Note, one_line, slug, unused_id
from kitter.manuals.likeness import fit_of
from kitter.manuals.phrases import phrase_of_name
from kitter.manuals.vocabulary import Entry, known_words
from kitter.manuals.words import is_size, words_of
from kitter.recipes.model import Part

_SAME_THING = 0.7
_LONGEST_UNCOUNTED_WORDS = 5


@dataclass
class Inventory:
    parts: dict[str, Part] = field(default_factory=dict)
    """Those that a list counts."""
    entries: list[Entry] = field(default_factory=list)
    notes: list[Note] = field(default_factory=list)


def inventory_of(bill: Bill | None, listed: Sequence[BillLine], variant: str | None) -> Inventory:
    """With a bill, the manual's own list gives other names for its parts. Without, that list is the bill."""
    inventory = Inventory()
    if bill:
        _add_bill(inventory, bill)
    known = list(inventory.entries)
    others = [line for line in listed if not line.is_alternative and not _learn(known, line)] if bill else listed
    own = bill_of(others, None if bill else variant)
    if bill:
        lacking = (Note("not_in_bill", f"the bill lacks {own.parts[i].name!r}", e.place) for i, e in own.lines.items())
        inventory.notes += lacking
    _add_bill(inventory, own)
    return inventory


def _add_bill(inventory: Inventory, bill: Bill) -> None:
    inventory.notes += bill.notes
    for wanted_id, part in bill.parts.items():
        line = bill.lines[wanted_id]
        entry = Entry(unused_id(wanted_id, inventory.parts), part.name, "part", part.quantity, variants=part.variants)
        entry.learn(line)
        inventory.entries.append(entry)
        is_equipment = entry.looks_like == "material"
        inventory.parts[entry.id] = part.model_copy(update={"supply": "operator"}) if is_equipment else part
    for line in bill.equipment:
        name, words = one_line(line.name), words_of(line.name)
        if not words or _learn(inventory.entries, line, is_whole=True):
            continue
        entry = Entry(name, name, line.kind)
        entry.learn(line)
        entry.kind = lexicon.equipment_of(words) or entry.looks_like or line.kind
        if entry.kind == "part":
            entry.id = unused_id(slug(name) or "part", {each.id for each in inventory.entries})
        if entry.kind != "part" or _is_name(entry):
            inventory.entries.append(entry)
        else:
            inventory.notes.append(Note("unplaced_text", f"not read as a part: {name!r}", line.place))


def _is_name(entry: Entry) -> bool:
    """Without a count, an item of a list may be a remark. A name is short, or opens with a noun or a model."""
    words, opening = words_of(entry.name), entry.readings[0].words
    if len(words) <= _LONGEST_UNCOUNTED_WORDS:
        return not lexicon.STOPS.issuperset(words)
    return any(lexicon.is_noun(word) or is_size(word) for word in opening) and lexicon.STOPS.isdisjoint(opening)


def _learn(entries: Sequence[Entry], line: BillLine, *, is_whole: bool = False) -> bool:
    """Give `line`'s name to the one entry that it stands for. With `is_whole`, it must say all of that one's name."""
    codes = {code.casefold() for code in (line.number, line.label) if code and not (code.isdigit() and len(code) < 3)}
    same = [entry for entry in entries if codes & entry.codes]
    if not same and (phrase := phrase_of_name(re.split(r"\(| for ", line.name)[0], known_words(entries))):
        fits = {entry: fit_of(phrase, entry) for entry in entries if line.kind in (entry.kind, entry.looks_like)}
        fits = {entry: fit for entry, fit in fits.items() if fit.covered == 1 or (line.kind == "part" and not is_whole)}
        best = max(fits.values(), default=None)
        same = [entry for entry, fit in fits.items() if fit == best and fit.said >= _SAME_THING]
    if len(same) == 1:
        same[0].learn(line)
    return bool(same)
