"""Read how-to text into a template's actions."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from kitter.manuals.blocks import Block, Paragraph
from kitter.manuals.sentences import REMARK, WARNING, actions_of, sentences_of
from kitter.manuals.words import tokens_of
from kitter.tasks.drafting import Drafting
from kitter.tasks.templates import KnownObject

_MEANINGS = {
    "take": "take pick grab grasp grip fetch get hold",
    "lift": "lift raise",
    "carry": "move carry bring transfer align position",
    "put": "place put set lay lower deliver",
    "seat": "insert seat fit",
    "release": "release let",
    "press": "press",
    "push": "push slide",
    "pull": "pull extract withdraw",
    "turn": "turn rotate twist screw tighten unscrew loosen",
    "wiggle": "wiggle jiggle rock",
    "stir": "stir mix swirl",
}
_MEANING_OF = {verb: meaning for meaning, verbs in _MEANINGS.items() for verb in verbs.split()}
_CLAUSE_END = re.compile(r"(?i)[;:]|,(?!\d)|\b(?:and|then)\b")
_LEAD_INS = {"first", "next", "now", "finally", "please", "you", "also"}
_NUMBER = r"(\d+(?:[.,]\d+)?)"
_TURNS_DEG = {"quarter turn": 90.0, "half turn": 180.0, "half a turn": 180.0, "full turn": 360.0}


class Read(NamedTuple):
    drafting: Drafting
    notes: list[str]
    """What was passed over or had to be assumed, each with its place."""


def read_howto(blocks: Iterable[Block], thing: KnownObject) -> Read:
    read = Read(Drafting(thing), [])
    for block in blocks:
        if isinstance(block, Paragraph) and not (WARNING.match(block.text) or REMARK.match(block.text)):
            for clause in (each for sentence in sentences_of(block.text) for each in _clauses(sentence)):
                read.notes.extend(f"{block.place}: {note}" for note in _obey(clause, read.drafting))
    read.drafting.finish()
    return read


def _clauses(sentence: str) -> Iterator[str]:
    """A piece that opens with no verb belongs to the one before: "press it home, with 40 N"."""
    clause = ""
    for piece in filter(None, map(str.strip, _CLAUSE_END.split(sentence))):
        if clause and (_verb(piece) in (*_MEANING_OF, "do", "don't", "never") or actions_of(piece)):
            yield clause
            clause = ""
        clause = f"{clause} {piece}".strip() if clause and _is_order(clause) else piece
    yield clause


def _is_order(clause: str) -> bool:
    return _verb(clause) in _MEANING_OF or bool(actions_of(clause))


def _verb(clause: str) -> str:
    words = (token.plain for token in tokens_of(clause) if not token.is_mark)
    return next((word for word in words if word not in _LEAD_INS and not word.endswith("ly")), "")


def _obey(clause: str, drafting: Drafting) -> Iterator[str]:
    verb, text = _verb(clause), clause.casefold()
    meaning = _MEANING_OF.get(verb)
    if meaning == "push" and re.search(r"\b(down|home|into|in)\b", text):
        meaning = "press"
    if meaning == "put" and re.search(r"\b(into|inside|bore|seat|hole|pocket)\b", text):
        meaning = "seat"
    force_n, length_mm = _amount(text, r"(?:n|newtons?)\b(?![ .\xb7-]?m\b)"), _amount(text, r"mm\b")
    cycles = round(_amount(text, "times") or (2 if "twice" in text else 3))
    drafting.is_gentle = bool(re.search(r"\b(gently|slowly|carefully)\b", text))
    assumed: list[str] = []

    def given(amount: float | None, usual: float, unit: str) -> float:
        assumed.extend([] if amount else [f"{usual:g} {unit}"])
        return amount or usual

    match meaning:
        case "take":
            drafting.take(force_n)
        case "lift":
            drafting.lift()
        case "carry":
            drafting.carry()
        case "put":
            drafting.lower()
        case "seat":
            drafting.lower(given(force_n, 20, "N"))
        case "release":
            drafting.release()
        case "press":
            drafting.press(given(force_n, 40, "N"))
        case "push":
            drafting.push(given(length_mm, 10, "mm"), given(force_n, 20, "N"))
        case "pull":
            drafting.pull(given(length_mm, 20, "mm"), given(force_n, 40, "N"))
        case "turn":
            said = _amount(text, r"(?:\xb0|deg)") or next((deg for w, deg in _TURNS_DEG.items() if w in text), None)
            is_back = verb in ("unscrew", "loosen") or re.search(r"(anti|counter)[- ]?clockwise", text)
            drafting.rotate(given(said, 90, "degrees") * (1 if is_back else -1))
        case "wiggle":
            drafting.rotate(given(_amount(text, r"(?:\xb0|deg)"), 3, "degrees"), cycles)
        case "stir":
            drafting.stir(given(length_mm, 10, "mm"), cycles)
        case _ if actions_of(clause):
            yield f"the robot has no action for {clause!r}"
    if assumed:
        yield f"{' and '.join(assumed)} assumed for {clause!r}"


def _amount(text: str, unit: str) -> float | None:
    found = re.search(rf"(?<![\w.,]){_NUMBER} ?{unit}", text)
    return float(found[1].replace(",", ".")) if found else None
