"""The parts, tools and materials that a manual may name, each with the ways to read its name."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from kitter.manuals import lexicon
from kitter.manuals.bill_lines import BillLine, Kind
from kitter.manuals.blocks import Place
from kitter.manuals.phrases import Known
from kitter.manuals.words import is_size, tokens_of, words_of

_QUALIFIER = re.compile(r"(?i)[(\[,;:]| [-\u2013] | (?:for|with|w/|of|from|in|on) | or (?:similar|equiv)")
_CHOICE = re.compile(r"(?i),? (?:or|and|/) |, ")
_NO_NOUNS = lexicon.FILLERS | lexicon.STOPS | lexicon.COLOURS | {"set", "kit", "pack", "assortment", "model"}
_SECOND_CHOICE = 0.8
_LONGEST_ALIAS_WORDS = 3


@dataclass(frozen=True)
class Reading:
    """One way to call a thing."""

    words: tuple[str, ...]
    heads: dict[str, float]
    """The words that may say what it is, each with how likely it does."""


@dataclass(eq=False)
class Entry:
    id: str
    """A part's id, or the name of a tool or a material."""
    name: str
    kind: Kind
    quantity: int | None = None
    """None if no list counts it."""
    is_listed: bool = True
    variants: tuple[str, ...] = ()
    readings: list[Reading] = field(default_factory=list)
    words: set[str] = field(default_factory=set)
    """All that its names and its description say."""
    codes: set[str] = field(default_factory=set)
    place: Place | None = None
    """Where a list has it."""
    looks_like: Kind | None = None
    """Bills count jigs and glue among their parts."""

    def learn(self, line: BillLine) -> None:
        """Also answer to what `line` calls it."""
        self.place = self.place or line.place
        self._learn_name(line.name, line.titles[-1] if line.titles else "")
        self.words.update(words_of(line.description))
        is_alias = len(words_of(line.description)) <= _LONGEST_ALIAS_WORDS and not _QUALIFIER.search(line.description)
        is_code = not any(reading.heads for reading in self.readings)
        if line.description and (is_alias or is_code):
            for reading in readings_of(line.description):
                nouns = reading.heads.keys() & lexicon.PART_NOUNS
                self.readings.append(Reading(reading.words, dict.fromkeys(sorted(nouns), _SECOND_CHOICE)))
        self.codes.update(code.casefold() for code in (line.number, line.label) if code)

    def _learn_name(self, name: str, title: str) -> None:
        readings = list(readings_of(name))
        if not any(lexicon.is_noun(head) for reading in readings for head in reading.heads):
            # Under the title "Screws", a line need only say "M3 x 8".
            heads = [
                token.word for token in tokens_of(title)[:3] if token.is_plural and token.word in lexicon.PART_NOUNS
            ]
            heads = [*heads, *filter(None, [lexicon.implied_noun(words_of(name))])][:1]
            readings = [Reading(each.words, each.heads | dict.fromkeys(heads, 1.0)) for each in readings]
            self.words.update([*words_of(title), *heads] if heads else ())
        self.readings += readings
        self.words.update(words_of(name))
        kinds = (lexicon.equipment_of(_naming_words(each.words)) for each in readings)
        self.looks_like = self.looks_like or next(kinds, None)


def known_words(entries: Iterable[Entry]) -> Known:
    readings = [reading for entry in entries for reading in entry.readings]
    heads = {head for reading in readings for head in reading.heads}
    return Known(frozenset(heads), frozenset(pair for reading in readings for pair in pairwise(reading.words)))


def readings_of(name: str) -> Iterator[Reading]:
    """Of a name in several lines, the one with a noun and a size says what it is; the others, what it is for."""
    lines = [line for line in name.split("\n") if words_of(line)]
    sized = (line for line in lines if any(map(is_size, words_of(line))) and any(map(lexicon.is_noun, words_of(line))))
    line = next(sized, lines[0] if lines else "")
    choices = _CHOICE.split(re.sub(r"\(.*?\)", "", line))
    if not re.search("(?i) (or|and|/) ", line) or not all(any(map(lexicon.is_noun, words_of(c))) for c in choices):
        choices = [line]
    for choice in choices:
        if not any(map(lexicon.is_noun, words_of(choice.partition("(")[0]))):
            choice = re.sub(r"\(([^()]*)\)(?= \w)", r"\1", choice)  # The noun comes after it: "TRRS (4 poles) cable".
        first = next((words for text in _QUALIFIER.split(choice) if _naming_words(words := words_of(text))), ())
        yield Reading(first if _heads(first) else words_of(choice), _heads(first))


def _naming_words(words: Sequence[str]) -> list[str]:
    return [word for word in words if len(word) > 1 and not is_size(word) and word not in _NO_NOUNS]


def _heads(words: Sequence[str]) -> dict[str, float]:
    """The last word, or the last known noun: `Worm flexure`, but also `Encoder Broadcom` and `Camera module`."""
    named = _naming_words([word for before, word in pairwise(["", *words]) if not (before.isdigit() and word == "pin")])
    named = named or _naming_words(words)
    named = [word for word in named if word not in lexicon.POSITIONS] or named
    nouns = named[:-1] if named[-1:] == ["module"] else [each for each in named if lexicon.is_noun(each)]
    heads = dict.fromkeys(nouns[-1:], _SECOND_CHOICE)
    return heads | dict.fromkeys(named[-1:], 1.0)
