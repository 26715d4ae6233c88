"""Read a quantity as people write it: `4`, `4x`, `8 pcs`, `two`, `0.4 m`, `as needed`."""

import re
import unicodedata
from dataclasses import dataclass
from decimal import Decimal

from kitter.manuals.lexicon import PART_NOUNS

MAX_COUNT = 1_000_000
_NUMBERS = "one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen"
NUMBER_WORDS = {word: number for number, word in enumerate(_NUMBERS.split(), 1)}

_COUNTED = r"x|pcs?|pces?|pieces?|ea|each|off|nos?|units?|items?|parts?|st|stk|stück|sets?|kits?|packs?|pkgs?|bags?|"
_COUNTED += r"box(?:es)?|rolls?|spools?|sheets?|tubes?|bottles?|个|件|"
_COUNTED += f"(?:{'|'.join(sorted(PART_NOUNS - {'foot'}))})(?:e?s)?"
_MEASURED = r"[mck]?m|met(?:er|re)s?|ft|feet|foot|in|inch(?:es)?|\"|[mk]?g|grams?|oz|lbs?|m?l|lit(?:er|re)s?|m2|drops?"
_QUANTITY = re.compile(
    r"(?:qty\W*|x ?|[~\u2248] ?|approx\w*\.? |ca\. ?|about )?"
    r"(?P<number>\d[\d.,]*(?:e[-+]?\d{1,2})?|\.\d+|[a-z]+(?= |$)) ?"
    rf"(?:{_COUNTED}|(?P<pairs>pairs?)|(?P<unit>{_MEASURED}))?\.?\**(?: per \w+)?(?: ?\([^()]*\))?"
)
_AS_NEEDED = re.compile(r"a/?r|as (?:needed|req\w*)\.?|(?:a )?(?:small|little)(?: amount)?|some|a few drops|bulk")


@dataclass(frozen=True)
class Quantity:
    number: Decimal | None
    """None: as much as is needed."""
    unit: str = ""
    """Empty for what is counted."""

    def __str__(self) -> str:
        return "as needed" if self.number is None else f"{self.number.normalize():f} {self.unit}".strip()


def read_quantity(text: str, unit: str = "") -> Quantity:
    """`unit` is from a column of its own. Raises ValueError with the cause."""
    plain = " ".join(unicodedata.normalize("NFKC", text).casefold().replace("\xd7", "x").split())
    if _AS_NEEDED.fullmatch(plain):
        return Quantity(None)
    found = _QUANTITY.fullmatch(f"{plain} {unit.casefold()}") or _QUANTITY.fullmatch(plain)
    if not found or (found["number"].isalpha() and found["number"] not in NUMBER_WORDS):
        raise ValueError(f"the quantity {text!r} is not a count such as 4, 4x or 4 pcs")
    number = Decimal(NUMBER_WORDS.get(found["number"]) or read_number(found["number"])) * (2 if found["pairs"] else 1)
    if number > MAX_COUNT:
        raise ValueError(f"the quantity {text!r} is above the limit of {MAX_COUNT}")
    if number % 1 and not found["unit"]:
        raise ValueError(f"the quantity {text!r} is not a whole number; round it up, or give a unit as in 0.5 m")
    return Quantity(number, found["unit"] or "")


def read_number(text: str) -> Decimal:
    """With a decimal point or a decimal comma. Raises ValueError with the cause."""
    if re.fullmatch(r"[1-9]\d{0,2}[.,]\d{3}", text):
        whole, rest = re.split("[.,]", text)
        small = f"{whole}.{rest}".rstrip("0").rstrip(".")
        raise ValueError(f"{text!r} is ambiguous: it may mean {whole}{rest} or {small}; write one of these")
    if not re.fullmatch(r"(?i)(\d{1,15}[.,]?\d*|\.\d+)(e[-+]?\d{1,2})?", text):
        raise ValueError(f"{text!r} is not a plain number such as 12 or 1.5")
    return Decimal(text.replace(",", "."))


def is_quantity(text: str) -> bool:
    try:
        read_quantity(text)
    except ValueError:
        return False
    return True
