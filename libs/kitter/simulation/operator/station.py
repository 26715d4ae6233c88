"""The operator's place of work, and the chores that go with it whatever is being built."""

from collections import Counter
from collections.abc import Container, Mapping
from dataclasses import dataclass

from kitter.runtime.clock import Clock
from kitter.simulation.mishaps import Mishaps
from kitter.simulation.operator.hands import Hands
from kitter.simulation.operator.screen import Screen
from kitter.simulation.world import World
from kitter.v1.events_pb2 import PURPOSE_RETURN, PartRequested
from kitter.v1.state_pb2 import Progress

_GLANCE_EVERY_S = 0.5
_READING_A_HOLD_S = 2.0


@dataclass(frozen=True)
class Station:
    world: World
    hands: Hands
    screen: Screen
    clock: Clock
    mishaps: Mishaps

    async def look(self) -> Progress:
        """Read the screen, and resume the robot if it shows as held."""
        progress = await self.screen.read()
        if progress.bench.epoch:
            return progress
        await self.clock.sleep(_READING_A_HOLD_S)
        if (body := self.world.gripped()) is not None:
            await self.hands.take(body)
        await self.hands.rest()
        await self.screen.resume_robot()
        return await self.screen.read()

    async def pause(self) -> None:
        await self.clock.sleep(_GLANCE_EVERY_S)

    def supplied(self, request: PartRequested) -> Counter[str]:
        """The parts that lie in the tray or are on their way to it."""
        kinds = [self.world.item(body).shape.part for body in self._offered(request)]
        if request.part and request.purpose != PURPOSE_RETURN:
            kinds.append(request.part)
        return Counter({part: kinds.count(part) * self.world.parts_in_one(part) for part in kinds})

    async def take_one_of(self, parts: Container[str], request: PartRequested) -> str | None:
        """Take one part or cup from the tray, if the arm leaves room. Returns which."""
        for body in self._offered(request):
            item = self.world.item(body)
            if item.shape.part in parts and self.hands.may_reach(*item.centre_m[:2]):
                return item.shape.part if await self.hands.take(body) else None
        return None

    async def refill_for(self, needed: Mapping[str, int]) -> None:
        """Refill each bin that cannot supply what is `needed`, unless the arm is at work there."""
        world, stock = self.world, self.world.stock()
        low = [part for part in world.bins if stock[part] < min(needed.get(part, 0), world.capacity(part))]
        for part in sorted(low, key=lambda part: world.bins[part].centre_m[1]):
            if self.hands.may_reach(*world.bins[part].centre_m[:2]):
                await self.hands.refill(part)
        await self.hands.rest()

    def _offered(self, request: PartRequested) -> list[int]:
        """What the robot is about to take back is not on offer."""
        return [body for body, slot in self.world.in_tray().items() if slot != request.source]
