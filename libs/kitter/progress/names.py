"""What people call a unit's parts and steps."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple, Self

from kitter.v1.recipe_pb2 import PartCount, Recipe
from kitter.v1.state_pb2 import Progress


class Names(NamedTuple):
    """An id that has no name here stands for itself."""

    parts: Mapping[str, str]
    steps: Mapping[str, str]

    @classmethod
    def of(cls, source: Recipe | Progress) -> Self:
        steps = source.steps if isinstance(source, Recipe) else [entry.step for entry in source.steps]
        return cls({part.id: part.name for part in source.parts}, {step.id: step.text for step in steps})

    def part(self, part: str) -> str:
        return self.parts.get(part) or part

    def step(self, step: str) -> str:
        """A step's name is its instruction, which needs quotes within a sentence."""
        return f"“{text.rstrip('.')}”" if (text := self.steps.get(step)) else step

    def listing(self, parts: Iterable[PartCount]) -> str:
        named = ((each.count, self.part(each.part)) for each in parts)
        return ", ".join(name if count == 1 else f"{count} x {name}" for count, name in named) or "nothing"


IDS = Names({}, {})
"""For the terminal, where people type the ids that they read."""
