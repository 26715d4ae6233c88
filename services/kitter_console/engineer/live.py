"""The live cell: its cameras, its services' health, and its events as they are logged."""

import asyncio
from collections import deque
from contextlib import suppress
from datetime import UTC
from pathlib import Path

import grpc
from nicegui import ui

from kitter.access.identity import SERVICES
from kitter.errors import KitterError
from kitter.progress.names import IDS, Names
from kitter.progress.phrases import describe
from kitter.v1.archive_pb2 import WatchEventsRequest
from kitter.v1.events_pb2 import Event
from kitter.v1.motion_pb2 import GetRobotRequest
from kitter.v1.setup_pb2 import GetSetupRequest
from kitter.v1.state_pb2 import STEP_STATUS_DONE, GetProgressRequest
from kitter_console.shell.files import live_picture
from kitter_console.shell.pages import page
from kitter_console.shell.screen import Screen, every, redrawn
from kitter_console.shell.widgets import Tone, columns, facts, heading, notice, panel, tag

_EVENTS_SHOWN = 100
_EVENTS_READ_BACK = 300
_TONES: dict[str | None, Tone] = {
    "mistake_found": "bad",
    "alarm_raised": "bad",
    "problem_reported": "bad",
    "withheld": "warning",
    "robot_held": "warning",
    "unit_finished": "good",
}


@page("/live", "Live cell")
async def live(screen: Screen) -> None:
    ui.add_css(Path(__file__).with_name("live.css").read_text())
    with heading("Live cell"):
        pass
    with columns("11fr 9fr"):
        with ui.column().classes("items-stretch"):
            cameras = panel()
            with panel():
                _watch_health(screen)
        with panel():
            _EventStream(screen)
    names = [""]
    with suppress(KitterError):
        names = [each.name for each in (await screen.client.setup.GetSetup(GetSetupRequest())).setup.layout.cameras]
    with cameras:
        for name in names:
            if len(names) > 1:
                ui.label(name).classes("eyebrow")
            live_picture(name)


def _watch_health(screen: Screen) -> None:
    client = screen.client
    services = [name for name in SERVICES if name in client.addresses]
    health: dict[str, bool] = {}
    doings: dict[str, str] = {}

    def draw() -> None:
        facts(doings)
        with ui.row().classes("gap-2"):
            for name, is_healthy in health.items():
                tag(name if is_healthy else f"{name} is down", "good" if is_healthy else "bad")

    async def look() -> None:
        health.update(zip(services, await asyncio.gather(*map(client.healthy, services)), strict=True))
        doings.update(Unit="Not known", Robot="Not known")
        with suppress(KitterError):
            robot = await client.motion.GetRobot(GetRobotRequest(), timeout=1)
            doings["Robot"] = f"Held: {robot.hold_reason}" if robot.hold_id else robot.activity
        with suppress(KitterError):
            unit = (await client.state.GetProgress(GetProgressRequest(), timeout=1)).progress
            done = f"{sum(entry.status == STEP_STATUS_DONE for entry in unit.steps)} of {len(unit.steps)} steps"
            doings["Unit"] = f"{unit.product} · {unit.serial} · {done}" if unit.serial else "None under way"
        redraw()

    redraw = redrawn(ui.column().classes("gap-3"), draw, lambda: (dict(health), dict(doings)))
    every(1.0, look)


class _EventStream:
    def __init__(self, screen: Screen) -> None:
        self._client = screen.client
        self._names = IDS
        self._position: int | None = None
        self._rows: dict[bool, deque[ui.element]] = {True: deque(), False: deque()}
        with ui.row().classes("items-center justify-between"):
            ui.label("Events").classes("panel-title")
            routine = ui.switch("Also the routine ones").props("dense")
        self._away = notice("The archive service is away, so no event can be shown. None is lost.")
        self._away.visible = False
        self._list = ui.element().classes("events hides-routine").props("role=log")
        routine.on_value_change(lambda: self._list.classes(toggle="hides-routine"))
        every(1.0, self._follow)

    async def _follow(self) -> None:
        if self._position is None:
            with suppress(KitterError):
                progress = (await self._client.state.GetProgress(GetProgressRequest(), timeout=2)).progress
                self._position, self._names = max(progress.position - _EVENTS_READ_BACK, 0), Names.of(progress)
        self._away.visible = not await self._client.healthy("archive")
        with suppress(KitterError, grpc.RpcError):
            async for update in self._client.archive.WatchEvents(WatchEventsRequest(after_position=self._position)):
                self._add(update.event)

    def _add(self, event: Event) -> None:
        kind, self._position = event.WhichOneof("kind"), event.position
        if kind == "unit_started":
            self._names = Names.of(event.unit_started.recipe)
        words = describe(event, self._names)
        with self._list, ui.element().classes("event" + " routine" * (words is None)) as row:
            ui.label(f"{event.wall_time.ToDatetime(UTC).astimezone():%H:%M:%S}").classes("quiet")
            if words is None:
                ui.label(f"{(kind or 'unreadable entry').replace('_', ' ')}, from {event.source}").classes("quiet")
            elif tone := _TONES.get(kind):
                notice(words, tone)
            else:
                ui.label(words)
        row.move(target_index=0)
        rows = self._rows[words is None]
        rows.append(row)
        if len(rows) > _EVENTS_SHOWN:
            rows.popleft().delete()
