"""An extractor's card: what it learned from, how well it did, and what its networks' outputs mean."""

from collections.abc import Sequence
from typing import Annotated, Literal

from pydantic import Field

from kitter.extraction.sentences import Sentence
from kitter.files.documents import Document
from kitter.files.models import Checksums


class Labels(Document):
    """What the training sentences show to be possible. The types are in the order of the networks' channels."""

    entities: tuple[str, ...]
    relations: tuple[str, ...]
    rules: tuple[tuple[str, str, str], ...]
    """Head type, relation and tail type."""
    overlap: bool
    """Whether a token can be part of two entities."""

    @classmethod
    def of(cls, sentences: Sequence[Sentence]) -> "Labels":
        rules = {
            (sentence.entities[relation.head].type, relation.type, sentence.entities[relation.tail].type)
            for sentence in sentences
            for relation in sentence.relations
        }
        covered = [[token for each in set(s.entities) for token in range(each.start, each.end)] for s in sentences]
        return cls(
            entities=tuple(sorted({entity.type for sentence in sentences for entity in sentence.entities})),
            relations=tuple(sorted({relation for _, relation, _ in rules})),
            rules=tuple(sorted(rules)),
            overlap=any(len(tokens) > len(set(tokens)) for tokens in covered),
        )


class Card(Document):
    format: Literal[1] = 1
    kind: Literal["extractor"] = "extractor"
    version: str
    """Derived from its files."""
    encoder: str
    adversarial: bool
    seed: int
    steps: int
    data_sha256: str
    metrics: dict[str, float] = Field(default_factory=dict)
    """On validation sentences, if there were any."""
    threshold: Annotated[float, Field(gt=0, lt=1)] = 0.5
    """The least probability of an entity or a relation that is reported."""
    labels: Labels
    max_pieces: Annotated[int, Field(ge=16, le=512)]
    """The most word pieces that the encoder reads at once."""
    files: Checksums
