"""The gate's rule, whatever the kind of model."""

from dataclasses import dataclass

from kitter.v1 import archive_pb2 as pb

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
            verdict=verdict, passed=passed, reason=reason, questions=self.questions, old=self.old, new=self.new
        )
