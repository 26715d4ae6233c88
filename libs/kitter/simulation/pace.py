"""Keep the simulated world in step with the cell's clock."""

import asyncio
import time
from collections.abc import Callable
from typing import NoReturn

from kitter.runtime.clock import Clock
from kitter.simulation.physics import TICK_S
from kitter.simulation.world import World

_BEAT_REAL_S = 0.008
_MOST_TICKS_A_BEAT = 25
_BEHIND_FOR_REAL_S = 20.0


async def keep_pace(world: World, clock: Clock, fell_behind: Callable[[str], None]) -> NoReturn:
    """After a stall, catch up in pieces, so that the devices still answer."""
    behind_real_s = 0.0
    while True:
        began_real_s, due = time.monotonic(), int((clock.now_s() - world.time_s) / TICK_S)
        for _ in range(min(due, _MOST_TICKS_A_BEAT)):
            world.tick()
        behind = due > _MOST_TICKS_A_BEAT
        await asyncio.sleep(0 if behind else _BEAT_REAL_S)
        behind_real_s = behind_real_s + time.monotonic() - began_real_s if behind else 0.0
        if behind_real_s > _BEHIND_FOR_REAL_S:
            behind_real_s = 0.0
            fell_behind(f"the simulator cannot keep up with a clock at {clock.rate:g} times real time")
