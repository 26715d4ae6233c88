"""A Robotiq 2F-85 behind its text socket."""

from typing import NamedTuple

from kitter.robot.control.gripper import SPEED_M_S, Grip
from kitter.robot.shape import FORCE_N, STROKE_M

_ARRIVED_M = 0.001


class _Stroke(NamedTuple):
    start_s: float
    start_m: float
    goal_m: float
    speed_m_s: float


class Robotiq:
    def __init__(self) -> None:
        self.opening_m = STROKE_M
        self.blocked = False
        self.powered = True
        self._registers = dict.fromkeys(("ATR", "GTO", "POS", "SPE", "FOR", "FLT"), 0) | {"ACT": 1}
        self._stroke = _Stroke(0.0, STROKE_M, STROKE_M, 0.0)

    def lose_power(self) -> None:
        """The fingers stay as they are, and it forgets its activation."""
        self.powered = False
        self._registers |= {"ACT": 0, "GTO": 0}

    @property
    def force_n(self) -> float:
        return _scaled(self._registers["FOR"], FORCE_N)

    def target_m(self, time_s: float) -> float:
        start_s, start_m, goal_m, speed_m_s = self._stroke
        travel_m = max(time_s - start_s, 0.0) * speed_m_s
        return min(max(goal_m, start_m - travel_m), start_m + travel_m)

    def answer(self, line: str, time_s: float) -> str:
        match line.split():
            case ["GET", name]:
                return f"{name} {self._read(name, time_s) if self.powered else '?'}\n"
            case ["SET", *words] if len(words) % 2 == 0 and all(word.isdecimal() for word in words[1::2]):
                if self.powered:
                    self._write(
                        {name: min(int(n), 255) for name, n in zip(words[::2], words[1::2], strict=True)}, time_s
                    )
                return "ack"
        return "?\n"

    def _write(self, values: dict[str, int], time_s: float) -> None:
        if values.get("ACT") and not self._registers["ACT"]:  # Activation drops whatever the fingers hold.
            values = {"POS": 0, "GTO": 0} | values
            self._stroke = _Stroke(time_s, self.opening_m, STROKE_M, SPEED_M_S[1])
        self._registers |= values
        if self._registers["ACT"] and self._registers["GTO"]:
            goal_m = STROKE_M * (1 - self._registers["POS"] / 255)
            self._stroke = _Stroke(time_s, self.opening_m, goal_m, _scaled(self._registers["SPE"], SPEED_M_S))

    def _read(self, name: str, time_s: float) -> int | str:
        computed = {
            "STA": self._registers["ACT"] and (3 if self._registers["GTO"] or self._grip(time_s) else 1),
            "PRE": self._registers["POS"],
            "POS": min(max(round(255 * (1 - self.opening_m / STROKE_M)), 0), 255),
            "OBJ": int(self._grip(time_s)),
        }
        return (self._registers | computed).get(name, "?")

    def _grip(self, time_s: float) -> Grip:
        goal_m, target_m = self._stroke.goal_m, self.target_m(time_s)
        if abs(self.opening_m - goal_m) < _ARRIVED_M:
            return Grip.ARRIVED
        if self.blocked and goal_m < self.opening_m and target_m <= max(goal_m, self.opening_m - 0.01):
            return Grip.HOLDING
        return Grip.BLOCKED_OPENING if self.blocked and target_m == goal_m else Grip.MOVING


def _scaled(register: int, limits: tuple[float, float]) -> float:
    return limits[0] + (limits[1] - limits[0]) * register / 255
