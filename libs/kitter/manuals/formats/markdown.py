"""Read Markdown, with the HTML that people put in it."""

import re
from collections.abc import Iterator
from pathlib import Path

from bs4 import BeautifulSoup
from bs4.element import Comment, NavigableString, Tag
from markdown_it import MarkdownIt

from kitter.files.text import read_text
from kitter.manuals.blocks import Block, Heading, Paragraph, Picture, Place, Table, TableRow, tidy
from kitter.manuals.formats.limits import MAX_TEXT_MB, reading

_HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
_BLOCKS = {*_HEADINGS, "blockquote", "details", "div", "figcaption", "figure", "li", "ol", "p", "table", "ul"}
_FRONT_MATTER = re.compile(r"\A---\n(?:[\w-]+:.*\n|[ -] .*\n)+---\n")
_COUNTED_LINK = re.compile(r"(?i)\[([^][\n]+)\](?:\([^()\n]*\))?\{[^{}\n]*?qty: ?(\d*)[^{}\n]*\}")
"""GitBuilding's way to name a part: `[M3 nut]{qty: 3}`."""
_ATTRIBUTES = re.compile(r"\{\{\w+\}\}|\{(?: ?[:.#]\w[^{}\n]*|pagestep|width=[^{}\n]*)\}")
_ALERT = re.compile(r"^(?:\[!|!!! |:::\s?)(\w+)\]?\s*")


def read_markdown(path: Path) -> list[Block]:
    text = _FRONT_MATTER.sub(lambda found: "\n" * found[0].count("\n"), read_text(path, max_mb=MAX_TEXT_MB))
    text = _ATTRIBUTES.sub("", _COUNTED_LINK.sub(lambda link: link[1] + (f" ({link[2]}x)" if link[2] else ""), text))
    text = re.sub(r"(?m)^#{2,6}(?=\w)", r"\g<0> ", text)  # Older pages leave out the space.
    # People indent pictures and remarks under list items more deeply than CommonMark allows; that is no code.
    parser = MarkdownIt("commonmark").enable(["table", "strikethrough"]).disable("code")
    with reading(path, "Markdown"):
        tokens = parser.parse(text)
        for token in tokens:
            if token.map and token.type == "html_block":
                token.content = _with_line_numbers(token.content, token.map[0] + 1)
            elif token.map:
                token.attrSet("line", token.map[0] + 1)
        page = BeautifulSoup(parser.renderer.render(tokens, parser.options, {}), "html.parser")
        for unread in page.select("s, del, pre, script, style, sup:has(a)"):
            unread.decompose()
        return list(_blocks(page, Place(path, "1"), 0))


def _with_line_numbers(html: str, first_line: int) -> str:
    lines = enumerate(html.split("\n"), first_line)
    return "\n".join(re.sub(r"<(tr|li|p|h\d)(?=[ >])", rf'<\1 line="{number}"', line) for number, line in lines)


def _blocks(tag: Tag, place: Place, depth: int) -> Iterator[Block]:
    place = _place_of(tag, place)
    if tag.name in _HEADINGS:
        yield Heading(" ".join(_text(tag).split()), place, int(tag.name[1]))
    elif not depth and _is_subheading(tag):
        yield Heading(tidy(_text(tag)), place, len(_HEADINGS) + 1)
    elif tag.name == "table":
        rows = tag.find_all("tr")
        yield Table([_row(row, _place_of(row, place)) for row in rows])
    elif tag.name == "li":
        numbered = tag.parent is not None and tag.parent.name == "ol"
        opened = False
        for block in _contents(tag, place, depth + 1):
            if isinstance(block, Paragraph) and not opened:
                block, opened = Paragraph(block.text, block.place, depth + 1, numbered, not numbered), True
            yield block
    else:
        yield from _contents(tag, place, depth)


def _is_subheading(tag: Tag) -> bool:
    """A few words in bold or italics above a list. With a colon they announce it, and with a full stop, instruct."""
    is_emphasised = tag.name == "p" and [getattr(child, "name", None) for child in tag.children] in (["strong"], ["em"])
    following = tag.find_next_sibling() if is_emphasised else None
    is_above_list = following is not None and following.name in ("ol", "ul")
    return is_above_list and bool(re.fullmatch(r"(\S+ ){0,7}\S*[^\s.:!?]", _text(tag)))


def _contents(tag: Tag, place: Place, depth: int) -> Iterator[Block]:
    text = ""
    for child in [*tag.children, None]:
        is_picture = isinstance(child, Tag) and (child.name == "img" or child.find("img") is not None)
        is_block = isinstance(child, Tag) and child.name in _BLOCKS
        if child is not None and not is_block:
            if is_picture and isinstance(child, Tag):
                yield from _pictures(child, place)
            text += _text(child)
            continue
        if text := tidy(_ALERT.sub(lambda alert: f"{alert[1].capitalize()}: ", text.strip())):
            yield Paragraph(text, place, depth)
        text = ""
        if isinstance(child, Tag):
            yield from _blocks(child, place, depth)


def _row(row: Tag, place: Place) -> TableRow:
    cells = []
    for cell in row.find_all(["td", "th"]):
        span = str(cell.get("colspan", "1"))
        cells += [tidy(_text(cell)), *[""] * (int(span) - 1 if re.fullmatch(r"\d\d?", span) else 0)]
    if row.strong and not row.th and _text(row.strong) == _text(row).strip():
        cells = [cell and f"{cell.removesuffix(':')}:" for cell in cells]  # Alone and in bold, it heads a group.
    return TableRow(place, cells, list(_pictures(row, place)))


def _pictures(tag: Tag, place: Place) -> Iterator[Picture]:
    for image in [tag] if tag.name == "img" else tag.find_all("img"):
        if (link := str(image.get("src", ""))) and not link.startswith("data:"):
            yield Picture(place, link)


def _text(node: object) -> str:
    if isinstance(node, Tag):
        return "\n" if node.name == "br" else "".join(_text(child) for child in node.children)
    return node.replace("\n", " ") if isinstance(node, NavigableString) and not isinstance(node, Comment) else ""


def _place_of(tag: Tag, outer: Place) -> Place:
    return Place(outer.path, str(tag.get("line", outer.where)))
