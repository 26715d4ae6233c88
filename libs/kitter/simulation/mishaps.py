"""Make things go wrong on purpose, so that a test can see how the cell copes and what its recording shows."""

import asyncio
from collections.abc import Sequence

from kitter.runtime.clock import Clock
from kitter.simulation.items import Item
from kitter.simulation.world import World

_IN_MID_AIR_M = 0.06
_LOOK_EVERY_S = 0.05


class Mishaps:
    def __init__(self, world: World, clock: Clock) -> None:
        self._world = world
        self._clock = clock
        self._phantom: asyncio.Future[tuple[str, str]] | None = None

    async def drop_part(self) -> str:
        """Returns which part it was."""
        world = self._world
        while (body := world.gripped()) is None or world.item(body).centre_m[2] < _IN_MID_AIR_M:
            await self._clock.sleep(_LOOK_EVERY_S)
        world.remove(body)
        return world.item(body).shape.part

    async def show_phantom(self) -> tuple[str, str]:
        """Returns the part and its step, once the operator has overruled the camera."""
        self._phantom = asyncio.get_running_loop().create_future()
        return await self._phantom

    @property
    def wants_phantom(self) -> bool:
        return self._phantom is not None and not self._phantom.done()

    def overruled(self, seats: Sequence[Item], step: str) -> None:
        if self._phantom and not self._phantom.done():
            self._phantom.set_result((seats[0].shape.part, step))
