"""What the robot is doing, for the tabs that move it."""

import asyncio
from typing import NoReturn

from nicegui import ui

from kitter.errors import KitterError, Refused
from kitter.v1.motion_pb2 import GetRobotRequest, GetRobotResponse, ResumeRequest
from kitter_console.shell.screen import Screen, redrawn, sentence
from kitter_console.shell.widgets import button, empty, notice, panel

_LOOK_EVERY_S = 0.3


def draw_no_robot() -> None:
    with panel().classes("w-full"):
        empty("precision_manufacturing", "This cell runs without a robot", "This tab needs the arm.")


class RobotBar:
    def __init__(self, screen: Screen) -> None:
        self.robot = GetRobotResponse()
        """As the screen shows it."""
        self._screen = screen
        self._trouble = ""
        bar = ui.row().classes("w-full items-center no-wrap gap-2")
        self._redraw = redrawn(bar, self._draw, lambda: (self._trouble, self.robot.hold_id, self.robot.activity))

    def epoch(self) -> str:
        if not self.robot.epoch:
            raise Refused("The robot is held. Resume it first.")
        return self.robot.epoch

    async def watch(self) -> NoReturn:
        while True:
            try:
                self.robot, self._trouble = await self._screen.client.motion.GetRobot(GetRobotRequest(), timeout=2), ""
            except KitterError as error:
                self.robot, self._trouble = GetRobotResponse(), sentence(str(error))
            self._redraw()
            await asyncio.sleep(_LOOK_EVERY_S)

    def _draw(self) -> None:
        hold_id, motion = self.robot.hold_id, self._screen.client.motion
        if self._trouble:
            notice(self._trouble, "bad")
        elif not self._screen.may("MotionService/Resume"):
            notice("The arm can be moved only at the cell's own screen, from where it can be seen.", "note")
        elif hold_id:
            notice(f"The robot is held. {self.robot.hold_reason}")
            button(
                "Resume",
                lambda: motion.Resume(ResumeRequest(hold_id=hold_id), timeout=30),
                kind="go",
                icon="play_arrow",
            )
        else:
            notice(f"The robot may move. {self.robot.activity}.", "good")
