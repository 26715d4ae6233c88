"""Find the things that a sentence names, with their counts and the verbs that act on them."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

from rapidfuzz.distance import OSA

from kitter.manuals import lexicon
from kitter.manuals.bill_lines import Kind
from kitter.manuals.quantities import NUMBER_WORDS
from kitter.manuals.verbs import is_adverb, verbs_of
from kitter.manuals.words import Token, is_size, tokens_of

_COUNT = re.compile(r"x?([1-9]\d{0,2})(?:x|pcs)?")
_UNIT = re.compile("degree|turn|time|minute|second|hour|nm|n|percent|pin|tooth|foot|way|bar")
_REFERENCES = {"step", "figure", "fig", "item", "page", "section", "no", "pos", "part", "ref"}
_FEATURES = (lexicon.FEATURES | {"shaft"}) - {"head"}
_COMPOUND = re.compile(r"[a-z]{3,}(?:wheel|plate|shaft|board|screw|box)")
_CALLOUT = re.compile(
    r"(?i) ?[(\[](?:(?:item|pos|part|ref|no|p/n|pn)\W*)*#?(?P<label>[\w.-]*\d[\w.-]*|[a-z]{1,2})[)\]]"
)
_NUMBERED = re.compile(r"(?i)(?<![(\[])(?:item|part|pos\.?) #?(\d{1,3})\b(?! of| ?mm|[.,]\d)")
_COUNT_AFTER = re.compile(
    r"(?i) ?\((?:qty\W*|[x\xd7] ?)(\d{1,3})\)| ?\((\d{1,3}) ?(?:[x\xd7]|pcs|off|places)\)| [x\xd7](\d{1,3})\b"
)


@dataclass(frozen=True)
class Known:
    """What the listed names teach about reading a sentence."""

    heads: frozenset[str] = frozenset()
    """The nouns that they end in."""
    pairs: frozenset[tuple[str, str]] = frozenset()
    """The words that follow each other in them."""

    @cached_property
    def compounds(self) -> dict[str, tuple[str, str]]:
        joined = {"".join(pair): pair for pair in sorted(self.pairs) if min(map(len, pair)) > 2}
        return {word: pair for word, pair in joined.items() if word.isalpha() and word not in self.heads}


@dataclass(frozen=True)
class Phrase:
    text: str
    words: tuple[str, ...]
    head: str
    """The word that says what it is. Empty if no known word does."""
    start: int
    count: int | None = None
    is_plural: bool = False
    is_definite: bool = False
    """Whether it has `the` or the like, and so may be something that is already there."""
    is_installed: bool = False
    """Whether the sentence puts it somewhere, or fastens with it."""
    is_means: bool = False
    """Whether it follows `with` or `using`."""
    is_feature: bool = False
    """Whether the sentence speaks of something that it has: `the bearing seat`."""
    callout: str = ""
    """What follows it in brackets: a part number, or an item of the bill."""
    kind: Kind | None = None
    """Set where more than its words say what it is."""

    @property
    def looks_like(self) -> Kind | None:
        """A tool or a material, going by its noun."""
        return lexicon.equipment_of(self.words[: self.words.index(self.head) + 1]) if self.head else None

    @property
    def is_capitalised(self) -> bool:
        """As a brand is, within a sentence."""
        return self.start > 0 and self.text[0].isupper()


def phrases_of(text: str, tokens: Sequence[Token], known: Known) -> list[Phrase]:
    verbs = verbs_of(tokens)
    # In "fit the washer and lock nut", the bill shows that "lock" is no verb.
    pairs = list(pairwise([*(token.word for token in tokens), ""]))
    verbs = verbs[:1] + [index for index in verbs[1:] if pairs[index] not in known.pairs]
    phrases: list[Phrase] = []
    is_installed = is_means = False
    last_verb = ""
    done = 0
    for start, end in _chunks(tokens, verbs, known):
        for index in range(done, start):
            word = tokens[index].plain
            if index in verbs and word != "use":
                last_verb, is_installed, is_means = word, word in lexicon.INSTALLING, False
            elif word in lexicon.MEANS:
                is_installed, is_means = word != "with" or last_verb in lexicon.INSTALLING, True
            elif word in lexicon.PREPOSITIONS and index - 1 not in verbs and word != "of":
                is_installed = False
            elif word in lexicon.INDEFINITE and tokens[index - 1].plain == "and":
                is_installed |= last_verb in lexicon.INSTALLING  # "Put a nut in the slot and a washer on the stud."
            elif word == "to" or word in lexicon.OTHER_STOPS:
                is_installed = is_means = word == "need"
        done = end
        if phrase := _phrase(text, tokens, start, end, known):
            phrases.append(replace(phrase, is_installed=is_installed, is_means=is_means))
    return phrases


def phrase_of_name(name: str, known: Known) -> Phrase | None:
    """For a name that stands by itself, whatever words it has."""
    tokens = [token for token in tokens_of(name, known.compounds) if not token.is_mark]
    head = _head_index(tokens, known)
    words = tuple(token.word for token in tokens)
    if head is None and (noun := lexicon.implied_noun(words)):
        return Phrase(name, (*words, noun), noun, 0, is_installed=True)
    if head is None:
        return Phrase(name, words, "", 0, is_installed=True) if words else None
    return Phrase(name, words, words[head], 0, is_plural=tokens[head].is_plural, is_installed=True)


def _chunks(tokens: Sequence[Token], verbs: Sequence[int], known: Known) -> Iterator[tuple[int, int]]:
    """The runs of words between verbs, marks and small words. A plural ends a run."""
    start = 0
    for index, token in enumerate(tokens):
        before, after = tokens[max(index - 1, 0)], tokens[min(index + 1, len(tokens) - 1)]
        is_within = {(before.word, token.word), (token.word, after.word)} <= known.pairs
        joins = token.word == "to" and (is_within or all(_is_spec(each.word) for each in (before, after)))
        has_object = after.plain in lexicon.ARTICLES or before.plain in ("by", "while", "when", "before", "after")
        is_gerund = token.plain.endswith("ing") and has_object and not _is_noun([token], known)
        is_stop = (token.plain in lexicon.STOPS or (before.plain, token.plain) == ("in", "case")) and not (
            token.word == "off" and _count(before)
        )
        is_owner = token.end - token.start == len(f"{token.plain}'s") and token.plain.isalpha()
        if (
            (is_stop and not joins and not token.is_hyphenated)
            or token.is_mark
            or index in verbs
            or is_adverb(token)
            or is_gerund
        ):
            if start < index:
                yield start, index
            start = index + 1
        elif (token.is_plural and _is_noun([token], known) and not _is_spec(after.word)) or is_owner:
            yield start, index + 1
            start = index + 1
    if start < len(tokens):
        yield start, len(tokens)


def _is_spec(word: str) -> bool:
    return (is_size(word) and not _COUNT.fullmatch(word)) or word.startswith("usb-")


def _is_noun(tokens: Sequence[Token], known: Known) -> bool:
    word = tokens[-1].word
    is_known = word in lexicon.PART_NOUNS or word in known.heads or _COMPOUND.fullmatch(word)
    return bool(is_known or lexicon.equipment_of([token.word for token in tokens[-2:]]))


def _head_index(tokens: Sequence[Token], known: Known) -> int | None:
    return next((index for index in reversed(range(len(tokens))) if _is_noun(tokens[: index + 1], known)), None)


def _count(token: Token) -> int | None:
    found = _COUNT.fullmatch(token.plain)
    return int(found[1]) if found else NUMBER_WORDS.get(token.plain)


def _phrase(text: str, tokens: Sequence[Token], start: int, end: int, known: Known) -> Phrase | None:
    article = tokens[start - 1].plain if start else ""
    count = {"a": 1, "an": 1, "another": 1, "both": 2}.get(article)
    chunk = list(tokens[start:end])
    is_further = chunk[0].word in ("remaining", "other", "additional")
    while chunk and (chunk[0].word in lexicon.FILLERS or _count(chunk[0])):
        number, following = _count(chunk[0]), chunk[1] if len(chunk) > 1 else None
        if number and following:
            # In "4 pin connector" and "608 bearing", the number is a part of the name.
            is_marked = not chunk[0].plain.isdigit() or following.word in ("x", "off", "pcs", "piece", "ea")
            is_unit = _UNIT.fullmatch(following.word) and len(chunk) > 2 and not following.is_plural
            has_plural = any(token.is_plural for token in chunk) or _is_spec(following.word)
            if is_unit or (count and count > 1 and chunk[0].plain.isdigit()) or (article in lexicon.INDEFINITE):
                break
            if not is_marked and number > 1 and (not has_plural or (number > 99 and not _is_spec(following.word))):
                break
            count = number
        chunk.pop(0)
    if chunk and (numbered := _NUMBERED.match(text, chunk[0].start)):
        return Phrase(numbered[0], (numbered[1],), "", chunk[0].start, count, callout=numbered[1])
    if not chunk or chunk[0].word in _REFERENCES:
        return None
    head = _head_index(chunk, known)
    if any(_is_misspelt_end(before, token, known) for before, token in pairwise(chunk[head or 0 :][:2])):
        head = None  # Left whole, for alignment to recognise.
    if head and _is_motors_shaft(chunk[: head + 1], known):
        head -= 1
    last = len(chunk) - 1 if head is None else head
    while last + 1 < len(chunk) and _belongs_after(chunk[last + 1], chunk[last]):
        last += 1
    named = chunk[: last + 1]
    beyond = chunk[last + 1].word if head is not None and last + 1 < len(chunk) else ""
    if beyond in _FEATURES:
        count, article = None, "the"  # "Two switch leads" are not two switches.
    if counted := _COUNT_AFTER.match(text, named[-1].end):
        count = int(next(filter(None, counted.groups()))) or None
    callout = None if counted else _CALLOUT.match(text, named[-1].end)
    return Phrase(
        text=text[named[0].start : named[-1].end],
        words=tuple(token.word for token in named),
        head="" if head is None else chunk[head].word,
        start=named[0].start,
        count=count,
        is_plural=chunk[last if head is None else head].is_plural or article in ("each", "every", "both"),
        is_definite=article in lexicon.DETERMINERS and not (is_further and count),
        is_feature=beyond in _FEATURES - {"assembly", "part", "unit"},
        callout=callout["label"] if callout else "",
    )


def _is_motors_shaft(tokens: Sequence[Token], known: Known) -> bool:
    """It comes with the motor, unless a list has it."""
    owner, noun = (token.word for token in tokens[-2:])
    return noun == "shaft" and owner in ("motor", "servo", "stepper") and (owner, noun) not in known.pairs


def _is_misspelt_end(before: Token, token: Token, known: Known) -> bool:
    is_word = _is_noun([token], known) or token.word in lexicon.NO_PARTS or len(token.word) < 5
    listed = (second for first, second in known.pairs if first == before.word)
    return not is_word and any(
        OSA.distance(token.word, word) <= 2 and word[:3] == token.word[:3] for word in listed if word != token.word
    )


def _belongs_after(token: Token, before: Token) -> bool:
    """As in `case bottom`, `insert 5mm`, `Pi 5` and `bracket B`."""
    is_model = token.plain.isdigit() and not before.is_plural and before.word not in lexicon.PART_NOUNS
    is_position = token.word in lexicon.POSITIONS - {"back"} and not before.is_plural
    is_letter = len(token.word) == 1 and token.word in "Abcdefghyz"
    return (_is_spec(token.word) and not token.word.startswith("usb-")) or is_model or is_position or is_letter
