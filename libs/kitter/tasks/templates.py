"""Task templates: the actions that perform one skill on one known object."""

from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field, NonNegativeFloat, PositiveFloat

from kitter.errors import BadInput
from kitter.files.documents import Document, YamlFile


class KnownObject(Document):
    name: str
    size_mm: tuple[PositiveFloat, PositiveFloat, PositiveFloat]
    mass_g: PositiveFloat
    fragile: bool = False


class TemplateAction(Document):
    do: Literal["move", "surround", "grasp", "lift", "insert", "release"]
    at: Literal["source", "target"]
    height_mm: NonNegativeFloat = 0
    opening_mm: NonNegativeFloat = 0
    force_n: NonNegativeFloat = 0
    speed_share: Annotated[float, Field(gt=0, le=1)] = 1


class Template(Document):
    format: Annotated[int, Field(ge=1, le=1)] = 1
    skill: str
    object: KnownObject
    actions: Annotated[tuple[TemplateAction, ...], Field(min_length=1)]


def read_templates(folder: Path) -> dict[str, Template]:
    """Every template in `folder`, by its file's name."""
    templates = {path.stem: YamlFile(path).as_model(Template) for path in sorted(folder.glob("*.yaml"))}
    if not templates:
        raise BadInput(f"{folder}: holds no template (*.yaml)")
    return templates
