"""Read plain text, whose headings are underlined or in capitals."""

import re
from pathlib import Path

from kitter.files.text import read_text
from kitter.manuals.blocks import Block, Place, tidy
from kitter.manuals.formats.limits import MAX_TEXT_MB
from kitter.manuals.formats.lines import Line, blocks_of

_RULE = re.compile(r"\s*[-=_*~+|][-=_*~+|: ]{2,}")
_RUN = re.compile(r"[^\s|]+(?: [^\s|]+)*")


def read_plain(path: Path) -> list[Block]:
    texts = read_text(path, max_mb=MAX_TEXT_MB).replace("\t", "  \t").expandtabs().split("\n")
    width = min(max(map(len, texts)), 80)
    lines = []
    for number, (above, text, below) in enumerate(zip(["", *texts], texts, [*texts[1:], ""], strict=False), 1):
        if not tidy(text) or _RULE.fullmatch(text):
            continue
        cells = [(float(run.start()), tidy(run[0])) for run in _RUN.finditer(text)]
        above = "" if _RULE.fullmatch(above) else above.rstrip()
        unfinished = not above.endswith((".", "!", "?", ":")) and (
            len(above) > 0.7 * width or text.strip()[0].islower()
        )
        hangs = _indent(text) > _indent(above) and not above.endswith(":")
        continues = bool(above) and (unfinished or hangs or (_indent(text) == _indent(above) > 0 and above[-1] == "."))
        if cells:
            lines.append(Line(Place(path, str(number)), cells, continues, _heading_level(text.strip(), below.strip())))
    return list(blocks_of(lines))


def _indent(text: str) -> int:
    return len(text) - len(text.lstrip())


def _heading_level(text: str, below: str) -> int:
    if len(text) > 80 or text.endswith((".", "!")):
        return 0
    if _RULE.fullmatch(below):
        return 1 if below.startswith("=") else 2
    if text.startswith("#"):
        return 2
    return 3 if text.isupper() and re.fullmatch(r"(\d+\.? |STEP \d+\W+)?[A-Z]{4}[A-Z &/-]*:?", text) else 0
