"""The gate's rule, whatever the kind of model."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from kitter.cell.file import Cell
from kitter.home import Home
from kitter.settings import Settings
from kitter.v1 import archive_pb2 as pb
from kitter.v1.events_pb2 import Event

TOLERANCE = 0.02
"""Of the questions. Under fifty, a single answer decides."""


@dataclass(frozen=True)
class Comparison:
    questions: int
    old: pb.Tally
    new: pb.Tally
    subject: str
    """What the questions were, for people."""
    lacking: str = ""
    """Why the evidence is too little; empty if it is enough."""
    loss: str = ""
    """A loss that the totals would hide."""

    def answer(self, *, allow_little_evidence: bool) -> pb.OfferModelResponse:
        """Little evidence can be overridden only while it shows no loss."""
        allowed = TOLERANCE * self.questions
        figures = (
            f"of {self.questions} {self.subject}, it gets {self.new.right} right and {self.new.wrong} wrong; "
            f"the serving model gets {self.old.right} and {self.old.wrong}"
        )
        if self.loss:
            verdict, passed, reason = pb.VERDICT_WORSE, False, f"{self.loss}: {figures}"
        elif self.old.right - self.new.right > allowed or self.new.wrong - self.old.wrong > allowed:
            verdict, passed, reason = pb.VERDICT_WORSE, False, f"it is worse: {figures}"
        elif self.lacking:
            verdict, passed = pb.VERDICT_TOO_LITTLE_EVIDENCE, allow_little_evidence
            reason = f"there is too little evidence: {self.lacking}"
        else:
            verdict, passed, reason = pb.VERDICT_NO_WORSE, True, f"it is no worse: {figures}"
        return pb.OfferModelResponse(
            verdict=verdict,
            passed=passed,
            reason=reason,
            questions=self.questions,
            subject=self.subject,
            old=self.old,
            new=self.new,
        )


@dataclass(frozen=True)
class Site:
    """The cell that a model is offered to."""

    settings: Settings
    cell: Callable[[], Cell]
    """Read only by a gate that needs it, since a cell that never ran has no set-up."""

    @property
    def home(self) -> Home:
        return Home(self.settings.home)


class Gate(Protocol):
    """One kind's module. `old` is None where the cell uses its built-in method."""

    def check_fits(self, old: Path | None, new: Path, site: Site) -> None:
        """Raises BadInput unless `new` loads, and can answer what the cell asks."""

    def compare(self, old: Path | None, new: Path, site: Site, events: Sequence[Event]) -> Comparison: ...
