"""Labelled sentences as the networks' inputs and targets, in batches of about one length."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import torch
from torch import Tensor

from kitter.extraction.card import Labels
from kitter.extraction.pieces import Cutter, Window, encoder_inputs, padded
from kitter.extraction.sentences import Sentence

_OPENING_KEPT_EVERY = 4


@dataclass(frozen=True)
class Example:
    window: Window
    spans: list[tuple[int, int, int]]
    """First token, last token and type."""
    links: list[tuple[int, int, int]]
    """Head, tail and type."""


@dataclass(frozen=True)
class Batch:
    pieces: Tensor
    bounds: Tensor
    spans: Tensor
    links: Tensor

    @classmethod
    def of(cls, examples: Sequence[Example], device: torch.device) -> "Batch":
        arrays = (
            *encoder_inputs([example.window for example in examples]),
            padded([example.spans for example in examples], width=3),
            padded([example.links for example in examples], width=3),
        )
        return cls(*(torch.from_numpy(array).to(device) for array in arrays))


def with_varied_openings(sentences: Sequence[Sentence]) -> list[Sentence]:
    """Most lose the unlabelled tags, numbers and bullets that they open with.

    A model that has always seen one there learns that a sentence's first word is no entity.
    """
    return [_without_opening(each) if index % _OPENING_KEPT_EVERY else each for index, each in enumerate(sentences)]


def examples_of(sentence: Sentence, cutter: Cutter, labels: Labels) -> Iterator[Example]:
    """A label that reaches from one window into the next is left out."""
    spans = [(entity.start, entity.end - 1, labels.entities.index(entity.type)) for entity in sentence.entities]
    for window in cutter.windows(sentence.tokens):
        first = window.first_token
        own = sorted({span for span in spans if first <= span[0] and span[1] < first + len(window.bounds)})
        links = [
            (own.index(spans[relation.head]), own.index(spans[relation.tail]), labels.relations.index(relation.type))
            for relation in sentence.relations
            if len({spans[relation.head], spans[relation.tail]}.intersection(own)) == 2
        ]
        yield Example(window, [(start - first, last - first, kind) for start, last, kind in own], links)


def shuffled_batches(examples: Sequence[Example], size: int, draw: random.Random) -> list[Sequence[Example]]:
    """Lengths are blurred a little, so that a batch has little padding and yet other members each time."""
    by_length = sorted(examples, key=lambda example: len(example.window.pieces) * draw.uniform(0.9, 1.1))
    batches: list[Sequence[Example]] = [by_length[start : start + size] for start in range(0, len(examples), size)]
    draw.shuffle(batches)
    return batches


def targets(pairs: Tensor, logits: Tensor) -> Tensor:
    """Spans or links as flags in the shape of `logits`."""
    true = torch.zeros_like(logits, dtype=torch.bool)
    rows, columns = torch.nonzero(pairs[..., 0] >= 0, as_tuple=True)
    one, other, kind = pairs[rows, columns].unbind(1)
    true[rows, kind, one, other] = True
    return true


def _without_opening(sentence: Sentence) -> Sentence:
    first_word = next((index for index, token in enumerate(sentence.tokens) if token[:1].isalpha()), 0)
    cut = min([first_word, *(entity.start for entity in sentence.entities)])
    entities = tuple(entity.moved(-cut) for entity in sentence.entities)
    return Sentence(tokens=sentence.tokens[cut:], entities=entities, relations=sentence.relations)
