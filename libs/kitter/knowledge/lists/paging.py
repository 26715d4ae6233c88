"""What the lists that are searched and read a page at a time have in common."""

from collections.abc import Sequence
from typing import Protocol, TypeVar

from kitter.files.names import check_text

MOST_A_PAGE = 200
TURN_S = 0.2
"""So long one call goes on reading a list into memory, since the store does one thing at a time."""

Item = TypeVar("Item")


class Paged(Protocol):
    offset: int
    count: int


def size_of(request: Paged) -> int:
    return min(request.count or MOST_A_PAGE, MOST_A_PAGE)


def page_of(items: Sequence[Item], request: Paged) -> Sequence[Item]:
    return items[request.offset : request.offset + size_of(request)]


def words_of(text: str) -> list[str]:
    words = text.lower().split()
    check_text("search", " ".join(words))
    return words


def holds_words(lower_case: str, words: Sequence[str]) -> bool:
    return all(map(lower_case.__contains__, words))
