"""The fields of one place or box. People give millimetres and grams."""

import re
from collections.abc import Awaitable, Callable, Mapping, MutableSequence
from functools import partial

from nicegui import ui
from nicegui.events import ValueChangeEventArguments

from kitter.errors import Refused
from kitter.v1 import layout_pb2 as pb
from kitter.v1.motion_pb2 import GetRobotRequest
from kitter_console.engineer.setup.draft import Draft
from kitter_console.shell.widgets import button

Thing = pb.Place | pb.Box

_SETTLED = "debounce=400"
_NEW_CUP = pb.Cup(size_m=(0.056, 0.056, 0.03))
"""A wrong count or mass would not show, so the draft is refused until they are given."""


class Form:
    def __init__(
        self,
        draft: Draft,
        thing: Thing,
        parts: Mapping[str, str],
        edited: Callable[[], Awaitable[None]],
        *,
        is_named: bool,
    ) -> None:
        """`parts` has the name of each part that a recipe gives to the robot."""
        self._draft, self._edited = draft, edited
        if is_named:
            self._name = ui.input("Name", value=thing.name, on_change=partial(self._set, thing, "name"))
            self._name.props(_SETTLED)
        if isinstance(thing, pb.Place) and thing.kind == pb.PLACE_KIND_BIN:
            self._draw_contents(thing, parts)
        with ui.element().classes("setup-fields"):
            if isinstance(thing, pb.Place):
                self._centre = self._lengths(thing.centre_m, "Middle x", "Middle y", "Surface z")
                self._lengths(thing.size_m, "Along x", "Along y")
            else:
                self._draw_box(thing)
        if isinstance(thing, pb.Place):
            if thing.kind != pb.PLACE_KIND_FIXTURE:
                walls = ui.checkbox("It has walls", value=thing.walled, on_change=partial(self._set, thing, "walled"))
                walls.props("dense")
            if draft.setup.has_robot:
                button("Middle at the fingertips", self._take_from_the_arm, icon="pan_tool_alt")

    def _draw_contents(self, place: pb.Place, parts: Mapping[str, str]) -> None:
        async def assign(event: ValueChangeEventArguments[str | None]) -> None:
            named_by_itself = re.fullmatch(r"bin-\d+", place.name) or place.name == f"bin-{place.part}"
            place.part = event.value or ""
            if named_by_itself and place.part:
                place.name = self._name.value = f"bin-{place.part}"
            await self._edited()

        async def put_in_cups(event: ValueChangeEventArguments[bool | None]) -> None:
            if event.value:
                place.cup.CopyFrom(_NEW_CUP)
            else:
                place.ClearField("cup")
            draw_cup()
            await self._edited()

        def draw_cup() -> None:
            cup_fields.clear()
            cup_fields.visible = place.HasField("cup")
            if cup_fields.visible:
                with cup_fields:
                    self._draw_cup(place.cup)

        options = {
            part: f"{name} ({part})" if name else part for part, name in ({place.part: ""} | dict(parts)).items()
        }
        options.pop("", None)
        ui.select(
            options,
            label="Part",
            value=place.part or None,
            on_change=assign,
            new_value_mode="add-unique",
            key_generator=str.strip,
        )
        ui.checkbox("It comes in cups", value=place.HasField("cup"), on_change=put_in_cups).props("dense")
        cup_fields = ui.element().classes("setup-fields")
        draw_cup()

    def _draw_box(self, box: pb.Box) -> None:
        """By its foot, so that a greater height makes it taller and does not sink it into the bench."""

        def stand(_: float) -> None:
            box.size_m[2] = (height.value or 0) / 1000
            box.centre_m[2] = round((foot.value or 0) / 1000 + box.size_m[2] / 2, 6)

        self._lengths(box.centre_m, "Middle x", "Middle y")
        foot = self._number("Foot z", 1000 * (box.centre_m[2] - box.size_m[2] / 2), stand).props("suffix=mm")
        self._lengths(box.size_m, "Along x", "Along y")
        height = self._number("Height", 1000 * box.size_m[2], stand).props("suffix=mm")

    def _draw_cup(self, cup: pb.Cup) -> None:
        self._lengths(cup.size_m, "Cup length", "Cup width", "Cup height")
        self._number("Parts in it", cup.parts, lambda parts: setattr(cup, "parts", min(max(int(parts), 0), 10**6)))
        self._number("Full, in g", 1000 * cup.mass_kg, lambda mass_g: setattr(cup, "mass_kg", mass_g / 1000))

    def _lengths(self, lengths_m: MutableSequence[float], *labels: str) -> list[ui.number]:
        def take(index: int, length_mm: float) -> None:
            lengths_m[index] = round(length_mm / 1000, 6)

        return [
            self._number(label, 1000 * lengths_m[index], partial(take, index)).props("suffix=mm")
            for index, label in enumerate(labels)
        ]

    def _number(self, label: str, value: float, take: Callable[[float], None]) -> ui.number:
        async def changed(event: ValueChangeEventArguments[float | None]) -> None:
            if event.value is not None:
                take(event.value)
                await self._edited()

        return ui.number(label, value=round(value, 1), format="%g", on_change=changed).props(_SETTLED)

    async def _set(self, thing: Thing, field: str, event: ValueChangeEventArguments[object]) -> None:
        setattr(thing, field, event.value)
        await self._edited()

    async def _take_from_the_arm(self) -> None:
        robot = await self._draft.screen.client.motion.GetRobot(GetRobotRequest())
        if not robot.HasField("base_tform_tool"):
            raise Refused(f"The arm's pose cannot be read. {robot.hold_reason}")
        for field, length_m in zip(self._centre, robot.base_tform_tool.translation_m, strict=True):
            field.value = round(1000 * length_m, 1)
