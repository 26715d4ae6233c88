"""Sentences with their entities and relations, and the JSON Lines files that hold them."""

import re
from pathlib import Path
from typing import Annotated, Self

from pydantic import BaseModel, ConfigDict, Field, NonNegativeInt, StringConstraints, model_validator

from kitter.files.lines import read_lines

MAX_MB = 100

_TOKEN = re.compile(r"\w+(?:[.,/]\d\w*)*|\S")
_Type = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
_Probability = Annotated[float, Field(ge=0, le=1)]


class _Frozen(BaseModel):
    model_config = ConfigDict(frozen=True)


class Entity(_Frozen):
    start: NonNegativeInt
    end: NonNegativeInt
    """Both count tokens; `end` is the first that is not part of it."""
    type: _Type
    probability: _Probability = 1.0

    def moved(self, tokens: int) -> Self:
        return self.model_copy(update={"start": self.start + tokens, "end": self.end + tokens})


class Relation(_Frozen):
    head: NonNegativeInt
    tail: NonNegativeInt
    """Both are positions among the sentence's entities."""
    type: _Type
    probability: _Probability = 1.0


class Sentence(_Frozen):
    tokens: tuple[str, ...]
    entities: tuple[Entity, ...]
    relations: tuple[Relation, ...] = ()

    @model_validator(mode="after")
    def _check_positions(self) -> Self:
        for entity in self.entities:
            if not entity.start < entity.end <= len(self.tokens):
                raise ValueError(f"no entity can run from {entity.start} to {entity.end} in {len(self.tokens)} tokens")
        for relation in self.relations:
            if (last := max(relation.head, relation.tail)) >= len(self.entities):
                raise ValueError(f"a relation names entity {last}, but there are {len(self.entities)}, counted from 0")
        return self

    def words(self, entity: Entity) -> str:
        return " ".join(self.tokens[entity.start : entity.end])


class _Unlabelled(_Frozen):
    tokens: tuple[str, ...] | None = None
    text: str | None = None

    @model_validator(mode="after")
    def _check_given(self) -> Self:
        if self.tokens is None and self.text is None:
            raise ValueError("has neither 'tokens' nor 'text'")
        return self


def tokenize(text: str) -> tuple[str, ...]:
    """Words and single signs. `M2.5x10` and `3/8` stay whole."""
    return tuple(_TOKEN.findall(text))


def read_labelled(path: Path) -> list[Sentence]:
    return list(read_lines(path, Sentence, max_mb=MAX_MB))


def read_tokens(path: Path) -> list[tuple[str, ...]]:
    """Each line's `tokens`, or those of its `text`. Labels are not looked at."""
    return [
        tokenize(line.text or "") if line.tokens is None else line.tokens
        for line in read_lines(path, _Unlabelled, max_mb=MAX_MB)
    ]
