"""Judge whether the words of a sentence mean a listed thing: `the wheel hub` and `Servo wheel hub`."""

import re
from collections.abc import Collection, Iterable
from functools import lru_cache
from itertools import permutations
from typing import NamedTuple

from kitter.manuals import lexicon
from kitter.manuals.phrases import Phrase
from kitter.manuals.vocabulary import Entry, Reading
from kitter.manuals.words import THREAD, is_size, threads_of

_SYNONYM = 0.9
_NOUN_UNSAID = 0.8
_ALIKE = 0.6
_FOREIGN_WORD = 0.35
"""How much a word that the name lacks counts against it. Another part's noun counts 1: `battery mount`."""
_MOST_FOREIGN_WORDS = 2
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
    if not _is_of_kind(phrase, entry) or contradicts(phrase.words, entry.words):
        return NO_FIT
    return max((_fit(phrase, reading, entry) for reading in entry.readings), default=NO_FIT)


def contradicts(words: tuple[str, ...], its_words: set[str]) -> bool:
    """Another size, side or head is another part, however alike the names look."""
    is_other_side = any(its_words.isdisjoint(own) and not its_words.isdisjoint(other) for own, other in _sides(words))
    return is_other_side or _sizes_clash(words, its_words)


@lru_cache(maxsize=65536)
def kinship(word: str, other: str) -> float:
    if word == other:
        return 1.0
    if _stem(word) == _stem(other) or any(word in group and other in group for group in lexicon.SAME):
        return _SYNONYM
    return _ALIKE if any(word in group and other in group for group in lexicon.ALIKE) else 0.0


def _stem(word: str) -> str:
    """A `geared finger` is the `Gear finger`. A `bearing` and a `housing` are nouns of their own."""
    return word if word in lexicon.PART_NOUNS else re.sub(r"(?<=[a-z]{4})(ed|ing)$", "", word)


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
        if _says_what_model_is(phrase, reading):
            return Fit(_SYNONYM, 1)
        if phrase.head in lexicon.PART_NOUNS or foreign or not _is_distinctive(phrase, modifiers):
            return NO_FIT
        # "The Raspberry Pi" is the board rather than its camera.
        agreement = _NOUN_UNSAID if any(map(lexicon.is_noun, reading.words)) else _SYNONYM
    elif head in lexicon.FEATURES and not shared and len(reading.words) > 1:
        return NO_FIT  # "The end" is not the hot end.
    elif shared:
        agreement = max(agreement, (1 + agreement) / 2 - 0.05)
    nouns = 0 if head in lexicon.HARDWARE else sum(word in lexicon.PART_NOUNS for word in foreign)
    against = nouns + _FOREIGN_WORD * min(len(foreign) - nouns, _MOST_FOREIGN_WORDS)
    named = [word for word in reading.words if _is_telling(word)]
    covered = sum(bool(_support(word, phrase.words)) for word in named) / max(len(named), 1)
    return Fit(agreement * (1 + shared) / (1 + shared + against), covered, len(foreign))


def _says_what_model_is(phrase: Phrase, reading: Reading) -> bool:
    """The `Arduino Uno board`, where the list has only `Arduino Uno`."""
    is_model = bool(reading.words) and not any(map(lexicon.is_noun, reading.words))
    return is_model and phrase.head in lexicon.DEVICES and set(reading.words) == set(phrase.words) - {phrase.head}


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
    """`M3` and `12mm` are both true of an `M3x12`, and `608` of a `608ZZ`."""
    short, long = sorted((word.removesuffix("mm"), other.removesuffix("mm")), key=len)
    if long in (short, *(short + seal for seal in ("z", "zz", "rs", "2rs"))):
        return True
    return long.startswith(f"{short}x") or short in long.split("x")


@lru_cache(maxsize=4096)
def _form(size: str) -> str:
    """Sizes of one form measure the same thing."""
    if THREAD.fullmatch(size):
        return "thread"
    form = re.sub(r"[\d./]+", "0", size)
    return "length" if re.fullmatch(r"0(mm|cm|m|in)|0(x0)+", form) else form


def _sizes_clash(words: Iterable[str], its_words: Collection[str]) -> bool:
    its_sizes = [word for word in its_words if is_size(word)]
    its_measures = [measure for size in its_sizes for measure in _measures(size)]
    for measure in (measure for size in filter(is_size, words) for measure in _measures(size)):
        if _form(measure) == "thread" and len(threads_of(its_sizes)) > 2:
            return True  # An assortment is not one of its screws.
        if _form(measure) in map(_form, its_measures) and not _support(measure, its_measures):
            return True
    return False


def _measures(size: str) -> list[str]:
    """An `M3x12` is an `M3` of `12mm`, however a list words it."""
    thread = THREAD.fullmatch(size)
    return [thread[1], f"{thread[2]}mm"] if thread and thread[2] else [size]


@lru_cache(maxsize=4096)
def _sides(words: tuple[str, ...]) -> list[tuple[frozenset[str], frozenset[str]]]:
    """Each side that `words` take, with one that it rules out."""
    both_ways = (sides for choices in lexicon.EXCLUSIVE for sides in permutations(choices, 2))
    return [(own, other) for own, other in both_ways if not own.isdisjoint(words) and other.isdisjoint(words)]
