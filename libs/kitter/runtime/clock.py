"""The cell's clock."""

import asyncio
import time
from dataclasses import dataclass


@dataclass(frozen=True)
class Clock:
    """Monotonic, and the same in every process of one machine. Watchdogs and call deadlines use real seconds."""

    rate: float = 1.0

    def now_s(self) -> float:
        return time.monotonic() * self.rate

    def real_s(self, cell_s: float) -> float:
        return cell_s / self.rate

    async def sleep(self, cell_s: float) -> None:
        await asyncio.sleep(self.real_s(cell_s))
