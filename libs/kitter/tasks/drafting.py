"""Write a template's actions from what a person means, with the moves between that nobody says."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal

from pydantic import ValidationError

from kitter.errors import BadInput
from kitter.robot.shape import FORCE_N, STROKE_M
from kitter.tasks.adaptation import CLEARANCE_M, FINGER_REACH_M, GENTLE_SPEED_SHARE, least_grip_n
from kitter.tasks.skills import group_into_skills
from kitter.tasks.templates import Do, KnownObject, Template

TRAVEL_MM = 100.0
GRIP_MM = 2.0
"""How far above the surface the fingertips take an object."""
_SIDE_ROOM_MM = 9.0
OVERTRAVEL_MM = 6.0
"""How far below the top of the object a press may go without meeting it."""
_PROUD_MM = 3.5
"""How far off the bottom a part is let go if it is then pressed."""
_GIVE_MM = 1.0
"""About what an arm yields under a press."""


class Drafting:
    """Each method first does whatever it needs done: to lower the object, the robot takes it and carries it over."""

    def __init__(self, thing: KnownObject) -> None:
        self.actions: list[dict[str, Any]] = []
        self.seated_mm = 0.0
        self.is_gentle = False
        self._thing = thing
        _, width_mm, self._height_mm = thing.size_mm
        self._opening_mm = min(width_mm + 2 * _SIDE_ROOM_MM, 1000 * STROKE_M)
        self._grip_mm = GRIP_MM + max(self._height_mm - 1000 * FINGER_REACH_M, 0)
        self._travel_mm = max(TRAVEL_MM, self._height_mm + 1000 * CLEARANCE_M)
        self._site: Literal["source", "target"] = "source"
        self._holds = self._is_low = False

    def take(self, force_n: float | None = None) -> None:
        if not self._holds:
            self._approach()
            self._add("surround", height_mm=self._grip_mm, opening_mm=self._opening_mm)
            self._add("grasp", force_n=force_n or usual_grip_n(self._thing))
            self._holds = self._is_low = True

    def lift(self) -> None:
        if not self.actions:
            self.take()
        if self._is_low:
            self._add("lift", height_mm=self._travel_mm)
            self._is_low = False

    def carry(self) -> None:
        if self._site == "source":
            self.take()
            self.lift()
            self._site = "target"
            self._add("move", height_mm=self._travel_mm)

    def lower(self, force_n: float = 0) -> None:
        self.carry()
        if self._holds and not self._is_low:
            self._add("insert", height_mm=self._grip_mm + 1, force_n=force_n)
            self._is_low = True

    def release(self) -> None:
        if self._holds:
            if not self._is_low:
                self.lower()
            self._add("release", opening_mm=self._opening_mm)
            self._holds = False

    def press(self, force_n: float) -> None:
        self.release()
        for inserted in [action for action in self.actions if action["do"] == "insert"][-1:]:
            inserted["height_mm"] = self._grip_mm + 1 + _PROUD_MM
        self._approach()
        self._add("press", height_mm=max(self._height_mm - OVERTRAVEL_MM, 0), force_n=force_n)
        self.seated_mm, self._is_low = max(self._height_mm - _GIVE_MM, _GIVE_MM), True

    def push(self, length_mm: float, force_n: float) -> None:
        self.release()
        behind_mm = self._thing.size_mm[0] / 2 + 2 * _SIDE_ROOM_MM
        self._approach(offset_mm=(-behind_mm, 0, 0))
        self._add("surround", height_mm=GRIP_MM)
        self._add("push", offset_mm=(length_mm + _SIDE_ROOM_MM, 0, 0), force_n=force_n)
        self._is_low = True

    def pull(self, length_mm: float, force_n: float) -> None:
        self.take()
        self._add("pull", offset_mm=(0, 0, length_mm), force_n=force_n)
        self.lift()

    def rotate(self, angle_deg: float, cycles: int = 0) -> None:
        self.take()
        self._add("rotate", angle_deg=angle_deg, cycles=cycles)

    def stir(self, radius_mm: float, cycles: int) -> None:
        self.carry()
        self.take()
        self._add("surround", height_mm=self._grip_mm + 5, radius_mm=radius_mm, cycles=cycles)
        self._is_low = True

    def finish(self) -> None:
        if self.actions:
            self.is_gentle = False
            self.release()
            self.lift()

    def _approach(self, **more: object) -> None:
        if self._is_low:
            self.lift()
        self._add("move", height_mm=self._travel_mm, **more)

    def _add(self, do: Do, **parameters: object) -> None:
        is_slow = (self.is_gentle or self._thing.fragile) and do == "insert"
        self.actions.append(
            {"do": do, "at": self._site, "speed_share": GENTLE_SPEED_SHARE if is_slow else 1, **parameters}
        )


def usual_grip_n(thing: KnownObject) -> float:
    return min(round(least_grip_n(thing.mass_g / 1000) * (1 if thing.fragile else 2)), FORCE_N[1])


def draft_of(
    thing: KnownObject,
    actions: Sequence[Mapping[str, Any]],
    templates: Mapping[str, Template],
    skill: str | None = None,
    seated_mm: float = 0,
) -> Template:
    """Without a `skill`, it joins that of the `templates` with like actions."""
    try:
        draft = Template.model_validate({"draft": True, "skill": skill, "object": thing, "actions": actions})
    except ValidationError as error:
        fault = error.errors()[0]
        raise BadInput(f"no template comes of it: {'.'.join(map(str, fault['loc']))}: {fault['msg']}") from error
    skill = group_into_skills([*(template.task(name) for name, template in templates.items()), draft.task("")])[-1]
    initial, final = draft.states()
    final += ("seated",) if seated_mm else ()
    return draft.model_copy(update={"skill": skill, "initial": initial, "final": final, "seated_mm": seated_mm})
