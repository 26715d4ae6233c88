"""A request for the arm, from its arrival to its one outcome."""

import asyncio
from collections.abc import AsyncIterator
from dataclasses import dataclass, field

from kitter.robot.admission import Errand
from kitter.robot.faults import MoveFailed
from kitter.robot.kinematics import Array
from kitter.v1.events_pb2 import Event
from kitter.v1.motion_pb2 import ExecuteResponse
from kitter.v1.moves_pb2 import FAULT_CANCELLED, FAULT_EXPIRED, FAULT_HELD, FAULT_STALE_EPOCH, MoveEnded


@dataclass(frozen=True)
class Journey:
    """To a pose of the tool, where the arm then stays; or with none, home."""

    base_tform_tool: Array | None = None
    speed_share: float = 1.0


@dataclass(eq=False)
class Request:
    id: str
    epoch: str
    made_s: float
    life_s: float
    work: Errand | Journey
    trace: str = ""
    _news: list[ExecuteResponse] = field(default_factory=list)
    _changed: asyncio.Event = field(default_factory=asyncio.Event)

    @classmethod
    def logged(cls, event: Event) -> "Request":
        asked = event.part_requested
        errand = Errand(asked.part, asked.source, asked.target, asked.task)
        return cls(event.id, asked.epoch, event.time_s, asked.life_s, errand, event.trace)

    def check(self, epoch: str, now_s: float) -> None:
        """Raise `MoveFailed` unless it may start now. `epoch` is empty while the robot is held."""
        if not epoch:
            raise MoveFailed(FAULT_HELD, "The robot is held.")
        if self.epoch != epoch:
            raise MoveFailed(FAULT_STALE_EPOCH, "The request was made before the robot was last resumed.")
        if not now_s - self.made_s < self.life_s:  # Negated so that NaN is refused as well.
            raise MoveFailed(FAULT_EXPIRED, f"The request was not started within {self.life_s:g} s.")

    def tell(self, action: int, activity: str, ended: MoveEnded | None = None) -> None:
        self._news.append(ExecuteResponse(request_id=self.id, action=action, activity=activity, ended=ended))
        self._changed.set()
        self._changed = asyncio.Event()

    async def follow(self) -> AsyncIterator[ExecuteResponse]:
        """All that has been and will be told of it. The last has its outcome."""
        told = 0
        while not (told and self._news[told - 1].HasField("ended")):
            if told == len(self._news):
                await self._changed.wait()
            told += 1
            yield self._news[told - 1]

    async def outcome(self) -> MoveEnded:
        return [news async for news in self.follow()][-1].ended


def cancellation() -> MoveFailed:
    return MoveFailed(FAULT_CANCELLED, "The request was cancelled.")
