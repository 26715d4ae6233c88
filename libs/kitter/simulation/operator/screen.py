"""What the cell's screen offers a person, and how to read it."""

from collections.abc import Sequence
from typing import Protocol

from kitter.v1.events_pb2 import Measured, OperatorActed
from kitter.v1.state_pb2 import STEP_STATUS_DONE, Progress


class Screen(Protocol):
    """A touch that the cell refuses or misses simply has no effect, and shows as none."""

    async def read(self) -> Progress:
        """Waits for as long as the cell does not answer."""

    async def place_order(self, order: str, products: Sequence[str]) -> bool:
        """A work order for one unit of each, in a row. False if the cell does not say that it has it."""

    async def start_unit(self, product: str, order: str, operator: str) -> Progress | None:
        """None if the cell does not start it."""

    async def touch(self, acted: OperatorActed) -> None: ...

    async def approve(self, serial: str, task: str) -> None: ...

    async def report(self, measured: Measured) -> None:
        """As the operator's tool does."""

    async def resume_robot(self) -> None: ...

    async def views_taken(self) -> int | None:
        """Of the calibration board; None unless more are asked for."""


def completed_steps(progress: Progress) -> list[str]:
    """In the order of completion."""
    return [entry.step.id for entry in progress.steps if entry.status == STEP_STATUS_DONE]
