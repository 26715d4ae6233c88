"""Teach the arm its home and named poses, and take it there slowly."""

import asyncio
import math
from collections.abc import Iterable
from functools import partial

from nicegui import ui

from kitter.errors import Refused
from kitter.v1 import motion_pb2 as pb
from kitter_console.engineer.setup.draft import Draft
from kitter_console.engineer.setup.robot import RobotBar, draw_no_robot
from kitter_console.shell.dialogs import confirm
from kitter_console.shell.files import live_picture
from kitter_console.shell.screen import keep, redrawn, show_success
from kitter_console.shell.widgets import button, columns, facts, panel

_SPEED_SHARE = 0.25
_MOVE_WITHIN_S = 180.0


async def draw(draft: Draft) -> None:
    if not draft.setup.has_robot:
        draw_no_robot()
        return
    await _Poses(draft).watch()


class _Poses:
    def __init__(self, draft: Draft) -> None:
        self._draft, self._motion = draft, draft.screen.client.motion
        self._bar = RobotBar(draft.screen)
        self._recorded: list[pb.RecordedPlace] = []
        with columns("1fr 1fr"):
            with panel("The arm now"):
                live_picture(plain=True)
                now = ui.element()
            with ui.column().classes("items-stretch"):
                with panel("Home"):
                    ui.label("Where the arm waits: tool down, elbow up, and hiding no place.").classes("quiet")
                    home = ui.element()
                    with ui.row():
                        button("Make this pose home", self._make_home, icon="home")
                        button("Go home", lambda: self._go(None), kind="quiet")
                with panel("Named poses"):
                    ui.label("Hold the robot, move it by hand, and name the pose. Tasks can use it.").classes("quiet")
                    with ui.row().classes("no-wrap items-center"):
                        self._name = ui.input("Name of the pose").classes("grow")
                        button("Record", self._record)
                    rows = ui.element().classes("setup-rows").style("grid-template-columns: 1fr auto auto")
        self._redraws = (
            redrawn(now, lambda: facts(self._reading()), self._reading),
            redrawn(
                home, lambda: facts({"Joints": _degrees(draft.layout.home_rad)}), lambda: list(draft.layout.home_rad)
            ),
            redrawn(rows, self._draw_recorded, lambda: self._recorded),
        )

    async def watch(self) -> None:
        await self._list()
        await asyncio.gather(self._bar.watch(), self._keep_redrawing())

    async def _keep_redrawing(self) -> None:
        while True:
            for redraw in self._redraws:
                redraw()
            await asyncio.sleep(0.2)

    def _reading(self) -> dict[str, str]:
        robot = self._bar.robot
        if not robot.HasField("arm"):
            return {"Fingertips": "Not known"}
        return {"Fingertips": _millimetres(robot.base_tform_tool), "Joints": _degrees(robot.arm.joints_rad)}

    def _draw_recorded(self) -> None:
        for place in self._recorded:
            ui.element("hr")
            ui.label(place.name)
            ui.label(_millimetres(place.base_tform_tool)).classes("quiet")
            button("Go above it", partial(self._go, place.name), kind="quiet")

    async def _list(self) -> None:
        self._recorded = list((await self._motion.ListPlaces(pb.ListPlacesRequest())).places)

    async def _make_home(self) -> None:
        if not self._bar.robot.HasField("arm"):
            raise Refused("The arm's pose cannot be read.")
        self._draft.layout.home_rad[:] = [round(angle_rad, 4) for angle_rad in self._bar.robot.arm.joints_rad]
        await self._draft.edited()

    async def _record(self) -> None:
        async def record(name: str, *, replace: bool) -> None:
            await self._motion.RecordPlace(pb.RecordPlaceRequest(name=name, replace=replace))
            await self._list()
            self._name.value = ""

        name = (self._name.value or "").strip()
        if any(place.name == name for place in self._recorded):
            confirm(f"Replace {name}?", "Its earlier pose is lost.", "Replace", partial(record, name, replace=True))
        else:
            await record(name, replace=False)

    async def _go(self, name: str | None) -> None:
        """To a named pose, or home. If the page is closed, the call ends and the arm brakes."""

        async def go(epoch: str) -> None:
            if name is None:
                await self._motion.Home(pb.HomeRequest(epoch=epoch), timeout=_MOVE_WITHIN_S)
            else:
                request = pb.MoveToRequest(epoch=epoch, place=name, speed_share=_SPEED_SHARE)
                await self._motion.MoveTo(request, timeout=_MOVE_WITHIN_S)
            show_success("The arm is there")

        await keep(go(self._bar.epoch()))


def _millimetres(pose: pb.Pose) -> str:
    return f"{',  '.join(str(round(1000 * length_m)) for length_m in pose.translation_m)} mm"


def _degrees(joints_rad: Iterable[float]) -> str:
    return ",  ".join(f"{math.degrees(angle_rad):.1f}°" for angle_rad in joints_rad)
