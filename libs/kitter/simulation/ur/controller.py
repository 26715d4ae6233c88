"""The controller's state: its modes, the ur_rtde script that it plays, and the move under way."""

from collections.abc import Container, Mapping
from dataclasses import replace
from enum import IntEnum
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial.transform import Rotation

from kitter.robot.kinematics import Array, Kinematics
from kitter.simulation.ur.moves import Move, joint_path, straight_path
from kitter.simulation.ur.robotiq import Robotiq

PROTECTIVE_FORCE_N = 250.0
_STOPPING_S = 0.15
"""How long the controller's own stops take from full speed."""
_READY, _DONE = 1, 2


class Safety(IntEnum):
    NORMAL = 1
    PROTECTIVE_STOP = 3
    SAFEGUARD_STOP = 5
    ROBOT_EMERGENCY_STOP = 7


class Mode(IntEnum):
    POWER_OFF = 3
    RUNNING = 7


class Program(IntEnum):
    STOPPED = 1
    PLAYING = 2
    PAUSED = 4


class _Command(IntEnum):
    """What ur_rtde's script reads in input register 0."""

    NONE = 0
    MOVE_J = 1
    MOVE_L_FK = 4
    SET_PAYLOAD = 17
    SET_TCP = 29
    STOP_J = 34
    SET_WATCHDOG = 35


class Targets(NamedTuple):
    joints_rad: Array
    speeds_rad_s: Array
    opening_m: float
    force_n: float


