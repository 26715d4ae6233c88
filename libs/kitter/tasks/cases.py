"""Tasks in words: an object, its states before and after, and the verbs that lead from one to the other."""

import re
import unicodedata
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Annotated, NamedTuple

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, JsonValue

from kitter.errors import BadInput
from kitter.files.lines import read_lines

MAX_MB = 50
MAX_KNOWN = 5_000
MAX_PROPERTIES = 100
MAX_STEPS = 100
MAX_DIFFERENT_STEPS = 5_000

Word = Annotated[str, Field(min_length=1, max_length=300)]
States = Annotated[
    tuple[Word, ...], BeforeValidator(lambda given: [given] if isinstance(given, str) else given), Field(max_length=50)
]


class _Line(BaseModel):
    model_config = ConfigDict(frozen=True, str_strip_whitespace=True, coerce_numbers_to_str=True)


class Step(_Line):
    verb: Word
    object: str = ""


class Move(NamedTuple):
    """A step without its task's own object, so that it can be copied to another."""

    verb: str
    object: str | None
    """None for the task's own."""


Pattern = tuple[Move, ...]


class Case(_Line):
    task: Word
    object: Word
    skill: str = ""
    """Left out: tasks with the same goal are of one skill."""
    group: str = ""
    properties: Annotated[dict[str, JsonValue], Field(max_length=MAX_PROPERTIES)] = {}
    initial: States = ()
    goal: States

    @cached_property
    def before(self) -> tuple[str, ...]:
        return self._plain(self.initial)

    @cached_property
    def after(self) -> tuple[str, ...]:
        return self._plain(self.goal)

    @property
    def skill_key(self) -> str:
        return folded(self.skill) or ", ".join(self.after)

    def steps(self, pattern: Pattern) -> tuple[Step, ...]:
        return tuple(Step(verb=verb, object=self.object if name is None else name) for verb, name in pattern)

    def _plain(self, states: Sequence[str]) -> tuple[str, ...]:
        own = re.compile(rf"(?<![^\W_]){re.escape(folded(self.object))}(?![^\W_])")
        return tuple(sorted({own.sub("it", folded(state)) for state in states}))


class KnownCase(Case):
    actions: Annotated[tuple[Step, ...], Field(min_length=1, max_length=MAX_STEPS)]

    @cached_property
    def pattern(self) -> Pattern:
        own = folded(self.object)
        return tuple(Move(step.verb, None if folded(step.object) == own else step.object) for step in self.actions)


def folded(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split()).removesuffix(".")


def are_skills_groups(known: Sequence[Case]) -> bool:
    """Whether goals are worded for each object, so that it is the groups which tell the skills apart."""
    goals, groups = {case.skill_key for case in known}, {case.group for case in known}
    is_nested = len({(case.skill_key, case.group) for case in known}) == len(goals)
    return is_nested and 1 < len(groups) <= len(known) / 2 < len(goals) and not any(case.skill for case in known)


def read_known(path: Path) -> list[KnownCase]:
    known = list(read_lines(path, KnownCase, max_mb=MAX_MB))
    if not 0 < len(known) <= MAX_KNOWN:
        raise BadInput(f"{path}: holds {f'more than the limit of {MAX_KNOWN:,} tasks' if known else 'no task'}")
    if len({move for case in known for move in case.pattern}) > MAX_DIFFERENT_STEPS:
        raise BadInput(f"{path}: holds more than the limit of {MAX_DIFFERENT_STEPS:,} different actions")
    return known


def read_new(path: Path) -> list[Case]:
    """Any `actions` are not looked at."""
    return list(read_lines(path, Case, max_mb=MAX_MB))
