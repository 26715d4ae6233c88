"""The link to the controller, through a child process."""

import asyncio
import json
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from typing import Protocol

from kitter.launch.tether import tethered
from kitter.robot.faults import Halted
from kitter.v1.moves_pb2 import FAULT_LINK_LOST

SILENCE_S = 1.0
"""Real seconds without a reading, after which the link is lost."""
_CONNECTING_S = 10.0


@dataclass(frozen=True)
class Reading:
    read_s: float
    """On the machine's monotonic clock."""
    joints_rad: list[float]
    tool_pose: list[float]
    """By the controller's own kinematics: a position, and a rotation vector."""
    wrench: list[float]
    """The force [N] and the torque [Nm] at the tool, along the base's axes."""
    mode: int
    """The controller's robot mode."""
    safety: int
    """Its safety mode."""
    slider: float
    """The pendant's speed slider, from 0 to 1."""
    engaged: bool = False
    """Whether the script was started and its watchdog armed."""
    playing: bool = False
    orders_done: int = 0
    """How many moves and brakings have ended."""


class Link(Protocol):
    def send(self, do: str, **details: object) -> None:
        """Give an order, and do not wait for it."""

    def end(self) -> None:
        """Brake and end the script. No later order is sent."""

    async def read(self) -> Reading:
        """The next reading. Raises `Halted` once the link has ended."""


class _ChildLink:
    def __init__(self, orders: asyncio.StreamWriter, readings: asyncio.StreamReader) -> None:
        self._orders = orders
        self._readings = readings
        self._engaging = False
        self._connecting = True

    def send(self, do: str, **details: object) -> None:
        self._engaging |= do == "engage"
        if not self._orders.is_closing():
            self._orders.write(f"{json.dumps({'do': do, **details})}\n".encode())

    def end(self) -> None:
        self._orders.close()

    async def read(self) -> Reading:
        try:
            async with asyncio.timeout(_CONNECTING_S if self._connecting or self._engaging else SILENCE_S):
                line = await self._readings.readline()
        except TimeoutError:
            raise _lost("it does not answer") from None
        fields = json.loads(line) if line.endswith(b"\n") else {"error": "the connection ended"}
        if "error" in fields:
            raise _lost(fields["error"])
        reading = Reading(**fields)
        self._connecting = False
        self._engaging &= not reading.engaged
        return reading


@asynccontextmanager
async def open_link(host: str) -> AsyncIterator[Link]:
    """Leaving kills the child, so that ur_rtde cannot reconnect. The watchdog then stops whatever still plays."""
    command = tethered(sys.executable, "-P", "-m", "kitter.robot.control.rtde_child", host)
    child = await asyncio.create_subprocess_exec(
        *command, stdin=asyncio.subprocess.PIPE, stdout=asyncio.subprocess.PIPE
    )
    assert child.stdin is not None
    assert child.stdout is not None
    try:
        yield _ChildLink(child.stdin, child.stdout)
    finally:
        with suppress(ProcessLookupError):
            child.kill()
        await child.communicate()


def _lost(cause: str) -> Halted:
    if "already in use" in cause:
        cause = "another program, or a fieldbus, holds its input registers"
    return Halted(
        FAULT_LINK_LOST, f"There is no link to the robot's controller ({cause.strip()}). Check it, then resume."
    )
