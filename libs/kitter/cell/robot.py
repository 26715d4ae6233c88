"""The arm and its tool."""

from typing import Literal

from pydantic import PositiveFloat

from kitter.files.documents import Document
from kitter.robot.kinematics import Kinematics


class Robot(Document):
    model: Literal["ur5", "ur5e"]
    address: str
    """The controller's host. There is no default, so that nothing moves a robot that was not named."""
    home_rad: tuple[float, float, float, float, float, float]
    """Where the arm waits, out of the cameras' way."""
    tool_length_m: PositiveFloat
    """From the flange to the tool point between the fingertips."""
    tool_speed_m_s: PositiveFloat = 0.25
    """A limit on the tool point's speed. It is no protective measure."""

    @property
    def kinematics(self) -> Kinematics:
        return Kinematics.of(self.model, self.tool_length_m)
