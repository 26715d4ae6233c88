"""A client of the Robotiq 2F-85's text socket, which the controller serves."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from enum import IntEnum

from kitter.robot.faults import Halted
from kitter.robot.shape import STROKE_M
from kitter.v1.moves_pb2 import FAULT_LINK_LOST, FAULT_SAFETY_STOP

PORT = 63352
FORCE_N = (20.0, 235.0)
SPEED_M_S = (0.02, 0.15)
"""What the registers' 0 and 255 stand for."""

_ANSWER_WITHIN_S = 2.0
_SETTLED_WITHIN_S = 5.0
_POLL_S = 0.01


class Grip(IntEnum):
    MOVING = 0
    BLOCKED_OPENING = 1
    HOLDING = 2
    ARRIVED = 3


class Gripper:
    """Every method raises `Halted` if the gripper does not answer."""

    def __init__(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self._reader = reader
        self._writer = writer

    @classmethod
    async def connect(cls, host: str) -> "Gripper":
        async with _within(_ANSWER_WITHIN_S):
            return cls(*await asyncio.open_connection(host, PORT))

    def close(self) -> None:
        self._writer.close()

    async def activate(self) -> None:
        """Needed after power-on and an emergency stop. Does nothing to an active gripper."""
        if await self._get("STA") != 3:
            await self._set("ACT 0 ATR 0")
            await self._until("STA", {0})
            await self._set("ACT 1")
            await self._until("STA", {3})

    async def holds(self) -> bool:
        """Whether something is between the closed fingers. Waits for them to come to rest."""
        if await self._get("STA") != 3 or not await self._get("GTO"):
            return False
        return await self._until("OBJ", set(Grip) - {Grip.MOVING}) == Grip.HOLDING

    async def move(self, opening_m: float, force_n: float = FORCE_N[0]) -> bool:
        """Move the fingers until they arrive or meet something, and say whether they hold it."""
        position = _register(STROKE_M - opening_m, (0.0, STROKE_M))
        await self._set(f"POS {position} SPE 255 FOR {_register(force_n, FORCE_N)} GTO 1")
        await self._until("PRE", {position})  # Until then, OBJ describes the move before.
        return await self.holds()

    async def _until(self, name: str, wanted: set[int] | set[Grip]) -> int:
        async with _within(_SETTLED_WITHIN_S):
            while (value := await self._get(name)) not in wanted:  # noqa: ASYNC110  The gripper can only be polled.
                await asyncio.sleep(_POLL_S)
        return value

    async def _get(self, name: str) -> int:
        async with _within(_ANSWER_WITHIN_S):
            self._writer.write(f"GET {name}\n".encode())
            _, value = (await self._reader.readuntil()).split()
            if value == b"?":
                raise Halted(FAULT_SAFETY_STOP, "The gripper has no power. Release the emergency stop, then resume.")
            return int(value)

    async def _set(self, assignments: str) -> None:
        async with _within(_ANSWER_WITHIN_S):
            self._writer.write(f"SET {assignments}\n".encode())
            await self._reader.readexactly(len("ack"))


@asynccontextmanager
async def _within(seconds: float) -> AsyncIterator[None]:
    try:
        async with asyncio.timeout(seconds):
            yield
    except (OSError, EOFError, ValueError) as error:
        raise Halted(FAULT_LINK_LOST, "The gripper does not respond. Check its cable, then resume.") from error


def _register(value: float, limits: tuple[float, float]) -> int:
    return min(max(round(255 * (value - limits[0]) / (limits[1] - limits[0])), 0), 255)
