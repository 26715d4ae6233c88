"""Make entries for the parts, tools and materials that the steps name and no list has."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from enum import IntEnum

from kitter.manuals import lexicon
from kitter.manuals.bill_lines import Kind
from kitter.manuals.blocks import one_line, slug, unused_id
from kitter.manuals.lookup import Lookup
from kitter.manuals.mentions import Statement, Told
from kitter.manuals.phrases import Phrase
from kitter.manuals.vocabulary import Entry, Reading
from kitter.manuals.words import words_of


class Listing(IntEnum):
    """The more complete the list of parts, the more evidence a part outside it needs."""

    NONE = 0
    IN_MANUAL = 1
    BILL = 2


def add_unlisted(lookup: Lookup, steps: Sequence[Told], listing: Listing) -> None:
    """The longest wording goes first, so that `the mount` is the `motor mount` and not a part of its own."""
    mentions = [(each, mention) for step in steps for each in step.statements for mention in each.mentions]
    steps_naming = Counter(words for step in steps for words in {mention.phrase.words for mention in step.mentions})
    taken = {entry.id for entry in lookup.positions}
    heads: dict[tuple[str, ...], str] = {}
    for statement, mention in sorted(mentions, key=lambda each: -len(each[1].phrase.words)):
        phrase = mention.phrase
        kind = phrase.kind or _kind_of(phrase, statement, listing, is_recurring=steps_naming[phrase.words] > 1)
        if kind and phrase.words not in heads and not lookup.candidates(phrase):
            name = one_line(_in_singular(phrase) if kind == "part" else phrase.text) or "part"
            entry = Entry(unused_id(slug(name) or "part", taken) if kind == "part" else name, name, kind)
            heads[phrase.words] = phrase.head or _last_word(phrase)
            entry.is_listed, entry.words = False, set(phrase.words)
            entry.readings = [Reading(phrase.words, {heads[phrase.words]: 1.0})]
            lookup.add(entry)
            taken.add(entry.id)
    for _, mention in mentions:
        mention.phrase = replace(mention.phrase, head=mention.phrase.head or heads.get(mention.phrase.words, ""))


def _kind_of(phrase: Phrase, statement: Statement, listing: Listing, *, is_recurring: bool) -> Kind | None:
    """None for what is not worth listing."""
    if phrase.is_feature:
        return None
    if phrase.looks_like:
        is_used = statement.is_order or (phrase.is_means and not statement.is_precaution)
        return phrase.looks_like if is_used and phrase.words != ("tool",) else None
    return "part" if statement.is_order and _is_part(phrase, statement, listing, is_recurring=is_recurring) else None


def _is_part(phrase: Phrase, statement: Statement, listing: Listing, *, is_recurring: bool) -> bool:
    if statement.is_item:
        return bool(phrase.head or phrase.count) or not statement.place.is_page  # A slide has labels too.
    noun = phrase.head or _last_word(phrase)
    if noun in lexicon.NO_PARTS:
        return False
    if not phrase.head:
        is_noun = noun.isalpha() and not noun.endswith(("ed", "ness", "tion"))
        is_named = bool(phrase.count) or (phrase.is_definite and listing is Listing.NONE)
        return is_noun and is_named and phrase.is_installed and not phrase.is_means
    is_put = phrase.is_installed and (not phrase.is_means or noun in lexicon.FASTENERS or bool(phrase.count))
    if noun in lexicon.FASTENERS and len(phrase.words) == 1:
        return is_put and (bool(phrase.count) or listing is Listing.NONE)
    is_target = not lexicon.INSTALLING.isdisjoint(statement.actions) and len(phrase.words) > 1
    return is_put or listing is Listing.NONE or (is_target and (is_recurring or listing is Listing.IN_MANUAL))


def _last_word(phrase: Phrase) -> str:
    return next((word for word in reversed(phrase.words) if word.isalpha()), phrase.words[-1])


def _in_singular(phrase: Phrase) -> str:
    *before, last = phrase.text.split()
    noun = "".join(words_of(last))
    is_noun = bool(noun) and phrase.head.endswith(noun) and last.isalpha() and last[1:].islower()
    return " ".join([*before, last[0] + noun[1:] if is_noun else last])
