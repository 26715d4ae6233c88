"""The one writer of the set-up's versions."""

import asyncio
import time

from kitter.cell.file import Cell
from kitter.cell.setup import wire
from kitter.cell.setup.changes import emptied_bins
from kitter.cell.setup.layout import Layout, with_layout
from kitter.cell.setup.present import UNDECIDED, Setup
from kitter.cell.setup.versions import Version, Versions
from kitter.errors import BadInput, Refused
from kitter.progress import words
from kitter.runtime.service import Runtime
from kitter.runtime.setups import FOLLOWERS, health_name
from kitter.v1.events_pb2 import Event
from kitter.v1.layout_pb2 import SetupChanged
from kitter.v1.motion_pb2 import GetRobotRequest, StopRequest
from kitter.v1.surveying_pb2 import JudgeViewsRequest
from kitter.v1.transfer_pb2 import JudgeReachRequest
from kitter_state import picking
from kitter_state.replica import Replica

_IN_FORCE_WITHIN_S = 30.0
_SURVEY_WITHIN_S = 120.0


class SetupKeeper:
    def __init__(self, runtime: Runtime, replica: Replica) -> None:
        self.between_units = asyncio.Lock()
        """Held while a unit starts or the set-up changes."""
        self.versions = Versions(runtime.home.versions)
        self._runtime = runtime
        self._replica = replica
        self._lagging: list[str] = []
        if not self.versions.has(runtime.setup.version):
            self.versions.add(runtime.setup.newest)

    async def log_what_changed_meanwhile(self) -> None:
        """A version from a changed cell file, or one that was stored just before this process was killed."""
        async with self.between_units:
            log = self._runtime.log
            changed, started = await log.last("setup_changed") or Event(), await log.last("unit_started") or Event()
            logged = max(changed.setup_changed.version, started.unit_started.setup_version, 1)
            await self._log_versions_after(logged)

    async def require_ready(self) -> None:
        """For a unit, or a test pick."""
        await picking.require_none_under_way(self._runtime)
        if self._runtime.setup.undecided:
            raise Refused(UNDECIDED)
        if lagging := await self._still_lagging():
            raise Refused(f"The new set-up is not yet in force in {' and '.join(lagging)}. Try again in a moment.")

    async def checked(self, layout: Layout) -> Cell:
        """All but the paths, which take seconds. Raises `BadInput`, one fault a line."""
        cell = with_layout(self._runtime.cell, layout)
        if "perception" in self._runtime.settings.addresses:
            asked = JudgeViewsRequest(layout=wire.to_message(layout))
            if problems := (await self._runtime.client.perception.JudgeViews(asked)).problems:
                raise BadInput("\n".join(problems))
        return cell

    async def save(self, layout: Layout, based_on: int, decides: str, author: str, note: str) -> list[str]:
        """Returns the services that do not yet run with it."""
        async with self.between_units:
            setup = self._runtime.setup
            await self._replica.until(lambda: self._replica.settled)
            words.check_idle(self._replica.state)
            if (based_on, decides) != (setup.version, setup.undecided):
                raise Refused(f"The set-up has changed since you opened it, and is now at version {setup.version}.")
            cell = await self.checked(layout)
            version = setup.next_version(cell, layout, author, note)
            if version.layout == setup.layout and not setup.undecided:
                raise Refused("That is the set-up in force already.")
            await self._survey(layout)
            await self._hold_robot()
            storing = asyncio.create_task(self._bring_into_force(cell, version))
            try:
                await asyncio.shield(storing)
            finally:
                await storing  # A caller who hangs up must not leave it half done.
            deadline_s = time.monotonic() + _IN_FORCE_WITHIN_S
            while await self._still_lagging() and time.monotonic() < deadline_s:  # noqa: ASYNC110
                await asyncio.sleep(0.1)
            return self._lagging

    async def _survey(self, layout: Layout) -> None:
        if self._runtime.cell.has_robot:
            asked = JudgeReachRequest(layout=wire.to_message(layout))
            if problems := (await self._runtime.client.transfer.JudgeReach(asked, timeout=_SURVEY_WITHIN_S)).problems:
                raise BadInput("\n".join(problems))

    async def _hold_robot(self) -> None:
        if "motion" not in self._runtime.settings.addresses:
            return
        robot = await self._runtime.client.motion.GetRobot(GetRobotRequest())
        if robot.request_id and not robot.no_robot:
            raise Refused("The arm is at work. Save once it has finished.")
        await self._runtime.client.motion.Stop(StopRequest())

    async def _bring_into_force(self, cell: Cell, version: Version) -> None:
        await asyncio.to_thread(self.versions.add, version)
        self._runtime.setup = Setup(cell, version, version.basis)
        self._lagging = [name for name in FOLLOWERS if name in self._runtime.settings.addresses]
        await self._log_versions_after(version.number - 1)

    async def _log_versions_after(self, logged: int) -> None:
        for number in range(logged + 1, self._runtime.setup.version + 1):
            emptied = emptied_bins(self.versions.read(number - 1).layout, self.versions.read(number).layout)
            event = Event(setup_changed=SetupChanged(version=number, emptied_bins=emptied))
            await self._replica.append(lambda _, event=event: event)  # type: ignore[misc]

    async def _still_lagging(self) -> list[str]:
        client, check = self._runtime.client, health_name(self._runtime.setup.version)
        self._lagging = [name for name in self._lagging if not await client.healthy(name, check)]
        return self._lagging
