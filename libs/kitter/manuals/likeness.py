"""Judge whether the words of a sentence mean a listed thing: `the wheel hub` and `Servo wheel hub`."""

import re
from collections.abc import Collection, Iterable
from functools import lru_cache
from typing import NamedTuple

from kitter.manuals import lexicon
from kitter.manuals.phrases import Phrase
from kitter.manuals.vocabulary import Entry, Reading
from kitter.manuals.words import is_size

_SYNONYM = 0.9
_ALIKE = 0.6
_FOREIGN_WORD = 0.35
"""How much a word that the name lacks counts against it. Another part's noun counts 1: `battery mount`."""
_MOST_FOREIGN_WORDS = 2
_THREAD = re.compile(r"m(\d+(?:\.\d+)?)(?:x(.+))?")
_MEASURE = re.compile(r"[\d./]+(?:mm|cm|m|in|v|a|w|awg|mah|kv)?")


class Fit(NamedTuple):
    said: float
    """How much of what the sentence says is true of the thing, from 0 to 1."""
    covered: float
    """How much of the thing's name the sentence says."""
    foreign: int = 0
    """How many of the sentence's words the name has nothing like."""

    @property
    def is_exact(self) -> bool:
        return self.said == self.covered == 1

    @property
    def confidence(self) -> float:
        return round(self.said * (0.85 + 0.15 * self.covered), 2)


NO_FIT = Fit(0, 0)


def fit_of(phrase: Phrase, entry: Entry) -> Fit:
    if not _is_of_kind(phrase, entry) or _sizes_clash(phrase.words, entry.words):
        return NO_FIT
    if any(entry.words.isdisjoint(own) and not entry.words.isdisjoint(other) for own, other in _sides(phrase.words)):
        return NO_FIT
    return max((_fit(phrase, reading, entry) for reading in entry.readings), default=NO_FIT)


@lru_cache(maxsize=65536)
def kinship(word: str, other: str) -> float:
    if word == other:
        return 1.0
    if any(word in group and other in group for group in lexicon.SAME):
        return _SYNONYM
    return _ALIKE if any(word in group and other in group for group in lexicon.ALIKE) else 0.0


def _is_of_kind(phrase: Phrase, entry: Entry) -> bool:
    """A `hex driver` is no motor driver, `hot glue` no glue gun, and a `woodruff key` no hex key."""
    if kind := phrase.kind or phrase.looks_like:
        return kind in (entry.kind, entry.looks_like)
    is_named = len(phrase.words) > 1 and entry.words.issuperset(phrase.words)
    return entry.kind == "part" or phrase.head not in lexicon.PART_NOUNS or is_named


def _fit(phrase: Phrase, reading: Reading, entry: Entry) -> Fit:
    # In "button top", the last word may be the noun.
    heads = {phrase.head, *lexicon.POSITIONS.intersection(phrase.words[1:][-1:])}
    pairs = [(kinship(own, its) * weight, own, its) for own in heads for its, weight in reading.heads.items()]
    agreement, head, its_head = max(pairs, default=(0.0, "", ""))
    modifiers = [word for word in phrase.words if not (agreement and word == head) and _is_telling(word)]
    others = entry.words - {its_head} if agreement else entry.words
    support = {word: _support(word, others) for word in modifiers}
    shared = sum(support.values())
    foreign = [word for word in modifiers if not support[word]]
    if not agreement:
        if phrase.head in lexicon.PART_NOUNS or foreign or not _is_distinctive(phrase, modifiers):
            return NO_FIT
        agreement = _SYNONYM
    elif head in lexicon.FEATURES and not shared and len(reading.words) > 1:
        return NO_FIT  # "The end" is not the hot end.
    elif shared:
        agreement = max(agreement, (1 + agreement) / 2 - 0.05)
    nouns = sum(word in lexicon.PART_NOUNS for word in foreign)
    against = nouns + _FOREIGN_WORD * min(len(foreign) - nouns, _MOST_FOREIGN_WORDS)
    named = [word for word in reading.words if _is_telling(word)]
    covered = sum(bool(_support(word, phrase.words)) for word in named) / max(len(named), 1)
    return Fit(agreement * (1 + shared) / (1 + shared + against), covered, len(foreign))


def _is_telling(word: str) -> bool:
    return word not in lexicon.FILLERS and word not in lexicon.STOPS


def _is_distinctive(phrase: Phrase, words: Collection[str]) -> bool:
    """Without its noun, a thing is known by a model, a thread, a brand, or two words of its name."""
    own = [word for word in words if word not in lexicon.FEATURES | lexicon.POSITIONS and not _MEASURE.fullmatch(word)]
    is_model = any(is_size(word) and not re.fullmatch(r"m[\d.]+", word) for word in own)
    return len(own) > 1 or is_model or (bool(own) and phrase.is_capitalised)


def _support(word: str, words: Collection[str]) -> float:
    if word in words:
        return 1.0
    if is_size(word):
        return float(any(_sizes_agree(word, other) for other in words))
    return max((kinship(word, other) for other in words), default=0.0)


def _sizes_agree(word: str, other: str) -> bool:
    """`M3` and `12mm` are both true of an `M3x12`."""
    short, long = sorted((word.removesuffix("mm"), other.removesuffix("mm")), key=len)
    return short == long or ("x" in long and (long.startswith(f"{short}x") or short in long.split("x")))


@lru_cache(maxsize=4096)
def _form(size: str) -> str:
    """Sizes of one form measure the same thing."""
    if _THREAD.fullmatch(size):
        return "thread"
    form = re.sub(r"[\d./]+", "0", size)
    return "length" if re.fullmatch(r"0(mm|cm|m|in)|0(x0)+", form) else form


def _sizes_clash(words: Iterable[str], its_words: Collection[str]) -> bool:
    its_sizes = [word for word in its_words if is_size(word)]
    threads = [found for size in its_sizes if (found := _THREAD.fullmatch(size))]
    for size in filter(is_size, words):
        form = _form(size)
        if form == "thread" and len({thread[1] for thread in threads}) > 2:
            return True  # An assortment is not one of its screws.
        is_given = form in map(_form, its_sizes) or (form == "length" and any(thread[2] for thread in threads))
        if is_given and not _support(size, its_sizes):
            return True
    return False


@lru_cache(maxsize=4096)
def _sides(words: tuple[str, ...]) -> list[tuple[frozenset[str], frozenset[str]]]:
    """Each side that `words` take, with its opposite: a top plate is no bottom plate."""
    both_ways = (sides for one, other in lexicon.OPPOSITES for sides in ((one, other), (other, one)))
    return [(own, other) for own, other in both_ways if not own.isdisjoint(words) and other.isdisjoint(words)]
