"""Put the words of a PDF's page in reading order."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from pdfplumber.page import Page
from pdfplumber.utils.clustering import cluster_objects

from kitter.manuals.blocks import Picture, Place, Table, tidy
from kitter.manuals.formats.lines import MARKER, Line
from kitter.manuals.headers import known_headers


class Box(NamedTuple):
    """In points from the page's top left corner."""

    left: float
    top: float
    right: float
    bottom: float

    def holds(self, other: "Box") -> bool:
        x, y = (other.left + other.right) / 2, (other.top + other.bottom) / 2
        return self.left <= x <= self.right and self.top <= y <= self.bottom


@dataclass(frozen=True)
class Run:
    """Words on one line with no wide gap between them."""

    text: str
    box: Box
    size: int
    bold: bool


def runs_of(page: Page) -> Iterator[Run]:
    words = [word for word in page.extract_words(return_chars=True, x_tolerance_ratio=0.15) if word["upright"]]
    for row in cluster_objects(words, "bottom", 3):
        groups: list[list[dict[str, Any]]] = []
        for word in sorted(row, key=lambda word: word["x0"]):
            last = groups[-1] if groups else []
            after_marker = len(last) == 1 and MARKER.fullmatch(last[0]["text"] + " ")
            if last and word["x0"] - last[-1]["x1"] < word["height"] * (4 if after_marker else 1.2):
                last.append(word)
            else:
                groups.append([word])
        for group in groups:
            letters = [char for word in group for char in word["chars"]]
            box = Box(group[0]["x0"], group[-1]["top"], group[-1]["x1"], group[-1]["bottom"])
            bold = all("bold" in char["fontname"].lower() for char in letters)
            if text := tidy(" ".join(word["text"] for word in group)):
                yield Run(text, box, round(letters[-1]["size"]), bold)


def lines_of(
    runs: Sequence[Run],
    others: Sequence[tuple[Box, Table | Picture]],
    place: Place,
    *,
    body_size: int,
    slide_height: float | None,
) -> Iterator[Line | Table | Picture]:
    """The page's lines, with its tables and pictures among them. On a slide, only the top can be a heading."""
    has_header = any(known_headers([run.text for run in row]) > 1 for row in _rows(runs))
    waiting = sorted(others, key=lambda other: other[0].top)
    for column in _text_boxes(runs) if slide_height and not has_header else _columns(runs):
        left, right = min(run.box.left for run in column), max(run.box.right for run in column)
        above: Run | None = None
        for row in _rows(column):
            first = row[0]
            for other in [each for each in waiting if each[0].top < first.box.top - 2 and not slide_height]:
                if other[0].left < right and other[0].right > left:
                    waiting.remove(other)
                    above = None
                    yield other[1]
            stands_out = first.size > body_size * 1.1 or (first.bold and not first.text.endswith((".", "!", ",")))
            may_head = first.box.top < slide_height * 0.12 if slide_height else len(row) == 1
            level = max(1, 200 - 2 * first.size - first.bold) if stands_out and may_head else 0
            cells = [(run.box.left / max(body_size, 1), run.text) for run in row]
            yield Line(place, cells, above is not None and _is_wrapped(first, above, right), level)
            above = row[-1]
    yield from (other for box, other in sorted(waiting, key=lambda each: -_area(each[0]) if slide_height else 0))


def _area(box: Box) -> float:
    return (box.right - box.left) * (box.bottom - box.top)


def _rows(runs: Sequence[Run]) -> list[list[Run]]:
    rows = cluster_objects([(run.box.bottom, run) for run in runs], lambda pair: pair[0], 3)
    return [sorted((run for _, run in row), key=lambda run: run.box.left) for row in rows]


def _is_below(run: Run, above: Run) -> bool:
    return run.size == above.size and -0.3 * run.size < run.box.top - above.box.bottom < 0.75 * run.size


def _is_wrapped(run: Run, above: Run, right_edge: float) -> bool:
    """A line was wrapped if its first word would not have fitted on the line above."""
    word_width = (run.box.right - run.box.left) * (len(run.text.split()[0]) + 2) / len(run.text)
    was_full = above.box.right + word_width > right_edge and len(above.text.split()) > 3
    is_list = run.text[0].isdigit() and (above.text[0].isdigit() or run.text.split()[1:2] == ["x"])
    return _is_below(run, above) and not is_list and (was_full or run.text[0].islower())


def _text_boxes(runs: Sequence[Run]) -> list[list[Run]]:
    boxes: list[list[Run]] = []
    for run in (run for row in _rows(runs) for run in row):
        for box in boxes:
            if _is_below(run, box[-1]) and run.box.left < box[-1].box.right and box[-1].box.left < run.box.right:
                box.append(run)
                break
        else:
            boxes.append([run])
    return boxes


def _columns(runs: Sequence[Run]) -> list[list[Run]]:
    """Two columns, if a gutter has lines of prose on both sides. What crosses it at the top goes first."""
    prose = [run for run in runs if len(run.text.split()) > 4]
    for gutter in sorted({run.box.left - 1 for run in prose}):
        start = max((run.box.bottom for run in prose if run.box.left < gutter < run.box.right), default=0)
        below = [run for run in runs if run.box.top >= start]
        sides = [[run for run in below if (run.box.left > gutter) == is_right] for is_right in (False, True)]
        is_table = any(known_headers([run.text for run in row]) > 1 for row in _rows(below))
        if not is_table and all(sum(run in prose for run in side) > 2 for side in sides):
            return [column for column in ([run for run in runs if run.box.top < start], *sides) if column]
    return [list(runs)] if runs else []
