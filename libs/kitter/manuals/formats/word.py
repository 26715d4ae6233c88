"""Read a Word document."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import docx
import docx.table
import docx.text.paragraph

from kitter.manuals.blocks import Block, Heading, Paragraph, Picture, Place, Table, TableRow, tidy
from kitter.manuals.formats.limits import reading, refuse_large_contents
from kitter.manuals.formats.lines import MARKER

_BOLD_HEADING_LEVEL = 8


def read_word(path: Path) -> list[Block]:
    with reading(path, "a Word document"):
        refuse_large_contents(path)
        document = docx.Document(str(path))
        blocks: list[Block] = []
        tables = paragraphs = 0
        # Content controls hold text too, but the one with a `docPartGallery` is the table of contents.
        controlled = "./w:sdt[not(.//w:docPartGallery)]/w:sdtContent"
        for element in document.element.body.xpath(f"./w:p | ./w:tbl | {controlled}/w:p | {controlled}/w:tbl"):
            if element.tag.endswith("}tbl"):
                tables += 1
                blocks.append(_table(docx.table.Table(element, document), Place(path, f"table {tables}")))
            else:
                paragraphs += 1
                place = Place(path, f"paragraph {paragraphs}")
                blocks += _paragraph(docx.text.paragraph.Paragraph(element, document), place)
                blocks += _pictures(element, document.part, place)
        return blocks


def _paragraph(paragraph: docx.text.paragraph.Paragraph, place: Place) -> Iterator[Block]:
    text = _text(paragraph._p)
    style = (paragraph.style.name or "").lower() if paragraph.style else ""
    if not text or style.startswith("toc"):
        return
    depth, numbered = _list_of(paragraph)
    if heading := re.fullmatch(r"heading (\d)|title", style):
        yield Heading(" ".join(text.split()), place, int(heading[1] or 0))
    elif depth:
        yield Paragraph(text, place, depth, numbered, not numbered)
    elif typed := MARKER.match(text):
        yield Paragraph(text[typed.end() :], place, 1, bool(typed["number"]), not typed["number"])
    elif len(text) < 60 and text[-1] not in ".!" and all(run.bold for run in paragraph.runs if run.text.strip()):
        yield Heading(" ".join(text.split()), place, _BOLD_HEADING_LEVEL)
    else:
        yield Paragraph(text, place)


def _list_of(paragraph: docx.text.paragraph.Paragraph) -> tuple[int, bool]:
    """How deep in a list it is, and whether that is numbered. Word keeps this in the paragraph or in its style."""
    holders = [paragraph._p, *([paragraph.style.element] if paragraph.style else [])]
    for numbering in (found for holder in holders for found in holder.xpath("./w:pPr/w:numPr")):
        list_id, level = (int(each.val) if each is not None else 0 for each in (numbering.numId, numbering.ilvl))
        if not list_id:
            break
        formats = paragraph.part.numbering_part.element.xpath(  # type: ignore[attr-defined]
            f'./w:abstractNum[@w:abstractNumId=../w:num[@w:numId="{list_id}"]/w:abstractNumId/@w:val]'
            f'/w:lvl[@w:ilvl="{level}"]/w:numFmt/@w:val'
        )
        return level + 1, bool(formats) and formats[0] not in ("bullet", "none")
    return 0, False


def _table(table: docx.table.Table, place: Place) -> Table:
    rows = []
    for number, row in enumerate(table.rows, 1):
        row_place = Place(place.path, f"{place.where} row {number}")
        cells = [""] * row.grid_cols_before
        for cell in row._tr.tc_lst:
            cells += ["\n".join(filter(None, map(_text, cell.xpath(".//w:p")))), *[""] * (cell.grid_span - 1)]
        rows.append(TableRow(row_place, cells, list(_pictures(row._tr, table.part, row_place))))
    return Table(rows)


def _text(paragraph: Any) -> str:
    """As it reads with tracked changes accepted."""
    return tidy("".join(run.text for run in paragraph.xpath("./w:r | ./*[not(self::w:del or self::w:moveFrom)]//w:r")))


def _pictures(element: Any, part: Any, place: Place) -> Iterator[Picture]:
    for relation in element.xpath(".//a:blip/@r:embed"):
        image = part.related_parts[relation]
        yield Picture(place, lambda image=image: (f".{image.partname.ext}", image.blob))  # type: ignore[misc]
