"""What the simulator is to build, and when it stops."""

from pathlib import Path
from typing import Annotated

from pydantic import Field, PositiveInt, ValidationError

from kitter.errors import BadInput
from kitter.files.documents import Document
from kitter.files.text import read_text, replacing
from kitter.recipes.model import Recipe


class Scenario(Document):
    """With neither `units` nor `subtasks`, it runs for ever."""

    format: Annotated[int, Field(ge=1, le=1)] = 1
    seed: int = 0
    recipes: Annotated[tuple[Recipe, ...], Field(min_length=1)]
    """As really built, in rotation. The cell's released versions may lack some of their picks."""
    units: PositiveInt | None = None
    subtasks: PositiveInt | None = None
    attended: bool = False
    """Whether a person at the console starts each unit and makes every touch."""
    longest_outage_real_s: PositiveInt = 60
    """A cell that keeps the operator from working for longer has failed."""


def write_scenario(path: Path, scenario: Scenario) -> None:
    with replacing(path) as file:
        file.write(scenario.model_dump_json().encode())


def read_scenario(path: Path) -> Scenario:
    try:
        return Scenario.model_validate_json(read_text(path, max_mb=20))
    except ValidationError as error:
        fault = error.errors()[0]
        raise BadInput(f"{path}: {'.'.join(map(str, fault['loc'])) or 'the file'}: {fault['msg']}") from error
