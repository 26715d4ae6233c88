"""Read a PDF: its ruled tables, its text in reading order, and its pictures."""

import io
import logging
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import Any

import pdfplumber
from pdfplumber.page import Page

from kitter.errors import BadInput
from kitter.manuals.blocks import Block, Picture, Place, Slide, Table, TableRow, tidy
from kitter.manuals.formats.limits import MAX_PAGES, reading
from kitter.manuals.formats.lines import Line, blocks_of
from kitter.manuals.formats.page_layout import Box, Run, lines_of, runs_of
from kitter.manuals.headers import known_headers

_PICTURE_DPI = 110
_SMALLEST_PICTURE_PT = 40
_MARGIN_SHARE = 0.13
_LEAST_LETTERS_A_PAGE = 10

Placed = tuple[Box, Table | Picture]


def read_pdf(path: Path) -> list[Block]:
    logging.getLogger("pdfminer").setLevel(logging.ERROR)
    with reading(path, "a PDF"), pdfplumber.open(path) as pdf:
        if len(pdf.pages) > MAX_PAGES:
            raise BadInput(f"{path}: more than the limit of {MAX_PAGES} pages")
        sizes = [(page.width, page.height) for page in pdf.pages]
        runs: list[list[Run]] = []
        placed: list[list[Placed]] = []
        letters = columns = 0
        for page in pdf.pages:
            place = Place(path, f"page {page.page_number}")
            tables = list(_tables(page, place, columns))
            columns = len(tables[-1][1].rows[0].cells) if tables else 0
            letters += sum(char["text"].isalpha() for char in page.chars)
            runs.append([run for run in runs_of(page) if not any(box.holds(run.box) for box, _ in tables)])
            placed.append([*tables, *_pictures(page, place)])
            page.close()
    if letters < _LEAST_LETTERS_A_PAGE * len(sizes):
        raise BadInput(f"{path}: is a scanned PDF: it has pictures of pages and no text; run OCR on it first")
    _drop_repeated(runs, placed, [height for _, height in sizes])
    letter_sizes = Counter(run.size for page_runs in runs for run in page_runs for _ in run.text)
    body_size = max(letter_sizes, key=letter_sizes.__getitem__, default=0)

    blocks: list[Block] = []
    for number, ((width, height), page_runs, others) in enumerate(zip(sizes, runs, placed, strict=True), 1):
        place = Place(path, f"page {number}")
        is_slide = width > height and not any(isinstance(other, Table) for _, other in others)
        if is_slide:
            blocks.append(Slide())
        items = lines_of(page_runs, others, place, body_size=body_size, slide_height=height if is_slide else None)
        for is_line, group in groupby(items, key=lambda item: isinstance(item, Line)):
            members: list[Any] = list(group)
            blocks += blocks_of(members) if is_line else members
    return blocks


def _tables(page: Page, place: Place, columns_before: int) -> Iterator[tuple[Box, Table]]:
    """Frames around text look like tables, so only those count that have a header or go on from the page before."""
    ruled = page.filter(lambda each: each["object_type"] != "rect" or each["stroke"] or _is_rule(each))
    for found in ruled.find_tables():
        grid = [[_cell_text(cell or "") for cell in row] for row in found.extract()]
        has_header = any(known_headers(row) > 1 or "qty:" in " ".join(row).lower() for row in grid)
        if len(grid[0]) > 1 and (has_header or len(grid[0]) == columns_before):
            rows = [TableRow(Place(place.path, f"{place.where} row {n}"), row) for n, row in enumerate(grid, 1)]
            yield Box(*found.bbox), Table(rows)


def _is_rule(rectangle: dict[str, Any]) -> bool:
    """As against a cell's shading, whose edges would add columns."""
    return bool(min(rectangle["width"], rectangle["height"]) < 3)


def _cell_text(text: str) -> str:
    return " ".join(tidy(re.sub(r"(?<=\w[_-])\n", "", text)).split())


def _pictures(page: Page, place: Place) -> Iterator[Placed]:
    left, top, right, bottom = page.bbox
    for image in page.images:
        box = Box(max(image["x0"], left), max(image["top"], top), min(image["x1"], right), min(image["bottom"], bottom))
        if min(box.right - box.left, box.bottom - box.top) >= _SMALLEST_PICTURE_PT:
            yield box, Picture(place, partial(_render, place.path, page.page_number, box))


def _render(path: Path, page_number: int, box: Box) -> tuple[str, bytes]:
    """Drawn from the page, so that it has the arrows and labels that lie over it."""
    with reading(path, "a PDF"), pdfplumber.open(path, pages=[page_number]) as pdf:
        page = pdf.pages[0]
        dpi = _PICTURE_DPI * min(1, 1200 / max(page.width, page.height))
        jpeg = io.BytesIO()
        page.crop(box).to_image(resolution=dpi, antialias=True).original.convert("RGB").save(jpeg, "JPEG", quality=85)
        return ".jpg", jpeg.getvalue()


def _drop_repeated(runs: list[list[Run]], placed: list[list[Placed]], heights: Sequence[float]) -> None:
    """Drop headers, footers and logos: what stands at one place in the margin of most pages."""

    def mark(text: str, box: Box, height: float) -> tuple[str, int] | None:
        in_margin = box.bottom < height * (_MARGIN_SHARE + 0.02 * (not text)) or box.top > height * (1 - _MARGIN_SHARE)
        is_step = re.match(r"(?i)step \d", text)
        return (re.sub(r"\d+", "0", text), round(box.top / 4)) if in_margin and not is_step else None

    pages = list(zip(runs, placed, heights, strict=True))
    seen: Counter[tuple[str, int] | None] = Counter()
    for page_runs, others, height in pages:
        seen.update({mark(run.text, run.box, height) for run in page_runs} | {mark("", b, height) for b, _ in others})
    repeated = {each for each, count in seen.items() if each and count > max(1, len(pages) / 2)}
    for page_runs, others, height in pages:
        page_runs[:] = [run for run in page_runs if mark(run.text, run.box, height) not in repeated]
        others[:] = [(b, each) for b, each in others if isinstance(each, Table) or mark("", b, height) not in repeated]
