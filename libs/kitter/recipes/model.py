"""A recipe as people write it."""

from collections import Counter
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    NonNegativeFloat,
    PositiveFloat,
    SerializerFunctionWrapHandler,
    model_serializer,
    model_validator,
)

from kitter.files.documents import Document

MAX_STEPS = 2_000
MAX_PARTS = 2_000
MAX_TEXT = 2_000
FETCH_S = 10.0
"""About how long one delivery takes."""
USUAL_STEP_S = 18.0
"""For a step that does not give its `seconds`."""


def _printable(name: str) -> str:
    if not name.isprintable():
        raise ValueError(f"{name!r} holds a tab, a line break or another character that cannot be shown")
    return name


def _lower(choice: object) -> object:
    return choice.strip().lower() if isinstance(choice, str) else choice


Name = Annotated[str, Field(min_length=1, max_length=200), AfterValidator(_printable)]
Text = Annotated[str, Field(min_length=1, max_length=MAX_TEXT)]
Count = Annotated[int, Field(gt=0, le=1_000_000)]
Evidence = Literal["fixture", "tray", "touch", "value"]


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
    number: Name | None = None
    amount: Name | None = None
    """How much one of it is, for what is measured and not counted: `0.4 m`."""
    shape: Name | None = None
    """A word such as `cylinder`, or for the simulator an STL file: a path from the recipe's file."""
    grip: Name | None = None
    variants: tuple[Name, ...] = ()
    """The builds of its bill that need it. Empty: all."""
    sources: tuple[Text, ...] = ()


class Doubt(Document):
    """Something that an import read in a sentence, and that a person should confirm."""

    name: Name
    """One of the sentence's `names`."""
    wording: Text
    """The sentence's own words for it."""
    origin: Literal["extracted", "aligned"]
    """Aligned: the wording was taken for a listed name. Extracted: no list has it."""
    confidence: Annotated[float, Field(ge=0, le=1)]


class Sentence(Document):
    """A sentence of the document that a step was imported from."""

    text: Text
    source: Text
    names: tuple[Name, ...] = ()
    """The step's part ids, tools and materials that it is the evidence for."""
    doubts: tuple[Doubt, ...] = ()


class Limit(Document):
    """What a tool or a gauge must report."""

    min: float | None = None
    max: float | None = None
    unit: Name | None = None
    count: Annotated[int, Field(gt=0, le=1_000)] = 1
    """How many values must pass."""

    @model_validator(mode="after")
    def _bounds_a_range(self) -> Self:
        if self.min is None and self.max is None:
            raise ValueError("a limit needs a 'min', a 'max' or both")
        if self.min is not None and self.max is not None and self.min > self.max:
            raise ValueError(f"no value is at least {self.min:g} and at most {self.max:g}")
        return self


class Step(Document):
    id: Name
    text: Text
    after: tuple[Name, ...] = ()
    optional: bool = False
    parts: dict[Name, Count] | None = None
    """None: unknown, to be predicted. Empty: it uses none."""
    works_on: tuple[Name, ...] = Field(default=(), exclude=True)
    """Parts that it handles, but that another step takes. A file lists them under `parts`, with a count of 0."""
    tools: tuple[Name, ...] = ()
    materials: tuple[Name, ...] = ()
    operation: Name | None = None
    evidence: Annotated[Evidence | None, BeforeValidator(_lower)] = None
    """None: its values if it has limits, else the tray if the robot brings any of its parts, else a touch."""
    limits: dict[Name, Limit] = Field(default_factory=dict)
    """By the quantity that is measured."""
    hides: tuple[Name, ...] = ()
    """The parts that the camera cannot see once it is complete: earlier steps' that it covers, or its own."""
    standards: tuple[Text, ...] = ()
    precautions: tuple[Text, ...] = ()
    seconds: NonNegativeFloat | None = None
    picture: Text | None = None
    """A path from the recipe's file, or a URL."""
    sentences: tuple[Sentence, ...] = ()

    @model_validator(mode="before")
    @classmethod
    def _set_zeros_apart(cls, fields: Any) -> Any:
        if not isinstance(fields, dict) or not isinstance(parts := fields.get("parts"), dict):
            return fields
        taken = {part: count for part, count in parts.items() if count not in (0, "0")}
        return {"works_on": [part for part in parts if part not in taken], **fields, "parts": taken}

    @model_serializer(mode="wrap")
    def _write_zeros(self, serialize: SerializerFunctionWrapHandler) -> Any:
        fields = serialize(self)
        if fields.get("parts") is not None:
            fields["parts"] |= {part: 0 for part in self.works_on if part not in fields["parts"]}
        return fields


class Recipe(Document):
    format: Annotated[int, Field(ge=1, le=1)] = 1
    product: Name
    family: Name | None = None
    parts: Annotated[dict[Name, Part], Field(max_length=MAX_PARTS)]
    tools: tuple[Name, ...] = ()
    """To have on the bench, though no step names them. Likewise `materials`."""
    materials: tuple[Name, ...] = ()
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
