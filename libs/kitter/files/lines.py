"""Read JSON Lines into checked models, with the line of a fault."""

from collections.abc import Iterator
from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel, ValidationError

from kitter.errors import BadInput
from kitter.files.text import read_text

Line = TypeVar("Line", bound=BaseModel)


def read_lines(path: Path, model: type[Line], *, max_mb: int) -> Iterator[Line]:
    """Empty lines are passed over."""
    for number, line in enumerate(read_text(path, max_mb=max_mb).split("\n"), 1):
        if not line.strip():
            continue
        try:
            yield model.model_validate_json(line)
        except ValidationError as error:
            fault = error.errors()[0]
            place = "".join(f"[{key}]" if isinstance(key, int) else f".{key}" for key in fault["loc"]).lstrip(".")
            cause = fault["msg"].removeprefix("Value error, ").replace("at line 1 column", "at column")
            raise BadInput(f"{path}:{number}: {place + ': ' if place else ''}{cause}") from error
