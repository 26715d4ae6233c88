"""Add what a trained extractor reads in the steps to what the rules have found."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from kitter.errors import BadInput
from kitter.manuals.bill_lines import Kind
from kitter.manuals.mentions import Mention, Statement
from kitter.manuals.phrases import Known, phrase_of_name

if TYPE_CHECKING:  # Its libraries are an extra that import does not otherwise need.
    from kitter.extraction.extractor import Extractor

# A model's entity types are those of its training data. The first pattern that is found in a type gives the kind.
_KINDS: dict[Kind, str] = {
    "tool": "tool|device|equipment",
    "material": "material|auxiliar|consumable|reagent",
    "part": "part|component|fastener|object",
}


def add_extracted(statements: Sequence[Statement], extractor: "Extractor", known: Known) -> None:
    if not any(map(_kind_of_type, types := extractor.card.labels.entities)):
        raise BadInput(f"--extractor: none of its entity types ({', '.join(types)}) is a part, a tool or a material")
    told = [each for each in statements if each.role in ("title", "text")]
    for statement, read in zip(told, extractor.read(each.text for each in told), strict=True):
        spans = list(_spans(statement.text, read.tokens))
        for entity in read.entities:
            statement.is_standard |= "standard" in entity.type.casefold()
            statement.is_precaution |= "precaution" in entity.type.casefold()
            if kind := _kind_of_type(entity.type):
                _add(
                    statement, range(spans[entity.start][0], spans[entity.end - 1][1]), kind, entity.probability, known
                )


def _kind_of_type(entity_type: str) -> Kind | None:
    return next((kind for kind, pattern in _KINDS.items() if re.search(pattern, entity_type.casefold())), None)


def _spans(text: str, tokens: Sequence[str]) -> Iterator[tuple[int, int]]:
    end = 0
    for token in tokens:
        start = text.index(token, end)
        yield start, (end := start + len(token))


def _add(statement: Statement, span: range, kind: Kind, probability: float, known: Known) -> None:
    """Where the rules know the noun, they stand. Where they only saw a phrase, it keeps its count."""
    over = [m for m in statement.mentions if span.start - len(m.phrase.text) < m.phrase.start < span.stop]
    phrase = phrase_of_name(statement.text[span.start : span.stop], known)
    if not phrase or any(mention.phrase.head or mention.extracted for mention in over):
        return
    around = over[0].phrase if over else replace(phrase, start=span.start, is_installed=False)
    phrase = replace(around, head=around.head or phrase.head or phrase.words[-1], kind=kind)
    if phrase.head not in phrase.words:
        return
    others = [mention for mention in statement.mentions if mention not in over[:1]]
    statement.mentions = sorted([*others, Mention(phrase, probability)], key=lambda mention: mention.phrase.start)
