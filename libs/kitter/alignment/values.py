"""Compare two values as a person would: the same, misspelt, one part of the other, alike, or different."""

import re
from collections.abc import Sequence
from enum import IntEnum
from functools import lru_cache
from typing import NamedTuple

from rapidfuzz import fuzz
from rapidfuzz.distance import OSA

from kitter.alignment.marks import Marks, clash, plain, sizes_in, split_name

_ALIKE_RATIO = 70
_STEM_LETTERS = 4
# Words for parts that are a slip away from each other. A valve seat is no misspelt valve seal.
_LOOKALIKES = frozenset(
    re.findall(
        r"\w+",
        """ball bell belt bolt boot felt cable table cam can cap cup gap tap fan pan pin fin clamp lamp clip chip hose
        nose house seal seat sheet pad lid rod rim ring wing spring string plate plane nut net plug lug slug rail
        nail tail rack jack track block clock lock motor rotor socket sprocket bracket gasket basket bushing housing
        tube cube wire tire""",
    )
)


class Likeness(IntEnum):
    SAME = 0
    MISSPELT = 1
    PARTIAL = 2
    ALIKE = 3
    DIFFERENT = 4


class Value(NamedTuple):
    letters: str
    """All its letters and digits, in order."""
    words: tuple[str, ...]
    """Sorted and singular. A name's marks are not among them."""
    marks: Marks

    @classmethod
    def of(cls, text: str, *, is_name: bool) -> "Value":
        text = plain(text)
        tokens = re.findall(r"[^\W_]+", text)
        words, marks = split_name(text) if is_name else (tokens, sizes_in(text))
        return cls("".join(tokens), tuple(sorted(re.sub(r"(?<=\w\w[^s])s$", "", word) for word in words)), marks)

    def search_keys(self) -> set[str]:
        """Values that are worth comparing share one of these, so that not every pair has to be."""
        keys = {self.letters, " ".join((*self.words, *self.marks)), *self.marks}
        for word in self.words:
            forms = {word, word[:_STEM_LETTERS], word[-_STEM_LETTERS:]}
            keys |= forms | {f"{form} {self.marks}" for form in forms if self.marks}
        if _STEM_LETTERS <= len(self.letters) <= 30:
            keys.update(self.letters[:cut] + self.letters[cut + 1 :] for cut in range(len(self.letters)))
        return keys


@lru_cache(maxsize=200_000)
def likeness(one: Value, other: Value) -> Likeness:
    if clash(one.marks, other.marks):
        return Likeness.DIFFERENT
    same_marks = one.marks == other.marks
    if one.letters == other.letters or (same_marks and one.words == other.words):
        return Likeness.SAME
    fewer, more = sorted((one.words, other.words), key=len)
    if len(swapped := {*fewer} ^ {*more}) == 2 and len(fewer) == len(more) and swapped <= _LOOKALIKES:
        return Likeness.DIFFERENT
    slips = OSA.distance(one.letters, other.letters)
    contained = _all_found(fewer, more)
    if same_marks and ((slips == 1 and len(one.letters) > 2) or (contained and len(fewer) == len(more))):
        return Likeness.MISSPELT
    if contained and (fewer or (one.marks and other.marks)):
        return Likeness.PARTIAL
    ratio = max(fuzz.ratio(one.letters, other.letters), fuzz.ratio(" ".join(fewer), " ".join(more)))
    return Likeness.ALIKE if ratio >= _ALIKE_RATIO else Likeness.DIFFERENT


def _all_found(fewer: Sequence[str], more: Sequence[str]) -> bool:
    """Each of `fewer` has a word of its own in `more`."""
    unused = [word for word in more if word not in fewer]
    for word in (word for word in fewer if word not in more):
        partner = next((other for other in unused if _is_slip(word, other)), None)
        if partner is None:
            return False
        unused.remove(partner)
    return True


def _is_slip(word: str, other: str) -> bool:
    longest = max(len(word), len(other))
    allowed = 2 if longest >= 7 and not word.isdigit() else 1 if longest >= 3 else 0
    return OSA.distance(word, other) <= allowed
