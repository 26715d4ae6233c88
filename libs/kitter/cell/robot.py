"""The arm, its tool and its limits."""

from functools import cache
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import Field, field_validator, model_validator

from kitter.files.documents import Document
from kitter.robot.calibration import calibrated
from kitter.robot.kinematics import JOINT_LIMIT_RAD, Kinematics

RATED_PAYLOAD_KG = 5.0
"""Of both models, with the tool."""

Joints = tuple[float, float, float, float, float, float]
Text = Annotated[str, Field(min_length=1)]


class Robot(Document):
    model: Literal["ur5", "ur5e"]
    address: str
    """The controller's host. There is no default, so that nothing moves a robot that was not named."""
    serial: Text | None = None
    """As the controller gives it. A real cell needs it."""
    risk_assessment: Text | None = None
    """The name of the document under which this cell may run. A real cell needs it."""
    calibration: Path | None = None
    """This arm's factory calibration. In a file, it is relative to that file."""
    home_rad: Joints
    """Where the arm waits, out of the cameras' way."""
    tool_length_m: Annotated[float, Field(ge=0.11, le=0.4)]
    """From the flange to the tool point between the fingertips."""
    tool_mass_kg: Annotated[float, Field(gt=0, lt=RATED_PAYLOAD_KG)] = 0.9
    tool_centre_m: Annotated[float, Field(gt=0, le=0.4)] = 0.06
    """From the flange to the tool's centre of mass."""
    payload_kg: Annotated[float, Field(gt=0)] = 2.5
    """The heaviest thing that it may take."""
    tool_speed_m_s: Annotated[float, Field(gt=0, le=1)] = 0.25
    """A limit on the tool point's speed. It is no protective measure."""
    contact_speed_m_s: Annotated[float, Field(gt=0, le=0.05)] = 0.01
    """The speed of a motion that is meant to meet something."""
    max_force_n: Annotated[float, Field(ge=10, le=200)] = 100.0
    """A straight move stops on meeting this, and no action may ask for more."""
    max_torque_nm: Annotated[float, Field(gt=0, le=28)] = 5.0
    """A turn of the tool stops on meeting this."""
    margin_m: Annotated[float, Field(ge=0.002, le=0.1)] = 0.01
    """The least gap between the arm, with what it holds, and any obstacle."""

    @field_validator("home_rad")
    @classmethod
    def _within_the_joints_limits(cls, joints_rad: Joints) -> Joints:
        for number, (angle_rad, limit_rad) in enumerate(zip(joints_rad, JOINT_LIMIT_RAD, strict=True), start=1):
            if abs(angle_rad) > limit_rad:
                raise ValueError(f"joint {number} is at {angle_rad:g}, beyond ±{limit_rad:.2f}; give radians")
        return joints_rad

    @model_validator(mode="after")
    def _can_carry_it(self) -> Self:
        if self.tool_mass_kg + self.payload_kg > RATED_PAYLOAD_KG:
            raise ValueError(f"tool_mass_kg and payload_kg together are more than the arm's {RATED_PAYLOAD_KG:g} kg")
        if self.tool_centre_m >= self.tool_length_m:
            raise ValueError("tool_centre_m lies beyond the fingertips")
        return self

    @property
    def kinematics(self) -> Kinematics:
        return _kinematics(self.model, self.tool_length_m, self.calibration)


NO_ROBOT = Robot(model="ur5", address="none", home_rad=(0, 0, 0, 0, 0, 0), tool_length_m=0.16)
"""Stands in a cell that has none. Nothing connects to it."""


@cache
def _kinematics(model: str, tool_length_m: float, calibration: Path | None) -> Kinematics:
    nominal = Kinematics.of(model, tool_length_m)
    return calibrated(nominal, calibration) if calibration else nominal
