"""A recipe as people write it."""

from collections import Counter
from typing import Annotated, Literal

from pydantic import AfterValidator, BeforeValidator, Field, PositiveFloat

from kitter.files.documents import Document

MAX_STEPS = 2_000
MAX_PARTS = 2_000


def _printable(name: str) -> str:
    if not name.isprintable():
        raise ValueError(f"{name!r} holds a tab, a line break or another character that cannot be shown")
    return name


def _lower(choice: object) -> object:
    return choice.strip().lower() if isinstance(choice, str) else choice


Name = Annotated[str, Field(min_length=1, max_length=200), AfterValidator(_printable)]
Text = Annotated[str, Field(min_length=1, max_length=2_000)]
Count = Annotated[int, Field(gt=0, le=1_000_000)]
Evidence = Literal["fixture", "tray", "touch"]


class Part(Document):
    """A line of the bill of materials."""

    name: Text
    quantity: Count
    """How many one unit takes in all."""
    supply: Annotated[Literal["robot", "operator"], BeforeValidator(_lower)] = "robot"
    size_mm: tuple[PositiveFloat, PositiveFloat, PositiveFloat] | None = None
    """Length, width and height as it lies in its bin. The gripper closes across the width."""
    mass_g: PositiveFloat | None = None
    fragile: bool = False


class Step(Document):
    id: Name
    text: Text
    after: tuple[Name, ...] = ()
    parts: dict[Name, Count] | None = None
    """None: unknown, to be predicted. Empty: it uses none."""
    tools: tuple[Name, ...] = ()
    operation: Name | None = None
    evidence: Annotated[Evidence | None, BeforeValidator(_lower)] = None
    """None: the tray if the robot brings any of its parts, else a touch."""
    precautions: tuple[Text, ...] = ()


class Recipe(Document):
    format: Annotated[int, Field(ge=1, le=1)] = 1
    product: Name
    family: Name | None = None
    parts: Annotated[dict[Name, Part], Field(max_length=MAX_PARTS)]
    steps: Annotated[tuple[Step, ...], Field(max_length=MAX_STEPS)]

    def parts_used(self) -> Counter[str]:
        """How many of each part the steps are known to use."""
        used: Counter[str] = Counter()
        for step in self.steps:
            used.update(step.parts or {})
        return used

    def parts_left(self) -> Counter[str]:
        """What the bill lists and no step is known to use."""
        return Counter({name: part.quantity for name, part in self.parts.items()}) - self.parts_used()