class Controller:
    """The plant calls `targets` and `sense`, from any one thread.

    Moves are timed by the times that the plant gives, so a plant that falls behind its clock stays on its path. As on a
    real controller, the speed slider and a pause slow that time down, so a program that is played on finishes its move.
    """

    def __init__(self, arm: Kinematics, joints_rad: ArrayLike, *, e_series: bool = False, serial: str = "") -> None:
        self.e_series = e_series
        self.version = (5, 11, 1, 0) if e_series else (3, 15, 8, 0)
        self.serial = serial or "2018350000"
        self.gripper = Robotiq()
        self.joints_rad = np.array(joints_rad, dtype=float)
        self.wrench = np.zeros(6)
        self.time_s = 0.0
        self.mode, self.safety, self.program = Mode.RUNNING, Safety.NORMAL, Program.STOPPED
        self.remote = True
        self.slider = 1.0
        self.payload_kg = 0.0
        self._arm = arm
        self._move = Move.still(self.joints_rad)
        self._commanded_s = self._move_s = self._pace = 0.0
        self._handshake = self._operation = 0
        self._blocking = False
        self._watchdog_s: float | None = None
        self._silent_s = 0.0

    def targets(self, time_s: float) -> Targets:
        passed_s, self._commanded_s = time_s - self._commanded_s, time_s
        change = self.slider * (self.program == Program.PLAYING) - self._pace
        self._pace += min(max(change, -passed_s / _STOPPING_S), passed_s / _STOPPING_S)
        self._move_s += passed_s * self._pace
        joints_rad, speeds_rad_s = self._move.at(self._move_s)
        return Targets(joints_rad, speeds_rad_s * self._pace, self.gripper.target_m(time_s), self.gripper.force_n)

    def sense(
        self, time_s: float, joints_rad: ArrayLike, opening_m: float, blocked: bool, wrench: ArrayLike = (0,) * 6
    ) -> None:
        """`blocked` says that something keeps the fingers from their target. `wrench` is what acts on the tool."""
        before_n = np.linalg.norm(self.wrench[:3])
        self.joints_rad, self.wrench = np.array(joints_rad, dtype=float), np.array(wrench, dtype=float)
        self.gripper.opening_m, self.gripper.blocked = opening_m, blocked
        self.time_s = time_s
        if self.moving and np.linalg.norm(self.wrench[:3]) > max(PROTECTIVE_FORCE_N, before_n + 1):
            self.protective_stop()

    @property
    def moving(self) -> bool:
        return self._move_s < self._move.end_s and self._pace > 1e-9

    def guide_to(self, joints_rad: ArrayLike) -> None:
        """By hand or from the pendant, which takes a stopped program."""
        assert self.program == Program.STOPPED
        self._move = Move.still(np.array(joints_rad, dtype=float))

    def play_script(self) -> None:
        if (self.safety, self.mode, self.remote) == (Safety.NORMAL, Mode.RUNNING, True):
            self.stop_program()
            self._brake(_STOPPING_S * self._pace)
            self.program, self._handshake = Program.PLAYING, _READY

    def stop_program(self) -> None:
        self.program, self._watchdog_s, self._blocking = Program.STOPPED, None, False

    def pause_program(self) -> None:
        if self.program == Program.PLAYING:
            self.program = Program.PAUSED

    def continue_program(self) -> None:
        if (self.program, self.safety, self.mode) == (Program.PAUSED, Safety.NORMAL, Mode.RUNNING):
            self.program, self._silent_s = Program.PLAYING, 0.0

    def protective_stop(self) -> None:
        self.pause_program()
        self.safety = Safety.PROTECTIVE_STOP

    def unlock(self) -> None:
        if self.safety == Safety.PROTECTIVE_STOP:
            self.safety = Safety.NORMAL

    def safeguard_stop(self) -> None:
        self.pause_program()
        self.safety = Safety.SAFEGUARD_STOP

    def reset_safeguard(self) -> None:
        """A program that is still there goes on by itself."""
        self.safety = Safety.NORMAL
        self.continue_program()

    def emergency_stop(self) -> None:
        self.pause_program()
        self.safety, self.mode = Safety.ROBOT_EMERGENCY_STOP, Mode.POWER_OFF
        self.gripper.lose_power()

    def release_emergency_stop(self) -> None:
        self.safety = Safety.NORMAL

    def reboot(self) -> None:
        self.stop_program()
        self.safety, self.mode = Safety.NORMAL, Mode.POWER_OFF
        self.gripper.lose_power()

    def power_on(self) -> None:
        if self.safety == Safety.NORMAL:
            self.mode, self.gripper.powered = Mode.RUNNING, True

    def switch_to_local(self) -> None:
        self.pause_program()
        self.remote = False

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

    def outputs(self, wanted: Container[str]) -> dict[str, Any]:
        """The RTDE fields that are emulated, but for the timestamp. A costly one is there only if it is `wanted`."""
        unfinished = self._move_s < self._move.end_s and self.program != Program.STOPPED
        outputs = {
            "actual_q": self.joints_rad,
            "actual_TCP_force": self.wrench,
            "target_speed_fraction": self.slider,
            "robot_mode": self.mode,
            "robot_status_bits": (self.mode == Mode.RUNNING) | (self.program == Program.PLAYING) << 1,
            "runtime_state": self.program,
            "safety_mode": self.safety,
            "safety_status_bits": 1 << (self.safety - 1) | (self.safety == Safety.ROBOT_EMERGENCY_STOP) << 7,
            "output_int_register_0": _READY if unfinished and self._blocking else self._handshake,
            "output_int_register_2": self._operation << 24 | (unfinished and not self._blocking) << 15,
        }
        if "actual_TCP_pose" in wanted:
            pose = self._arm.tool_pose(self.joints_rad)
            turn = Rotation.from_matrix(pose[:3, :3], assume_valid=True)
            outputs["actual_TCP_pose"] = [*pose[:3, 3], *turn.as_rotvec()]
        return outputs

    def start_move(self, goal_rad: Array, speed: float, acceleration: float, *, straight: bool) -> None:
        start_rad, _ = self._move.at(self._move_s)
        path = straight_path(self._arm, start_rad, goal_rad) if straight else joint_path(start_rad, goal_rad)
        if path is None or min(speed, acceleration) <= 0:
            self.protective_stop()
        else:
            self._move, self._pace = Move.along(*path, self._move_s, speed, acceleration), self.slider

    def stop_move(self, tool_deceleration_m_s2: float) -> None:
        joints_rad, speeds_rad_s = self._move.at(self._move_s)
        now_m, soon_m = self._arm.tool_pose([joints_rad, joints_rad + 1e-3 * speeds_rad_s])[:, :3, 3]
        self._brake(max(float(np.linalg.norm(soon_m - now_m)) / 1e-3 / tool_deceleration_m_s2, 0.01))

    def _run(self, command: int, numbers: list[float], *, asynchronous: bool) -> None:
        match command:
            case _Command.MOVE_J | _Command.MOVE_L_FK:
                self.start_move(np.array(numbers[:6]), *numbers[6:], straight=command == _Command.MOVE_L_FK)
            case _Command.STOP_J:
                self.stop_move(numbers[0])
            case _Command.SET_WATCHDOG:
                self._watchdog_s = 1 / numbers[0]
            case _Command.SET_PAYLOAD:
                self.payload_kg = numbers[0]
            case _Command.SET_TCP:  # Along the flange's axis only.
                self._arm = replace(self._arm, tool_length_m=numbers[2])
            case _:  # To stop the script, or what is not emulated: better to end than to report it done.
                self.stop_program()
        if command in (_Command.MOVE_J, _Command.MOVE_L_FK, _Command.STOP_J):
            self._blocking = not asynchronous
            self._operation = (self._operation + asynchronous) % 128

    def _brake(self, within_s: float) -> None:
        if self._move_s < self._move.end_s:
            self._move = self._move.braked(self._move_s, within_s)
