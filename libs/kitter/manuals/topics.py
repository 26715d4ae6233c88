"""Say what a section of a document is about, from its title."""

import re
from functools import lru_cache
from typing import Literal

Topic = Literal["alternatives", "tools", "materials", "parts", "safety", "preface", "other", "assembly"]

_LIST = r"(?:(?:the|required|needed|necessary|recommended|special|additional|other|list of|you will need|printed|3d|"
_LIST += r"general|commercial|purchased|included|supplied|maker|hand|kit|core|consumable|auxiliary) )*"
_NEEDED = r"(?: (?:list|required|needed|used|included|supplied|overview|items|you (?:will |ll )?need|for .*))*"
_TOOLS = r"(?:tools?|tooling|equipment|jigs|fixtures|werkzeuge?)"
_MATERIALS = r"(?:consumables?|supplies|lubricants|adhesives|chemicals|auxiliary materials?)"
_PARTS = r"(?:parts?|components?|hardware|fasteners|materials?|items)"

# The first pattern that fits the whole title gives the topic.
_TOPICS: dict[Topic, str] = {
    "alternatives": r".*\b(?:alternat(?:ives?|es?)|substitut\w+|spares|(?:spare|replacement) parts)\b.*",
    "safety": r".*\b(?:safety(?! (?:guard|cover|switch|valve|pin|clip))|warnings|precautions|ppe|"
    r"protective equipment)\b.*",
    "tools": rf"{_LIST}{_TOOLS}(?: (?:and )?(?:{_TOOLS}|{_MATERIALS}|materials))*{_NEEDED}",
    "materials": rf"{_LIST}{_MATERIALS}(?: and {_MATERIALS})?{_NEEDED}",
    "parts": rf"{_LIST}{_PARTS}(?: (?:and )?(?:{_PARTS}|{_TOOLS}))*{_NEEDED}|(?:.* )?(?:bills? of materials?|bom|"
    r"(?:parts?|packing|component) list)(?: .*)?|(?:kit|box|package) contents|(?:what s |what is )?in the (?:box|kit)|"
    r"(?:what |things )?you (?:will |ll )?need",
    "preface": r"overview|introduction|description|about(?: .*)?|purpose|scope|background",
    "other": r"(?:table of )?contents|index|"
    r"features|specifications?|technical data|authors?|credits|acknowledge?ments?|references|"
    r"footnotes|support|contact.*|"
    r"(?:more|further|additional|general) (?:information|details|reading)|see also|next steps|faq|usage|operation|"
    r"(?:revision|change|version) ?(?:history|log)|approvals?|before you (?:start|begin)|congrat.*|care(?: and .*)?|"
    r".*\b(?:licen[cs]e|copyright|disclaimer|warranty|troubleshooting|checklist|to do list|maintenance|disposal|"
    r"disassembly|customi[sz]ation|3d printing|print (?:settings|preparation))\b.*",
    "assembly": r".*\b(?:assembl\w+|build\w*|steps?|instructions|procedure|install\w*|mounting|method)\b.*",
}
_PATTERNS = {topic: re.compile(pattern) for topic, pattern in _TOPICS.items()}


@lru_cache(maxsize=4096)
def topic_of(title: str) -> Topic | None:
    """A title may lead with its document's name, as in `Assembly manual - Needed tools`."""
    last = re.split(r" [-\u2013\u2014] |: ", re.sub(r"\(.*?\)", "", title[:200]))[-1]
    readings = [" ".join(re.findall(r"[^\W_]+", text.casefold())) for text in (title[:200], last)]
    readings = [re.sub(r"^(\d+ )+", "", reading) for reading in readings]
    return next((topic for topic, pattern in _PATTERNS.items() if any(map(pattern.fullmatch, readings))), None)
