"""Find the entries that a phrase may mean: by part number, by its words, and by alignment."""

import re
from collections import defaultdict
from collections.abc import Sequence

from kitter.alignment import align_names
from kitter.manuals import lexicon
from kitter.manuals.likeness import Fit, contradicts, fit_of
from kitter.manuals.phrases import Phrase
from kitter.manuals.vocabulary import Entry
from kitter.manuals.words import is_size

_LEAST_FIT = 0.55
_LEAST_FIT_OF_WHOLE_NAME = 0.45
_LEAST_FIT_OF_UNLISTED = 0.85
_TIE = 0.06
_NO_PART_NUMBER = re.compile(r"[1-9]\d{0,2}|m\d\d?")
"""In a sentence, these are counts and threads, unless they stand in brackets."""

Fits = dict[Entry, Fit]


class Lookup:
    """`phrases` are all of the manual's, since what it says in one place tells what it means in another."""

    def __init__(self, entries: Sequence[Entry], phrases: Sequence[Phrase]) -> None:
        self.positions: dict[Entry, int] = {}
        self._by_word: dict[str, list[Entry]] = defaultdict(list)
        self._by_code: dict[str, list[Entry]] = defaultdict(list)
        self._fits: dict[object, Fits] = defaultdict(dict)
        self._aligned: dict[str, Fits] = defaultdict(dict)
        for entry in entries:
            self.add(entry)
        exact = {each: [entry for entry, fit in self._fitting(each).items() if fit.is_exact] for each in phrases}
        self._said_in_full = {entry for phrase, own in exact.items() for entry in own if len(phrase.words) > 1}
        # Alignment sees through slips of spelling and of word order.
        by_name = {entry.name: entry for entry in reversed(entries)}
        for match in align_names(sorted({phrase.text for phrase in phrases if not exact[phrase]}), by_name):
            self._aligned[match.left][by_name[match.right]] = Fit(match.probability, 1)

    def add(self, entry: Entry) -> None:
        self.positions[entry] = len(self.positions)
        for word in entry.words:
            self._by_word[word].append(entry)
        for code in entry.codes:
            self._by_code[code].append(entry)

    def candidates(self, phrase: Phrase) -> Fits:
        """Those that fit best and alike, the listed ones first."""
        fits = self._fitting(phrase)
        if numbered := self._numbered(phrase, fits):
            return {numbered: Fit(1, 1)}
        aligned = self._aligned[phrase.text].items()
        good = {entry: fit for entry, fit in aligned if not contradicts(phrase.words, entry.words)} | {
            entry: fit
            for entry, fit in fits.items()
            if _is_enough(entry, fit) and not self._is_other(phrase, entry, fit)
        }
        best = max((fit.said for fit in good.values()), default=0)
        tied = [entry for entry, fit in good.items() if fit.said >= best - _TIE]
        tied = [entry for entry in tied if good[entry].covered == 1] or tied
        tied = [entry for entry in tied if entry.words.issuperset(phrase.words)] or tied
        tied.sort(key=lambda entry: (not entry.is_listed, -good[entry].said, self.positions[entry]))
        return {entry: good[entry] for entry in tied}

    def _fitting(self, phrase: Phrase) -> Fits:
        kin = {word for group in lexicon.ALIKE if not group.isdisjoint(phrase.words) for word in group}
        fits = self._fits[phrase.words, phrase.head, phrase.kind, phrase.is_capitalised]
        for word in {*phrase.words, *kin}:
            for entry in self._by_word.get(word, ()):
                if entry not in fits:
                    fits[entry] = fit_of(phrase, entry)
        return {entry: fit for entry, fit in fits.items() if fit.said}

    def _numbered(self, phrase: Phrase, fits: Fits) -> Entry | None:
        """A small number in brackets may as well be a count, so there the noun must fit too."""
        callout = phrase.callout.casefold()
        for code in (callout, phrase.text.casefold(), *phrase.words):
            is_number = is_size(code) and not _NO_PART_NUMBER.fullmatch(code)
            for entry in self._by_code.get(code, ()):
                if is_number or (code == callout and (not phrase.head or entry in fits)):
                    return entry
        return None

    def _is_other(self, phrase: Phrase, entry: Entry, fit: Fit) -> bool:
        """A manual that says `flat washer` elsewhere means something else by `spring washer`."""
        words = {*phrase.words} - lexicon.POSITIONS
        shares_only_noun = len(words) > 1 and len(words & entry.words) < 2
        return entry in self._said_in_full and shares_only_noun and fit.covered < 1 and bool(fit.foreign)


def _is_enough(entry: Entry, fit: Fit) -> bool:
    if not entry.is_listed:
        return fit.said >= _LEAST_FIT_OF_UNLISTED and not fit.foreign
    return fit.said >= (_LEAST_FIT_OF_WHOLE_NAME if fit.covered == 1 else _LEAST_FIT)
