"""A document of any format, as headings, paragraphs, list items, tables and pictures."""

import re
import unicodedata
from collections.abc import Callable, Container, Iterator, Sequence
from dataclasses import dataclass
from itertools import count
from pathlib import Path


@dataclass(frozen=True)
class Place:
    """Where something stands in a file."""

    path: Path
    where: str
    """A line number, or words such as `page 3`."""

    def __str__(self) -> str:
        return f"{self.path}:{self.where}"

    @property
    def is_page(self) -> bool:
        return self.where.startswith("page ")

    @property
    def source(self) -> str:
        """Without the folder, so that a recipe does not depend on where its documents lay."""
        return f"{self.path.name}:{self.where}"


@dataclass(frozen=True)
class Note:
    """Something that import could not place, or had to decide."""

    kind: str
    message: str
    place: Place


@dataclass(frozen=True)
class Heading:
    text: str
    place: Place
    level: int


@dataclass(frozen=True)
class Paragraph:
    text: str
    """A line break in it was made on purpose; wrapped lines are joined."""
    place: Place
    depth: int = 0
    """How many lists it is in."""
    numbered: bool = False
    """Whether it opens an item of a numbered list."""
    bulleted: bool = False


@dataclass(frozen=True)
class Picture:
    place: Place
    content: str | Callable[[], tuple[str, bytes]]
    """A path or URL as the document has it, or a function that returns an embedded picture's suffix and bytes."""


@dataclass(frozen=True)
class TableRow:
    place: Place
    cells: Sequence[str]
    pictures: Sequence[Picture] = ()

    def __getitem__(self, column: int | None) -> str:
        return self.cells[column] if column is not None and column < len(self.cells) else ""


@dataclass(frozen=True)
class Table:
    rows: Sequence[TableRow]


@dataclass(frozen=True)
class Slide:
    """The start of a page that stands by itself."""


Block = Heading | Paragraph | Picture | Table | Slide


@dataclass(frozen=True)
class Section:
    """The blocks between one heading and the next."""

    headings: tuple[Heading, ...]
    """From the outermost to its own."""
    blocks: list[Paragraph | Picture | Table]
    is_slide: bool = False

    @property
    def titles(self) -> tuple[str, ...]:
        return tuple(heading.text for heading in self.headings)

    @property
    def grids(self) -> list[Sequence[TableRow]]:
        """The rows of each table. Those on pages count as one, since a page break parts a table from its header."""
        tables = [block.rows for block in self.blocks if isinstance(block, Table) and block.rows]
        return [[row for rows in tables for row in rows]] if tables and tables[0][0].place.is_page else tables


def sections_of(blocks: Sequence[Block]) -> Iterator[Section]:
    section = Section((), [])
    for block in blocks:
        if isinstance(block, Slide):
            yield section
            section = Section((), [], is_slide=True)
        elif isinstance(block, Heading):
            yield section
            outer = (heading for heading in section.headings if heading.level < block.level)
            section = Section((*outer, block), [], section.is_slide)
        else:
            section.blocks.append(block)
    yield section


def tidy(text: str) -> str:
    """Compose accents, and drop control characters, empty lines and doubled spaces."""
    text = re.sub(r"\x1b\[[\d;]*m|[\x00-\x08\x0e-\x1f\x7f\xad\u200b\ufeff]", "", unicodedata.normalize("NFC", text))
    return "\n".join(" ".join(words) for line in text.splitlines() if (words := line.split()))


def one_line(text: str) -> str:
    """Fit for a name in a recipe."""
    return "".join(character for character in " ".join(text.split()) if character.isprintable())[:200].strip()


def slug(text: str) -> str:
    words = re.findall(r"[^\W_]+(?:(?<=\d)[.,]\d[^\W_]*)?", unicodedata.normalize("NFKC", text).casefold())
    joined = "-".join(words).replace(",", ".")
    return joined if len(joined) <= 60 else joined[:61].rsplit("-", 1)[0]


def unused_id(wanted: str, taken: Container[str]) -> str:
    numbered = (wanted if number == 1 else f"{wanted}-{number}" for number in count(1))
    return next(candidate for candidate in numbered if candidate not in taken)
