"""A UR controller with a Robotiq gripper, as ur_rtde meets it on the network. It leaves the physics to a plant."""

from kitter.simulation.ur.controller import Controller, Targets
from kitter.simulation.ur.ports import serving

__all__ = ["Controller", "Targets", "serving"]
