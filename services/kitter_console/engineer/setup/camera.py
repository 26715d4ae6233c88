"""Calibrate a camera while a person moves the arm, and trust one again that was knocked."""

import asyncio
from collections.abc import Mapping
from typing import NoReturn

from nicegui import ui
from starlette.responses import Response

from kitter.client import AsyncClient
from kitter.errors import KitterError
from kitter.v1 import surveying_pb2 as pb
from kitter.v1.motion_pb2 import StopRequest
from kitter.v1.perception_pb2 import CheckCameraRequest
from kitter_console.engineer.setup.draft import Draft, lines
from kitter_console.engineer.setup.sketch import Shape, Sketch, shapes_of
from kitter_console.shell.dialogs import confirm
from kitter_console.shell.files import download_link
from kitter_console.shell.pages import file
from kitter_console.shell.screen import redrawn, sentence, show_success
from kitter_console.shell.widgets import button, columns, facts, notice, panel

_LOOK_EVERY_S = 0.4
_STEPS = (
    "Print the board at 100%, glue it to something flat and stiff, and measure a square.",
    "Start, and clamp it to the gripper.",
    "Move the arm by hand as the screen says. kitter only watches.",
)


@file("/setup/board.pdf")
async def _board(client: AsyncClient, _: Mapping[str, str]) -> Response:
    pdf = (await client.perception.GetBoard(pb.GetBoardRequest())).pdf
    return Response(
        pdf, media_type="application/pdf", headers={"content-disposition": "attachment; filename=board.pdf"}
    )


async def draw(draft: Draft) -> None:
    await _Calibration(draft).watch()


class _Calibration:
    def __init__(self, draft: Draft) -> None:
        self._draft, self._perception = draft, draft.screen.client.perception
        self._report, self._trouble = pb.GetCalibrationResponse(), ""
        self._sketched: object = None
        names = [camera.name for camera in draft.layout.cameras]
        with columns("1fr 340px"):
            frame = ui.element()
            with ui.column().classes("items-stretch"):
                self._camera = ui.select(names, label="Camera", value=names[0])
                self._camera.visible = len(names) > 1
                with panel("Calibration"):
                    run = ui.column().classes("items-stretch gap-3")
                with panel("After a knock"):
                    ui.label("A camera that has moved is not trusted until it is checked.").classes("quiet")
                    with ui.row().classes("no-wrap gap-1"):
                        button("Check it", self._check)
                        button("Learn the bench anew", self._ask_to_learn, kind="quiet")
        self._redraws = (
            redrawn(frame, self._draw_picture, lambda: self._camera.value),
            redrawn(run, self._draw_run, lambda: (self._report.stage, self._trouble)),
        )

    async def watch(self) -> NoReturn:
        while True:
            try:
                self._report, self._trouble = await self._perception.GetCalibration(pb.GetCalibrationRequest()), ""
                self._camera.value = self._report.camera or self._camera.value
                self._redraw()
                await self._sketch_over()
            except KitterError as error:
                self._trouble = sentence(str(error))
                self._redraw()
            await asyncio.sleep(_LOOK_EVERY_S)

    def _redraw(self) -> None:
        report = self._report
        for redraw in self._redraws:
            redraw()
        if report.stage == pb.CALIBRATION_STAGE_COLLECTING and not self._trouble:
            self._count.text, self._advice.text = (
                f"{len(report.views)} of {report.views_wanted} views",
                f"{report.advice}.",
            )
            self._progress.value = len(report.views) / report.views_wanted

    async def _sketch_over(self) -> None:
        """The views so far; or between runs, the places as the draft's calibration has them."""
        report, name = self._report, self._camera.value
        if self._sketched == (now := (name, report.stage, len(report.views), str(self._draft.camera(name)))):
            return
        views = [Shape("rejected" if view.rejected else "view", "", view.outline) for view in report.views]
        self._sketch.show(views if report.stage else await shapes_of(self._draft.screen, self._draft.layout, name))
        self._sketched = now

    def _draw_picture(self) -> None:
        self._sketch = Sketch(self._draft.camera(self._camera.value))

    def _draw_run(self) -> None:
        report = self._report
        if self._trouble:
            notice(self._trouble, "bad")
        elif not self._draft.setup.has_robot:
            notice("A calibration needs the arm, and this cell runs without a robot.", "note")
        elif report.stage == pb.CALIBRATION_STAGE_COLLECTING:
            self._count = ui.label().classes("stat-value")
            self._progress = ui.linear_progress(show_value=False, size="8px").props("rounded")
            self._advice = ui.label().classes("text-lg min-h-28")
            button("Stop calibrating", self._stop)
        elif report.stage == pb.CALIBRATION_STAGE_SOLVED and not report.on_wrist:
            self._draw_result()
        else:
            if report.stage == pb.CALIBRATION_STAGE_FAILED:
                notice(f"{sentence(report.advice)}.", "bad")
            self._draw_start()

    def _draw_start(self) -> None:
        async def start() -> None:
            asked = pb.StartCalibrationRequest(
                camera=self._camera.value,
                square_m=(square.value or 0) / 1000,
                views=min(max(int(views.value or 0), 1), 999),
            )
            await self._perception.StartCalibration(asked)
            await self._draft.screen.client.motion.Stop(StopRequest())

        lines(_STEPS).classes("list-decimal", remove="list-disc")
        download_link("The board, as PDF", "/setup/board.pdf")
        with ui.element().classes("grid grid-cols-2 gap-2"):
            square, views = ui.number("A square", value=35, suffix="mm"), ui.number("Views", value=15)
        button("Hold the robot and start", start, kind="primary")

    def _draw_result(self) -> None:
        report, result = self._report, self._report.result

        async def use() -> None:
            self._draft.camera(report.camera).CopyFrom(result)
            await self._draft.edited()
            await self._stop()

        left_out = sum(view.rejected for view in report.views)
        facts(
            {
                "Pose error": f"{report.error_mm:.1f} mm, {report.error_deg:.1f}°",
                "Lens error": f"{report.error_px:.2f} pixels",
                "Focal length": f"{result.focal_px[0]:.0f} pixels",
                "Camera at": f"{', '.join(str(round(1000 * length_m)) for length_m in result.translation_m)} mm",
                "Views": f"{len(report.views) - left_out} used, {left_out} left out",
            }
        )
        notice(f"{report.advice}, before you save. Taught fixture places have to be taught again.", "note")
        with ui.row().classes("justify-end no-wrap gap-1"):
            button("Throw away", self._stop, kind="quiet")
            button("Use it", use, kind="primary")

    async def _stop(self) -> None:
        await self._perception.StopCalibration(pb.StopCalibrationRequest())

    async def _check(self) -> None:
        checked = await self._perception.CheckCamera(CheckCameraRequest(camera=self._camera.value))
        show_success(f"The picture is within {checked.shift_px:.1f} pixels of where it was")

    def _ask_to_learn(self) -> None:
        request = CheckCameraRequest(camera=self._camera.value, anew=True)
        word = "This is your word that the outlines lie on their places, and that only taught parts are on the bench."
        confirm("Learn the bench anew?", word, "Learn it", lambda: self._perception.CheckCamera(request))
