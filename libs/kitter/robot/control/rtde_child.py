"""The only process that uses ur_rtde, which can block for good, reconnect unasked or crash, and so must be killable.

It reads orders and writes readings as lines of JSON. It only watches until it is told to engage, and when its input
closes it brakes, ends the controller's script and exits.
"""

import ctypes
import json
import os
import select
import sys
import time
from typing import Any, NoReturn, TextIO

from dashboard_client import DashboardClient
from rtde_control import RTDEControlInterface
from rtde_receive import RTDEReceiveInterface

WATCHDOG_S = 0.5
_RATE_HZ = 125.0
"""A CB3's. An e-Series would give four times as many readings, for no gain."""
_BRAKING_M_S2 = 4.0
_NO_REAL_TIME = -1
_PR_SET_TIMERSLACK = 29
_FIELDS = [
    *("timestamp", "actual_q", "actual_TCP_pose", "actual_TCP_force"),
    *("robot_mode", "safety_mode", "target_speed_fraction"),
]


class Control:
    """The script on the controller. It exists only with its watchdog armed."""

    def __init__(self, host: str, tool_length_m: float) -> None:
        self._host = host
        self._script = RTDEControlInterface(host, _RATE_HZ, rt_priority=_NO_REAL_TIME)
        if not (self._script.setWatchdog(1 / WATCHDOG_S) and self._script.setTcp([0, 0, tool_length_m, 0, 0, 0])):
            raise RuntimeError("the controller did not arm its watchdog")
        self._orders = 0
        self._operation_before: int | None = None

    def obey(self, order: dict[str, Any]) -> None:
        match order["do"]:
            case "kick":
                self._script.kickWatchdog()
            case "carry":
                self._script.setPayload(order["mass_kg"], [0, 0, order["centre_m"]])
            case "brake":
                self._count_operation()
                self._script.stopJ(_BRAKING_M_S2, True)
            case "move":
                self._count_operation()
                move = self._script.moveL_FK if order["straight"] else self._script.moveJ
                move(order["goal_rad"], order["speed"], order["acceleration"], True)

    def status(self) -> dict[str, Any]:
        if not self._script.isConnected():
            raise RuntimeError("the controller closed the connection")
        progress = self._script.getAsyncOperationProgressEx()
        busy = progress.isAsyncOperationRunning() or progress.operationId() == self._operation_before
        return {"engaged": True, "playing": self._script.isProgramRunning(), "orders_done": self._orders - busy}

    def end(self) -> None:
        self._script.stopJ(_BRAKING_M_S2, True)
        dashboard = DashboardClient(self._host)  # Unlike the script itself, it can also end a paused one.
        dashboard.connect()
        dashboard.stop()

    def _count_operation(self) -> None:
        self._orders += 1
        self._operation_before = self._script.getAsyncOperationProgressEx().operationId()


def relay(host: str, readings: TextIO) -> NoReturn:
    state = RTDEReceiveInterface(host, _RATE_HZ, _FIELDS, rt_priority=_NO_REAL_TIME)
    orders = os.fdopen(sys.stdin.fileno(), "rb", buffering=0)  # A buffer would hide lines from `select`.
    control: Control | None = None
    timestamp_s = 0.0
    while state.isConnected():
        if select.select([orders], [], [], 0.5 / _RATE_HZ)[0]:
            if not (line := orders.readline()):
                if control:
                    control.end()
                os._exit(0)  # ur_rtde's destructors would sleep, or block for good.
            if control is None:  # The first order is to engage.
                control = Control(host, json.loads(line)["tool_length_m"])
            else:
                control.obey(json.loads(line))
        if timestamp_s != (timestamp_s := state.getTimestamp()):  # On a dead link the getters repeat themselves.
            print(json.dumps((control.status() if control else {}) | _reading(state)), file=readings, flush=True)
    raise RuntimeError("the controller closed the connection")


def _reading(state: Any) -> dict[str, Any]:
    return {
        "read_s": time.monotonic(),
        "joints_rad": state.getActualQ(),
        "tool_pose": state.getActualTCPPose(),
        "wrench": state.getActualTCPForce(),
        "mode": state.getRobotMode(),
        "safety": state.getSafetyMode(),
        "slider": state.getTargetSpeedFraction(),
    }


def main(host: str) -> NoReturn:
    readings = os.fdopen(os.dup(sys.stdout.fileno()), "w")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # ur_rtde prints.
    # Its threads poll every 0.1 ms, which takes an eighth of a core. A millisecond is ample at 125 Hz.
    ctypes.CDLL(None).prctl(_PR_SET_TIMERSLACK, ctypes.c_ulong(1_000_000))
    try:
        relay(host, readings)
    except (RuntimeError, ValueError) as error:
        print(json.dumps({"error": str(error)}), file=readings, flush=True)
        os._exit(1)


if __name__ == "__main__":
    main(sys.argv[1])
