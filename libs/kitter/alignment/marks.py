"""Find the marks that tell near-equal parts apart: threads, sizes, part numbers, letters and sides."""

import re
import unicodedata
from collections import Counter

Marks = tuple[str, ...]
"""Sorted, and spelt one way: `M6x20`, `m6 x 20 mm` and `2 cm, M6` all give `("20", "m6")`."""

_MM_PER_UNIT = {"mm": 1, "cm": 10, "m": 1000, "inch": 25.4, "in": 25.4, '"': 25.4}
_NUMBER = r"(?:\d+/[1-9]\d*|\d*\.\d+|\d+)"
_UNIT = r'(?:\s?(?:mm|cm|inch|in|m)(?![a-wyz\d])|")'
_TIMES = rf"(?:\s?[x*]\s?{_NUMBER}{_UNIT}?)"
_SIZE = re.compile(
    rf"""(?<![^\W_])(?:
        m[ -]?(?P<thread>[1-9]\d?(?:\.\d+)?)(?P<lengths>{_TIMES}*)
        | ø?(?P<sizes>{_NUMBER}(?:{_UNIT}{_TIMES}*|{_TIMES}+))
    )(?![^\W_])""",
    re.VERBOSE,
)
_TOKEN = re.compile(rf"{_NUMBER}(?![^\W_])|[^\W_]+(?:\.\d[^\W_]*)?")
_WORD_WITH_A_SLIP = re.compile(r"(?=.{5})[^\W\d]*\d[^\W\d]+")
_LETTERED_NUMBER = re.compile(r"\b(?:(?P<before>[a-z]{3,4})-)?(?P<number>\d{3,})(?:-(?P<after>[a-z]{3,4})\b)?")
_SIDES = {
    **{side: side for side in ("left", "right", "front", "rear", "upper", "lower", "top", "bottom", "inner", "outer")},
    **{side: side for side in ("input", "output", "inlet", "outlet", "male", "female", "long", "short")},
    "lh": "left",
    "rh": "right",
}


def plain(text: str) -> str:
    """Lower case, without accents and apostrophes, and with one spelling of each sign that a size can hold."""
    text = unicodedata.normalize("NFKD", text).casefold()
    text = re.sub("[\u0300-\u036f]|['\u2019]", "", re.sub("(?<=\\d)(''|\u2032\u2032|\u201d)", '"', text))
    return re.sub(r"(?<=\d),(?=\d)", ".", text).translate({0xD7: "x", 0x2044: "/", 0x2300: "ø"})


def sizes_in(text: str) -> Marks:
    """The threads, and the lengths [mm] that a unit or an `x` shows to be such, in `plain` text."""
    found = []
    for size in _SIZE.finditer(text):
        if size["thread"]:
            found.append(f"m{float(size['thread']):g}")
        found += _lengths(size)
    return tuple(sorted(found))


def split_name(text: str) -> tuple[list[str], Marks]:
    """The words and the marks of a `plain` name. A code is one mark, however it is spaced: `6204-2RS`, `GB 1042`."""
    words, marks = [], list(sizes_in(text))
    for stretch in _SIZE.sub("\n", text).split("\n"):
        code: list[str] = []
        for token in [*_TOKEN.findall(stretch), ""]:
            if token and token not in _SIDES and (len(token) <= 2 or _is_code(token)):
                code.append(token)
                continue
            if any(map(_is_code, code)):
                marks.append(re.sub(r"(?<=\d)\.0+$|^ø", "", "".join(code)))
            else:
                marks += [letter for letter in code if len(letter) == 1]
                words += [word for word in code if len(word) > 1]
            code = []
            if token in _SIDES:
                marks.append(_SIDES[token])
            elif token:
                words.append(token)
    return words, tuple(sorted(marks))


def fine_marks(text: str) -> dict[str, Marks]:
    """What could pass for a misspelling in a `plain` name, until another has something else in the same place.

    That is the order in `4x6`, the digit in `m6washer` and the letters in `abc-123`, each under the rest of it.
    """
    found: dict[str, Marks] = {}
    for size in _SIZE.finditer(text):
        if len(lengths := _lengths(size)) > 1:
            found["x".join(sorted(lengths))] = ("x".join(lengths),)
    for word in filter(_WORD_WITH_A_SLIP.fullmatch, _TOKEN.findall(text)):
        found[re.sub(r"\d", "#", word)] = (word,)
    for code in _LETTERED_NUMBER.finditer(text):
        found |= {f"{end} {code['number']}": (code[end],) for end in ("before", "after") if code[end]}
    return found


def clash(one: Marks, other: Marks) -> bool:
    """Each has a mark that the other lacks. `M6` and `M6x20` may be one thing; `M6x20` and `M6x25` are not."""
    if not one or not other or one == other:
        return False
    return bool(Counter(one) - Counter(other) and Counter(other) - Counter(one))


def differ(one: str, other: str) -> bool:
    """Whether two names cannot mean one thing, however alike they look."""
    ones, others = ({"": split_name(text)[1], **fine_marks(text)} for text in (plain(one), plain(other)))
    return any(clash(marks, others.get(kind, ())) for kind, marks in ones.items())


def _lengths(size: re.Match[str]) -> list[str]:
    """In mm. One without a unit has that of the last."""
    found = []
    lengths = re.findall(rf"({_NUMBER})({_UNIT})?", size["sizes"] or size["lengths"])
    for number, unit in lengths:
        above, _, below = number.partition("/")
        mm_per_unit = _MM_PER_UNIT[(unit or lengths[-1][1]).strip() or "mm"]
        found.append(f"{float(above) / float(below or 1) * mm_per_unit:.10g}")
    return found


def _is_code(token: str) -> bool:
    return any(map(str.isdigit, token)) and not _WORD_WITH_A_SLIP.fullmatch(token)
