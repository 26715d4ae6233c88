"""Why the robot cannot go on."""

from kitter.errors import KitterError
from kitter.v1.moves_pb2 import Fault


class RobotError(KitterError):
    def __init__(self, fault: Fault.ValueType, detail: str) -> None:
        super().__init__(detail)
        self.fault = fault


class MoveFailed(RobotError):
    """A request cannot be carried out. The robot itself is sound."""


class Halted(RobotError):
    """The robot must not move until a person resumes it."""
