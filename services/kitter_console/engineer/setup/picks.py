"""Have the arm take one part from a bin to the tray and back, slowly."""

import asyncio
from contextlib import suppress
from functools import partial
from typing import NoReturn

from nicegui import ui

from kitter.errors import KitterError, Refused
from kitter.runtime.channels import stream_errors
from kitter.v1.experience_pb2 import ApproveTaskRequest
from kitter.v1.motion_pb2 import ExecuteRequest
from kitter.v1.observations_pb2 import Unseen
from kitter.v1.perception_pb2 import GetSceneRequest, PlaceScene
from kitter.v1.setup_pb2 import GetTestPickRequest
from kitter.v1.transfer_pb2 import STANDING_UNAPPROVED
from kitter_console.engineer.setup.draft import Draft
from kitter_console.engineer.setup.robot import RobotBar, draw_no_robot
from kitter_console.shell.dialogs import confirm
from kitter_console.shell.files import live_picture
from kitter_console.shell.screen import keep, redrawn, sentence
from kitter_console.shell.widgets import Tone, button, columns, empty, notice, panel, tag

_LOOK_EVERY_S = 1.0
_PLANNED_WITHIN_S = 60.0
_IN_THE_WAY = {
    Unseen.UNSEEN_ARM: "Under the arm",
    Unseen.UNSEEN_HAND: "A hand is there",
    Unseen.UNSEEN_FOREIGN: "Holds something untaught",
}


async def draw(draft: Draft) -> None:
    if not draft.setup.has_robot:
        draw_no_robot()
        return
    bar = RobotBar(draft.screen)
    await asyncio.gather(bar.watch(), _Picks(draft, bar).watch())


class _Picks:
    def __init__(self, draft: Draft, bar: RobotBar) -> None:
        self._screen, self._client, self._bar = draft.screen, draft.screen.client, bar
        self._under_way: asyncio.Task[None] | None = None
        self._seen: dict[str, ui.label] = {}
        self._results: dict[str, ui.element] = {}
        self._news: tuple[str, Tone] = "One part goes to a free slot and back, at a quarter of the speed.", "note"
        bins = [place for place in draft.setup.layout.places if place.part]
        with columns("440px 1fr"):
            with ui.column().classes("items-stretch gap-2"):
                self._picture = ui.element()
                self._show_news = redrawn(ui.element(), lambda: notice(*self._news), lambda: self._news)
                if draft.is_changed:
                    notice("A test uses the set-up in force, not your unsaved changes.")
            with panel():
                if not bins:
                    empty("inbox", "There is no bin yet", "Draw them under Places, and save.")
                with ui.element().classes("setup-rows").style("grid-template-columns: 1fr auto auto auto"):
                    for number, place in enumerate(bins):
                        if number:
                            ui.element("hr")
                        ui.label(place.name)
                        self._seen[place.name] = ui.label().classes("quiet text-sm")
                        self._results[place.name] = ui.element()
                        test = button("Test pick", partial(self._begin, place.name, place.camera)).props(
                            "padding='xs md'"
                        )
                        test.props["aria-label"] = f"Test pick {place.name}"
        self._camera: str | None = None
        self._show_camera(bins[0].camera if bins else "")
        self._show_news()

    async def watch(self) -> NoReturn:
        """Leaving the tab ends a test: the arm brakes, and puts the part back."""
        try:
            while True:
                scenes: dict[str, PlaceScene] = {}
                with suppress(KitterError):
                    scenes.update((await self._client.perception.GetScene(GetSceneRequest(), timeout=2)).scene.places)
                for name, label in self._seen.items():
                    label.text = _seen_in(scenes.get(name, PlaceScene()))
                await asyncio.sleep(_LOOK_EVERY_S)
        finally:
            if self._under_way:
                self._under_way.cancel()

    def _show_camera(self, camera: str) -> None:
        if camera != self._camera:
            self._camera = camera
            self._picture.clear()
            with self._picture:
                live_picture(camera)

    async def _begin(self, bin_name: str, camera: str) -> None:
        if self._under_way and not self._under_way.done():
            raise Refused("A test pick is under way.")
        epoch = self._bar.epoch()
        self._show_camera(camera)
        plan = await self._client.setup.GetTestPick(GetTestPickRequest(bin=bin_name), timeout=_PLANNED_WITHIN_S)
        task = plan.legs[0].task

        async def approve() -> None:
            person = self._screen.visitor.name or "the station"
            await self._client.graph.ApproveTask(ApproveTaskRequest(cell=plan.cell, task=task, person=person))
            await self._begin(bin_name, camera)

        if task.standing == STANDING_UNAPPROVED:
            how = f"It is transferred from {task.template}, {task.confidence:.0%} sure. Its first run is slower."
            confirm(f"Approve the grasp of {plan.legs[0].part}?", how, "Approve and test", approve)
        else:
            self._under_way = keep(self._test(bin_name, list(plan.legs), epoch))

    async def _test(self, bin_name: str, legs: list[ExecuteRequest], epoch: str) -> None:
        self._mark(bin_name, "Testing", "note")
        try:
            tries = [await self._carry(leg, epoch) for leg in legs]
        except KitterError as error:
            self._mark(bin_name, "Failed", "bad")
            self._say(f"{bin_name}: {sentence(str(error))}", "bad")
            return
        again = f" It took {tries[0]} tries to grasp, so check the calibration." if tries[0] > 1 else ""
        self._mark(bin_name, "Passed", "warning" if again else "good")
        self._say(f"{legs[0].part} went to {legs[0].target} and back.{again}", "warning" if again else "good")

    async def _carry(self, leg: ExecuteRequest, epoch: str) -> int:
        """Returns how often the arm reached for the part."""
        leg.epoch = epoch
        call = self._client.motion.Execute(leg)
        try:
            with stream_errors("motion"):
                async for news in call:
                    self._say(f"{leg.part}: {news.activity}", "note")
        finally:
            call.cancel()
        if news.ended.fault:
            raise Refused(news.ended.detail)
        return news.ended.grasp_tries

    def _mark(self, bin_name: str, text: str, tone: Tone) -> None:
        self._results[bin_name].clear()
        with self._results[bin_name]:
            tag(text, tone)

    def _say(self, text: str, tone: Tone) -> None:
        self._news = text, tone
        self._show_news()


def _seen_in(scene: PlaceScene) -> str:
    if scene.visible:
        return f"{sum(found.sure for found in scene.detections)} seen"
    if scene.unseen in _IN_THE_WAY:
        return _IN_THE_WAY[scene.unseen]
    cause = Unseen.Name(scene.unseen).removeprefix("UNSEEN_").replace("_", " ").lower()
    return f"Not seen: {cause}" if scene.unseen else "Not seen"
