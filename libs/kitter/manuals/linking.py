"""Decide which part, tool or material each mention means."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from kitter.manuals import lexicon
from kitter.manuals.blocks import Note
from kitter.manuals.lookup import Fits, Lookup
from kitter.manuals.mentions import Mention, Statement, Told
from kitter.manuals.phrases import Phrase
from kitter.manuals.vocabulary import Entry
from kitter.manuals.words import is_size, threads_of, words_of

_REMEMBERED_STEPS = 10
_MOST_RIVALS_SHOWN = 4

# What a confidence is multiplied by.
_FROM_CONTEXT = 0.8
_GUESSED = 0.5
_UNLISTED = 0.75


def link(steps: Sequence[Told], lookup: Lookup) -> list[Note]:
    """Set each mention's entry and confidence, and note those that have none."""
    notes: list[Note] = []
    for index, step in enumerate(steps):
        notes += _link_step(step, steps[max(index - _REMEMBERED_STEPS, 0) : index], lookup)
    return notes


def _link_step(step: Told, before: Sequence[Told], lookup: Lookup) -> Iterator[Note]:
    candidates: dict[Mention, Fits] = {}
    for statement in step.statements:
        own = {each: fits for mention in statement.mentions for each, fits in _candidates(mention, lookup)}
        statement.mentions = list(own)
        candidates |= own
    here = [entry for fits in candidates.values() if len(fits) == 1 for entry in fits]
    for statement in step.statements:
        for mention in statement.mentions:
            phrase, fits = mention.phrase, candidates[mention]
            # An aside may speak of anything, so the steps before are no clue to it.
            mention.entry, certainty = _choose(phrase, list(fits), here, step, before if statement.is_order else ())
            if mention.entry:
                confidence = fits[mention.entry].confidence * certainty * _sureness(mention, statement)
                mention.confidence = round(confidence, 2)
                here.append(mention.entry)
            elif not statement.is_order or phrase.is_feature:
                continue
            elif fits:
                names = " or ".join(repr(entry.name) for entry in list(fits)[:_MOST_RIVALS_SHOWN])
                yield Note("ambiguous", f"{phrase.text!r} may be {names}", statement.place)
            elif statement.is_item or (
                statement.role == "text" and phrase.head in lexicon.PART_NOUNS - lexicon.NO_PARTS
            ):
                yield Note("unplaced_name", f"{phrase.text!r} is no part that is listed", statement.place)


def _candidates(mention: Mention, lookup: Lookup) -> Iterator[tuple[Mention, Fits]]:
    """A plural is a part that the list has several of, or a pair: `the side panels` are the left and the right."""
    fits = lookup.candidates(mention.phrase)
    if not mention.phrase.is_plural or len(fits) < 2:
        yield mention, fits
    elif _is_pair(list(fits)):
        half = replace(mention.phrase, count=(mention.phrase.count or 0) // 2 or None)
        yield from ((replace(mention, phrase=half), {entry: fit}) for entry, fit in fits.items())
    else:
        yield mention, {entry: fit for entry, fit in fits.items() if entry.quantity != 1} or fits


def _is_pair(entries: Sequence[Entry]) -> bool:
    differing = set(words_of(entries[0].name)) ^ set(words_of(entries[1].name))
    return len(entries) == 2 and differing in ({"left", "right"}, {"front", "rear"}, {"front", "back"})


def _sureness(mention: Mention, statement: Statement) -> float:
    """That the phrase names a thing of its own at all."""
    assert mention.entry
    is_evident = mention.entry.is_listed or statement.is_item or any(map(is_size, mention.phrase.words))
    return mention.extracted or (1.0 if is_evident or mention.entry.kind != "part" else _UNLISTED)


def _choose(
    phrase: Phrase, rivals: list[Entry], here: Sequence[Entry], step: Told, before: Sequence[Told]
) -> tuple[Entry | None, float]:
    """Among things that fit alike, the first clue decides: this step, its thread, the count, earlier steps, heading."""
    if len(rivals) < 2:
        return next(iter(rivals), None), 1.0
    is_vague = len(rivals) > 2 and len(phrase.words) == 1
    earlier = [mention.entry for each in before[-1 if is_vague else 0 :] for mention in each.mentions if mention.entry]
    shared = set.intersection(*(entry.words for entry in rivals))
    heading = set(words_of(" ".join(step.source.titles))) - lexicon.PART_NOUNS - lexicon.STOPS - shared
    threads = threads_of(word for mention in step.mentions for word in mention.phrase.words)
    clues = [
        [entry for entry in here if entry in rivals][-1:],
        [entry for entry in rivals if threads_of(entry.words) & threads],
        [entry for entry in rivals if (phrase.count or 0) > 1 and entry.quantity == phrase.count],
        [entry for entry in earlier if entry in rivals and phrase.is_definite][-1:],
        [entry for entry in rivals if entry.words & heading],
    ]
    if chosen := next((clue[0] for clue in clues if len(clue) == 1), None):
        return chosen, _FROM_CONTEXT
    is_one_in_each_build = all(entry.variants for entry in rivals) and len({each.variants for each in rivals}) > 1
    is_one_listed = sum(entry.is_listed for entry in rivals) == 1
    return (rivals[0], _GUESSED) if is_one_in_each_build or is_one_listed else (None, 0.0)
