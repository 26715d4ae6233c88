"""Go through the steps sentence by sentence, and find where each names something."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from kitter.manuals import lexicon
from kitter.manuals.bill_lines import Kind, kind_of, listed_line
from kitter.manuals.blocks import Place
from kitter.manuals.passages import LIST_OF, Passage, Passages, Role
from kitter.manuals.phrases import Known, Phrase, phrase_of_name, phrases_of
from kitter.manuals.sentences import actions_of, is_precaution, is_standard, sentences_of
from kitter.manuals.vocabulary import Entry
from kitter.manuals.words import THREAD, is_size, size_words, tokens_of

_BRACKET = re.compile(r" ?\(([^()]*)\)")
_REMARK = re.compile(r"[ (](?:for|from|if|with|to be) ")


@dataclass(eq=False)
class Mention:
    phrase: Phrase
    extracted: float | None = None
    """The extractor's probability, if only it found the phrase."""
    entry: Entry | None = None
    confidence: float = 0.0

    @property
    def kind(self) -> Kind | None:
        """What the step uses it as. A jig that the bill counts is a tool, unless the sentence builds it in."""
        if self.entry and self.entry.kind == "part" and self.entry.looks_like == "tool":
            return "part" if self.phrase.is_installed and not self.phrase.is_means else "tool"
        return self.entry.kind if self.entry else None


@dataclass
class Statement:
    """A sentence of a step, or an item of one of its lists."""

    text: str
    place: Place
    role: Role
    actions: list[str] = field(default_factory=list)
    mentions: list[Mention] = field(default_factory=list)
    is_precaution: bool = False
    is_standard: bool = False

    @property
    def is_item(self) -> bool:
        return self.role in LIST_OF.values()

    @property
    def is_order(self) -> bool:
        """Whether it calls for what it names, and does not just speak of it."""
        return self.is_item or self.role == "title" or bool(self.actions) or " need " in self.text


@dataclass(frozen=True)
class Told:
    """A step, as its manual tells it."""

    source: Passages
    statements: list[Statement]

    @classmethod
    def of(cls, source: Passages, known: Known) -> "Told":
        return cls(source, [statement for passage in source.passages for statement in _statements(passage, known)])

    @property
    def mentions(self) -> list[Mention]:
        return [mention for statement in self.statements for mention in statement.mentions]


def _statements(passage: Passage, known: Known) -> Iterator[Statement]:
    if passage.role in LIST_OF.values():
        mentions = [Mention(phrase) for phrase in _item(passage, known)]
        yield Statement(passage.text, passage.place, passage.role, mentions=mentions)
        return
    for text in [passage.text] if passage.role == "title" else sentences_of(passage.text):
        is_told = passage.role in ("title", "text")
        phrases = phrases_of(text, tokens_of(text, known.compounds), known) if is_told else []
        yield Statement(
            text,
            passage.place,
            passage.role,
            actions_of(text) if is_told else [],
            [Mention(phrase) for phrase in _joined(phrases, text, known)],
            is_precaution=passage.role == "safety" or is_precaution(text),
            is_standard=passage.role == "standard" or (is_told and is_standard(text) and not is_precaution(text)),
        )


def _item(passage: Passage, known: Known) -> Iterator[Phrase]:
    line = listed_line(passage.text, passage.place)
    # Of a remark in brackets, only a size or a part number says which part it is.
    name = _BRACKET.sub(
        lambda found: found[0] if size_words(found[1]) and not _REMARK.search(found[0]) else "", line.name
    )
    name = re.split(rf"{_REMARK.pattern}|, (?=\D*\d+ [a-z]{{3}})", name)[0]
    if phrase := phrase_of_name(name, known):
        count = int(line.quantity.number or 0) if line.quantity else None
        yield replace(phrase, count=count or None, kind=None if passage.role == "parts" else kind_of(passage.role))


def _joined(phrases: Sequence[Phrase], sentence: str, known: Known) -> list[Phrase]:
    """`The top part of the case` is the case top, and `the mount for the motor` may be a listed motor mount."""
    joined: list[Phrase] = []
    for phrase in phrases:
        last = joined[-1] if joined else phrase
        between = sentence[last.start + len(last.text) : phrase.start]
        text = sentence[last.start : phrase.start + len(phrase.text)]
        if between == " of the " and last.words[0] in lexicon.POSITIONS and last.words[-1] in ("part", "half"):
            words = (*phrase.words, last.words[0])
            joined[-1] = replace(last, text=text, words=words, head=phrase.head, is_feature=False)
        elif between in (" for the ", " of the ") and (phrase.words[-1], last.head) in known.pairs:
            joined[-1] = replace(last, text=text, words=(*phrase.words, *last.words))
        elif between in (" and ", " and the ", " & ") and (shared := _shared_words(last, phrase)):
            second = replace(phrase, is_plural=phrase.is_plural and is_size(last.words[0]))
            joined[-1:] = [
                replace(last, words=(*last.words, *shared), head=phrase.head, is_plural=second.is_plural),
                second,
            ]
        else:
            joined.append(phrase)
    return joined


def _shared_words(first: Phrase, second: Phrase) -> tuple[str, ...]:
    """What `the top and bottom plates` and `M3 and M4 washers` say only once."""
    pair = (first.words[0], second.words[0])
    is_parallel = lexicon.POSITIONS.issuperset(pair) or all(map(THREAD.fullmatch, pair))
    return second.words[1:] if is_parallel and len(first.words) == 1 and second.head in second.words[1:] else ()
