"""A client of the Robotiq 2F-85's text socket, which the controller serves."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Container
from contextlib import asynccontextmanager
from enum import IntEnum

from kitter.robot.faults import Halted
from kitter.robot.shape import FORCE_N, STROKE_M
from kitter.v1.moves_pb2 import FAULT_GRIPPER_INACTIVE, FAULT_LINK_LOST, FAULT_SAFETY_STOP

PORT = 63352
SPEED_M_S = (0.02, 0.15)
"""What the register's 0 and 255 stand for."""

_ANSWER_WITHIN_S = 2.0
_SETTLED_WITHIN_S = 6.0
_RESET, _ACTIVE = 0, 3


class Grip(IntEnum):
    MOVING = 0
    BLOCKED_OPENING = 1
    HOLDING = 2
    ARRIVED = 3


def inactive() -> Halted:
    advice = "Take out anything in it and keep clear, then resume."
    return Halted(FAULT_GRIPPER_INACTIVE, f"The gripper must be activated, which closes and opens it. {advice}")


class Gripper:
    """Every method raises `Halted` if the gripper does not answer."""

    def __init__(self, ask: Callable[[str], Awaitable[str]], pause: Callable[[], Awaitable[None]]) -> None:
        """`ask` sends a line and gives the answer. `pause` waits between two polls."""
        self._ask = ask
        self._pause = pause

    async def is_active(self) -> bool:
        """It is not after power-on, an emergency stop or a fault, and then it cannot say what it holds."""
        return await self._get("STA") == _ACTIVE and not await self._get("FLT")

    async def activate(self) -> None:
        await self._ask("SET ACT 0 ATR 0")
        await self._until("STA", {_RESET})
        await self._ask("SET ACT 1")
        await self._until("STA", {_ACTIVE})

    async def opening_m(self) -> float:
        return STROKE_M * (1 - await self._get("POS") / 255)

    async def holds(self) -> bool:
        """Whether something is between the closed fingers. Waits for them to come to rest."""
        if await self._get("STA") != _ACTIVE:
            raise inactive()
        return bool(await self._get("GTO")) and await self._until("OBJ", set(Grip) - {Grip.MOVING}) == Grip.HOLDING

    async def start(self, opening_m: float, force_n: float = FORCE_N[0]) -> None:
        """Set the fingers going, and return at once."""
        position = _register(STROKE_M - opening_m, (0.0, STROKE_M))
        await self._ask(f"SET POS {position} SPE 255 FOR {_register(force_n, FORCE_N)} GTO 1")
        await self._until("PRE", {position})  # Until then, OBJ describes the move before.

    async def move(self, opening_m: float, force_n: float = FORCE_N[0]) -> bool:
        """Move the fingers until they arrive or meet something, and say whether they hold it."""
        await self.start(opening_m, force_n)
        return await self.holds()

    async def _until(self, name: str, wanted: Container[int]) -> int:
        async with _within(_SETTLED_WITHIN_S):
            while (value := await self._get(name)) not in wanted:
                await self._pause()
        return value

    async def _get(self, name: str) -> int:
        match (await self._ask(f"GET {name}")).split():
            case [_, value] if value.isdecimal():
                return int(value)
            case [_, "?"]:
                raise Halted(FAULT_SAFETY_STOP, "The gripper has no power. Release the emergency stop, then resume.")
        raise _silent()


class GripperSocket:
    """Connects for its first question, and again after any that went wrong, whose answer could still come."""

    def __init__(self, host: str) -> None:
        self._host = host
        self._turn = asyncio.Lock()
        self._streams: tuple[asyncio.StreamReader, asyncio.StreamWriter] | None = None

    async def ask(self, line: str) -> str:
        async with self._turn, _within(_ANSWER_WITHIN_S):
            reader, writer = self._streams or await asyncio.open_connection(self._host, PORT)
            self._streams = None
            try:
                writer.write(f"{line}\n".encode())
                answer = await (reader.readexactly(len("ack")) if line.startswith("SET") else reader.readuntil())
            except BaseException:
                writer.close()
                raise
            self._streams = reader, writer
            return answer.decode(errors="replace")

    def close(self) -> None:
        if self._streams:
            self._streams[1].close()


@asynccontextmanager
async def _within(seconds: float) -> AsyncIterator[None]:
    try:
        async with asyncio.timeout(seconds):
            yield
    except (OSError, EOFError, asyncio.LimitOverrunError) as error:
        raise _silent() from error


def _silent() -> Halted:
    return Halted(FAULT_LINK_LOST, "The gripper does not respond. Check its cable and its URCap, then resume.")


def _register(value: float, limits: tuple[float, float]) -> int:
    return min(max(round(255 * (value - limits[0]) / (limits[1] - limits[0])), 0), 255)
