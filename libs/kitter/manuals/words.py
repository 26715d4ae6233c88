"""Split text into words, spelled so that `M3 x 12 mm Screws` and `m3x12 screw` come out alike."""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import lru_cache

from kitter.manuals.lexicon import SPELLED_OUT

_N = r"\d+(?:[.,]\d+)?"
_BY = r" ?[x\xd7*] ?"
_UNIT = r"(?:mm|cm|awg|mah|kv|v|w)"
_TOKEN = re.compile(
    rf"(?P<folder>(?:https?://\S+|[\w.-]+(?:/[\w.-]+)*/(?=[\w .-]+\.(?:stl|step|3mf)\b)))"
    r"|(?P<suffix>(?:[_ ]v\d+(?:\.\d+)*)?\.(?:stl|step|stp|3mf|dxf)\b)"
    rf"|(?P<thread>m{_N})(?:(?:(?:{_BY}|-){_N}(?={_BY}\d))?(?:{_BY}|-|"
    rf" (?={_N} ?mm\b))(?P<length>{_N})(?: ?mm)?)?(?![^\W_])"
    rf"|#?(?P<inch_thread>\d+(?:/\d+)?-\d\d){_BY}(?P<inches>\d*[./]?\d+)(?:\"| ?in(?:ch)?\b)?"
    rf"|(?P<sides>{_N}(?: ?mm)?{_BY}{_N}(?: ?mm)?{_BY}{_N}|{_N} ?mm{_BY}{_N}|{_N}[x\xd7]{_N})(?: ?mm)?(?![^\W_])"
    rf"|(?P<measure>{_N}(?:/\d+)?(?: ?{_UNIT}\b|(?:a|m|in)\b|\"|[ -]inch\b))"
    r"|(?P<joined>(?:(?:lead|set|grub)[- ]?screw|hot[- ]end|end[- ]stop|heat[- ]sink)s?\b)"
    r"|(?P<word>\d+(?=pin\b)|o[- ]?rings?\b|usb-[a-c]\b|(?-i:[A-Z]?[a-z]{2,}(?=[A-Z][a-z]{2}))|"
    r"#?\d+(?:/\d+)?-\d+\b|[a-z]+-\d[^\W_]*|"
    r"[^\W_]+(?:[.,]\d[^\W_]*|['\u2019][a-z]+)*)"
    r"|(?P<mark>[^\w\s`\"\u201c\u201d*-]|(?<= )-(?= ))",
    re.IGNORECASE,
)
THREAD = re.compile(r"(m\d+(?:\.\d+)?)(?:x(.+))?")
_AFTER_HYPHEN, _BEFORE_HYPHEN = re.compile(r"(?<=\w-)"), re.compile(r"-\w")
_IRREGULAR = {"feet": "foot", "teeth": "tooth", "shelves": "shelf", "knives": "knife", "halves": "half"}
_NOT_PLURAL = re.compile(r".*(ss|us|is)|.{1,3}|lens|bellows|this|does|always|towards")


@dataclass(frozen=True)
class Token:
    word: str
    """In lower case and in the singular."""
    plain: str
    """In lower case. It differs from `word` only in a plural."""
    start: int
    end: int
    is_hyphenated: bool = False
    """Whether a hyphen joins it to the word before or after, as in `press-fit`."""

    @property
    def is_plural(self) -> bool:
        return self.word != self.plain

    @property
    def is_mark(self) -> bool:
        return not any(map(str.isalnum, self.word))


def tokens_of(text: str, compounds: Mapping[str, tuple[str, str]] | None = None) -> list[Token]:
    """`compounds` are words to read as two: `baseplate`, where the bill has a `base plate`."""
    tokens: list[Token] = []
    for found in _TOKEN.finditer(text):
        if found["folder"] or found["suffix"]:
            tokens.append(Token("/", "/", found.start(), found.end()))  # A file's name is a phrase of its own.
            continue
        plain = unicodedata.normalize("NFKC", found[0]).casefold().replace("\u2019", "'")
        if found["thread"]:
            plain = "x".join(filter(None, [found["thread"].lower(), found["length"]]))
        elif found["inch_thread"]:
            plain = f"{found['inch_thread']}x{found['inches']}"
        elif found["sides"]:
            plain = "x".join(re.findall(_N, found["sides"]))
        elif found["word"]:
            plain = plain.removeprefix("#")
        elif found["joined"]:
            plain = re.sub("[- ]", "", plain).replace("grub", "set")
        elif found["measure"]:
            plain = re.sub(r'"|[ -]inch', "in", plain).replace(" ", "")
        plain = re.sub(r"^o ?ring", "o-ring", re.sub(r"(?<=\d),(?=\d)", ".", plain.removesuffix("'s")))
        if found[0] == "A" and tokens and (text[tokens[-1].end - 1].islower() or found.end() == len(text)):
            plain = "A"  # The letter of "bracket A", and no article.
        word = _singular(plain)
        *first, last = SPELLED_OUT.get(plain) or SPELLED_OUT.get(word) or (compounds or {}).get(word) or [word]
        tokens += (Token(each, each, *found.span()) for each in first)
        is_hyphenated = bool(_AFTER_HYPHEN.match(text, found.start()) or _BEFORE_HYPHEN.match(text, found.end()))
        tokens.append(Token(last, last if plain == word else plain, *found.span(), is_hyphenated))
    return tokens


@lru_cache(maxsize=16384)
def words_of(text: str) -> tuple[str, ...]:
    return tuple(token.word for token in tokens_of(text) if not token.is_mark)


@lru_cache(maxsize=16384)
def is_size(word: str) -> bool:
    """Also a model's code. Whatever has a digit tells two parts apart."""
    return any(map(str.isdigit, word))


def threads_of(words: Iterable[str]) -> set[str]:
    """`m3` for an `m3x12`."""
    return {found[1] for word in words if (found := THREAD.fullmatch(word))}


def size_words(text: str) -> list[str]:
    return [word for word in words_of(text) if is_size(word)]


def _singular(word: str) -> str:
    if word in _IRREGULAR:
        return _IRREGULAR[word]
    if not word.endswith("s") or is_size(word) or _NOT_PLURAL.fullmatch(word):
        return word
    if word.endswith("ies") and len(word) > 4:
        return word[:-3] + "y"
    return word[:-2] if word.endswith(("ches", "shes", "sses", "xes")) else word[:-1]
