"""The kinds of model that a cell serves."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from kitter.settings import Settings


class Kind(NamedTuple):
    purpose: str
    default: Callable[[Settings], Path | None]
    loaded_by: str = ""
    """The service that keeps it loaded, and confirms a swap. Empty if it is read when it is next needed."""


KINDS = {
    "detector": Kind("Finds the parts in the camera's frames", lambda settings: settings.detector_model, "perception"),
    "links": Kind("Suggests the parts that a recipe leaves open", lambda settings: settings.link_model, "inference"),
    "habits": Kind("Forecasts which step the operator takes next", lambda settings: settings.habits_model),
    "tasks": Kind("Chooses the template whose actions suit a new part", lambda settings: settings.tasks_model),
}
