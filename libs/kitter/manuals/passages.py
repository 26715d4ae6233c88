"""Give each paragraph of a section its role: an instruction, an item of a list of parts or tools, or a warning."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal

from kitter.manuals.bill_lines import Kind, listed_line
from kitter.manuals.blocks import Paragraph, Picture, Place, Section, Table
from kitter.manuals.sentences import WARNING, is_instruction
from kitter.manuals.topics import Topic, topic_of

Role = Literal["title", "text", "parts", "tools", "materials", "safety", "standard"]
LIST_ROLES: dict[Topic | None, Role] = {
    "parts": "parts",
    "tools": "tools",
    "materials": "materials",
    "safety": "safety",
}
LIST_OF: dict[Kind, Role] = {"part": "parts", "tool": "tools", "material": "materials"}
STEP_LABEL = re.compile(
    r"(?i)\W*(?:step|operation|op|task|stage|schritt|[ée]tape|paso)\.? ?#?\d+(?:\.\d+)*[a-z]?\b[\s:.)\u2013\u2014-]*"
)

_ANNOUNCES_LIST = re.compile(r"(?i).*\b(tools|parts|components|consumables|need)\b.*(?::|\brequired)")


@dataclass(frozen=True)
class Passage:
    text: str
    place: Place
    role: Role = "text"
    is_numbered: bool = False
    """Whether it opens an item of a numbered list that is in no other list."""
    is_nested: bool = False
    is_before_numbers: bool = False
    """Whether it is a bullet ahead of its section's numbered list, where preparations stand."""


@dataclass
class Passages:
    """What a document says of one step."""

    passages: list[Passage] = field(default_factory=list)
    pictures: list[Picture] = field(default_factory=list)
    titles: tuple[str, ...] = ()
    id: str = ""
    """Empty unless the document gives one."""
    after: tuple[str, ...] | None = None
    """None: after the step before."""
    seconds: float | None = None


def passages_of(section: Section, topic: Topic | None) -> Iterator[Passage | Picture | Table]:
    role = LIST_ROLES.get(topic)
    outermost = min((each.depth for each in section.blocks if isinstance(each, Paragraph) and each.numbered), default=0)
    has_numbers_begun = False
    for block in section.blocks:
        if not isinstance(block, Paragraph):
            yield block
            continue
        is_numbered = block.numbered and block.depth == outermost
        has_numbers_begun |= is_numbered
        text = block.text
        label, colon, rest = text.partition(":")
        announced = LIST_ROLES.get(topic_of(label)) if len(label) < 40 and (colon or not block.depth) else None
        if warning := WARNING.match(text):
            announced, rest = "safety", text[warning.end() :]
        elif not announced and (lead := _ANNOUNCES_LIST.fullmatch(text)) and not is_instruction(text):
            announced, rest = LIST_ROLES.get(topic_of(lead[1]), "parts"), ""
        if announced and rest.strip():
            items = [rest] if announced == "safety" else split_list(rest)
            yield from (Passage(item.strip(), block.place, announced) for item in items)
        elif announced:
            role = announced
        elif role == "safety" and not STEP_LABEL.match(text) and (topic == "safety" or not is_numbered):
            yield Passage(text, block.place, role)
            role = role if topic == "safety" or block.bulleted else None
        elif _is_item(block, announced=bool(role) or section.is_slide):
            yield from (Passage(line.removesuffix(" and"), block.place, role or "parts") for line in text.split("\n"))
        else:
            role = role if topic in LIST_ROLES and not is_numbered else None
            is_early = block.bulleted and block.depth == 1 and not has_numbers_begun
            yield Passage(text, block.place, "text", is_numbered, block.depth > 1, is_early)


def split_list(text: str) -> list[str]:
    items = re.split(r"(?:[;\n]|,(?!\d)|(?<!\d),| and (?=\d|an? ))(?![^(]*\))", text)
    return [
        name for item in items if (name := item.strip(" .").removeprefix("and ")) and name.lower() not in ("none", "-")
    ]


def _is_item(paragraph: Paragraph, *, announced: bool) -> bool:
    text = paragraph.text.split("\n")[0]
    is_sentence = len(text.split()) > 3 and is_instruction(text) and bool(re.search(r"\b(the|a|it|to|into)\b", text))
    if STEP_LABEL.match(text) or (is_sentence and not re.match(r"\(?\d+ ?x\)? ", text)):
        return False
    if announced:
        return bool(paragraph.depth) or (len(text.split()) < 10 and not text.endswith((".", "!", ":")))
    return paragraph.bulleted and listed_line(text, paragraph.place).quantity is not None and not is_instruction(text)
