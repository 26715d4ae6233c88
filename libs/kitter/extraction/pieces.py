"""Cut sentences into windows of word pieces, and lay windows side by side for the encoder."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

Ints = NDArray[np.int64]

_MOST_PIECES_A_TOKEN = 10


@dataclass(frozen=True)
class Window:
    """As many of a sentence's tokens as the encoder reads at once. Nearly always, that is all of them."""

    first_token: int
    pieces: list[int]
    bounds: list[tuple[int, int]]
    """The first and the last piece of each token."""


class Cutter:
    def __init__(self, tokenizer_json: str, max_pieces: int) -> None:
        self._tokenizer = Tokenizer.from_str(tokenizer_json)
        self._tokenizer.no_padding()
        self._tokenizer.no_truncation()
        self._tokenizer.encode_special_tokens = True  # A "<s>" in a manual is text.
        # RoBERTa's states of a text's first word are unlike those of any other, so a dash takes that place.
        *self._opening, self._closing = self._tokenizer.encode(" -").ids
        self._max_pieces = max_pieces

    def windows(self, tokens: Sequence[str]) -> Iterator[Window]:
        first, pieces, bounds = 0, [*self._opening], list[tuple[int, int]]()
        for index, token in enumerate(tokens):
            own = self._tokenizer.encode(f" {token}", add_special_tokens=False).ids[:_MOST_PIECES_A_TOKEN]
            own = own or [self._closing]
            if len(pieces) + len(own) >= self._max_pieces:
                yield Window(first, [*pieces, self._closing], bounds)
                first, pieces, bounds = index, [*self._opening], []
            bounds.append((len(pieces), len(pieces) + len(own) - 1))
            pieces += own
        if bounds:
            yield Window(first, [*pieces, self._closing], bounds)


def encoder_inputs(windows: Sequence[Window]) -> tuple[Ints, Ints]:
    """Pieces [windows, pieces] and bounds [windows, tokens, 2]."""
    return padded([window.pieces for window in windows]), padded([window.bounds for window in windows], width=2)


def padded(rows: Sequence[Sequence[Any]], width: int | None = None) -> Ints:
    """Rows of numbers, or of `width` numbers each, filled up with -1 to the same length of at least one."""
    table = np.full((len(rows), max(1, *map(len, rows)), *([width] if width else [])), -1, np.int64)
    for index, row in enumerate(rows):
        if row:
            table[index, : len(row)] = row
    return table
