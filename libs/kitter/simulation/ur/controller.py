"""The controller's state: its safety mode, the ur_rtde script that it plays, and the move under way."""

from collections.abc import Mapping
from enum import IntEnum
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from kitter.robot.kinematics import Array, Kinematics
from kitter.simulation.ur.moves import Move, joint_path, straight_path
from kitter.simulation.ur.robotiq import Robotiq


class Safety(IntEnum):
    NORMAL = 1
    PROTECTIVE_STOP = 3


class Program(IntEnum):
    STOPPED = 1
    PLAYING = 2
    PAUSED = 4


class _Command(IntEnum):
    """What ur_rtde's script reads in input register 0."""

    NONE = 0
    MOVE_J = 1
    MOVE_L_FK = 4
    STOP_J = 34
    SET_WATCHDOG = 35
    STOP_SCRIPT = 255


_READY, _DONE = 1, 2


class Targets(NamedTuple):
    joints_rad: Array
    speeds_rad_s: Array
    opening_m: float
    force_n: float


class Controller:
    """The plant calls `targets` and `sense`, from any one thread.

    Moves are timed by the times that the plant gives, so a plant that falls behind its clock stays on its path.
    """

    def __init__(self, arm: Kinematics, joints_rad: ArrayLike) -> None:
        self.gripper = Robotiq()
        self.joints_rad = np.array(joints_rad, dtype=float)
        self.time_s = 0.0
        self.safety = Safety.NORMAL
        self.program = Program.STOPPED
        self._arm = arm
        self._move = Move.still(self.joints_rad)
        self._commanded_s = 0.0
        self._handshake = 0
        self._blocking = False
        self._operation = 0
        self._watchdog_s: float | None = None
        self._silent_s = 0.0

    def targets(self, time_s: float) -> Targets:
        self._commanded_s = time_s
        return Targets(*self._move.at(time_s), self.gripper.target_m(time_s), self.gripper.force_n)

    def sense(self, time_s: float, joints_rad: ArrayLike, opening_m: float, blocked: bool) -> None:
        """`blocked` says that something keeps the fingers from their target."""
        self.joints_rad = np.array(joints_rad, dtype=float)
        self.gripper.opening_m, self.gripper.blocked = opening_m, blocked
        self.time_s = time_s

    @property
    def moving(self) -> bool:
        return self.time_s < self._move.end_s

    def play_script(self) -> None:
        if self.safety == Safety.NORMAL:
            self.stop_program()
            self.program, self._handshake = Program.PLAYING, _READY

    def stop_program(self) -> None:
        self._brake()
        self.program, self._watchdog_s, self._blocking = Program.STOPPED, None, False

    def pause_program(self) -> None:
        if self.program == Program.PLAYING:
            self._brake()
            self.program = Program.PAUSED

    def protective_stop(self) -> None:
        self.pause_program()
        self.safety = Safety.PROTECTIVE_STOP

    def unlock(self) -> None:
        self.safety = Safety.NORMAL

    def pass_real_time(self, seconds: float) -> None:
        self._silent_s += seconds
        if self.program == Program.PLAYING and self._watchdog_s and self._silent_s > self._watchdog_s:
            self.stop_program()

    def write(self, inputs: Mapping[str, Any]) -> None:
        """Take one packet of input registers, as the script would."""
        command = inputs.get("input_int_register_0")
        if command is None or self.program != Program.PLAYING:
            return
        self._silent_s = 0.0
        if command == _Command.NONE:
            self._handshake = _READY
        elif self._handshake == _READY:
            self._handshake = _DONE
            numbers = [value for name, value in inputs.items() if name.startswith("input_double")]
            self._run(command, numbers, asynchronous=bool(inputs.get("input_int_register_1")))

    def outputs(self) -> dict[str, Any]:
        """The RTDE fields that are emulated, but for the timestamp."""
        moving, playing = self.moving, self.program == Program.PLAYING
        running = moving and playing and not self._blocking
        return {
            "actual_q": self.joints_rad,
            "robot_mode": 7,
            "robot_status_bits": 1 | playing << 1,
            "runtime_state": self.program,
            "safety_mode": self.safety,
            "safety_status_bits": 1 << (self.safety - 1),
            "output_int_register_0": _READY if moving and self._blocking else self._handshake,
            "output_int_register_2": self._operation << 24 | running << 15,
        }

    def _run(self, command: int, numbers: list[float], *, asynchronous: bool) -> None:
        match command:
            case _Command.MOVE_J | _Command.MOVE_L_FK:
                self._start_move(np.array(numbers[:6]), *numbers[6:], straight=command == _Command.MOVE_L_FK)
            case _Command.STOP_J:
                self._brake()
            case _Command.SET_WATCHDOG:
                self._watchdog_s = 1 / numbers[0]
                return
            case _:  # STOP_SCRIPT, or what is not emulated: better to end than to report it done.
                self.stop_program()
                return
        self._blocking = not asynchronous
        self._operation = (self._operation + asynchronous) % 128

    def _start_move(self, goal_rad: Array, speed: float, acceleration: float, *, straight: bool) -> None:
        start_s = max(self._commanded_s, self.time_s)
        start_rad, _ = self._move.at(start_s)
        path = straight_path(self._arm, start_rad, goal_rad) if straight else joint_path(start_rad, goal_rad)
        if path is None or min(speed, acceleration) <= 0:
            self.protective_stop()
        else:
            self._move = Move.along(*path, start_s, speed, acceleration)

    def _brake(self) -> None:
        if self.moving:
            self._move = self._move.braked(max(self._commanded_s, self.time_s))
