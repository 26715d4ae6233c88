"""What every method answers."""

from collections.abc import Iterator, Sequence
from typing import Protocol

from pydantic import BaseModel, computed_field

from kitter.tasks.cases import Case, Step

LEAST_SURE = 0.5
CASES_A_BATCH = 128


class Answer(BaseModel):
    task: str
    actions: tuple[Step, ...] = ()
    source: str | None = None
    """The known task that was copied; None if nothing is near enough."""
    confidence: float = 0.0
    decided_by: tuple[str, ...] = ()
    added: tuple[Step, ...] = ()
    """Those of the actions that the source lacks."""

    @computed_field  # type: ignore[prop-decorator]
    @property
    def sure(self) -> bool:
        return self.confidence > LEAST_SURE


class Method(Protocol):
    def answer(self, cases: Sequence[Case]) -> list[Answer]: ...


def answer_all(method: Method, cases: Sequence[Case]) -> Iterator[Answer]:
    """Each case is judged alone: no answer depends on which others were asked."""
    for start in range(0, len(cases), CASES_A_BATCH):
        yield from method.answer(cases[start : start + CASES_A_BATCH])
