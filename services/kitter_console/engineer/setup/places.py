"""Draw bins, slots, fixture places, the operator's zone and obstacles on the live picture."""

from functools import partial
from itertools import count

from nicegui import ui

from kitter.v1 import layout_pb2 as pb
from kitter.v1.setup_pb2 import ListPartsRequest
from kitter.v1.surveying_pb2 import GetSpanRequest, GetSpanResponse, Pixel
from kitter_console.engineer.setup.draft import Draft
from kitter_console.engineer.setup.forms import Form, Thing
from kitter_console.engineer.setup.sketch import ZONE_NAME, Shape, Sketch, kind_name, shapes_of
from kitter_console.shell.screen import redrawn, refusals_shown, sentence
from kitter_console.shell.widgets import button, columns, notice, panel

_TOOLS = {
    "select": "Select",
    "bin": "Bin",
    "slot": "Slot",
    "fixture": "Fixture",
    "zone": ZONE_NAME,
    "obstacle": "Obstacle",
}
_HINTS = {
    "select": "Tap a thing to change it, or drag it to move it.",
    "redraw": "Drag from one of its corners to the opposite one.",
    "zone": "Drag across where the operator works. Where you reach the picture's edge, the zone goes on for a metre.",
    "obstacle": "Drag across its foot, and then give its height.",
}
_PLACE_KINDS = {kind_name(kind): kind for kind in pb.PlaceKind.values() if kind}
_ZONE_HEIGHT_M, _OBSTACLE_HEIGHT_M = 2.0, 0.1


async def draw(draft: Draft) -> None:
    parts = (await draft.screen.client.setup.ListParts(ListPartsRequest())).parts
    await _Editor(draft, {part.id: part.name for part in parts}).show_camera(draft.layout.cameras[0].name)


class _Editor:
    def __init__(self, draft: Draft, parts: dict[str, str]) -> None:
        self._draft, self._parts = draft, parts
        self._camera = ""
        self._shapes: list[Shape] = []
        self._chosen: Thing | None = None
        self._redrawing = False
        with columns("1fr 340px"):
            with ui.column().classes("gap-2 items-stretch"):
                with ui.row().classes("items-center justify-between no-wrap"):
                    self._tool = ui.toggle(_TOOLS, value="select", on_change=partial(self._redraw_next, False))
                    self._tool.props("no-caps unelevated no-wrap").classes("border border-slate-300 bg-white")
                    if len(names := [camera.name for camera in draft.layout.cameras]) > 1:
                        ui.select(names, label="Camera", value=names[0], on_change=lambda e: self.show_camera(e.value))
                self._frame, self._hint = ui.element(), ui.label().classes("quiet")
            with ui.column().classes("gap-2 items-stretch"):
                self._side, problems = panel(), ui.column().classes("gap-2 setup-alerts")
        self._show_problems = redrawn(problems, self._draw_problems, lambda: list(draft.verdict.problems))

    async def show_camera(self, name: str) -> None:
        self._camera = name
        self._frame.clear()
        with self._frame:
            self._sketch = Sketch(self._draft.camera(name), self._dragged)
        self._redraw_next(False)
        self._choose(None)
        self._show_problems()
        await self._outline()

    def _redraw_next(self, redrawing: bool) -> None:
        self._redrawing = redrawing
        self._sketch.expect_a_rectangle(redrawing or self._tool.value != "select")
        self._hint.text = _HINTS.get("redraw" if redrawing else self._tool.value, _HINTS["redraw"])

    async def _dragged(self, start: Pixel, end: Pixel) -> None:
        tool, chosen = self._tool.value, self._chosen
        if start == end or (tool == "select" and not self._redrawing):
            chosen = self._thing_at(start)
            self._choose(chosen)
            # The bench lies under everything, so a box moves only by its numbers.
            if start == end or not isinstance(chosen, pb.Place):
                return
        with refusals_shown():
            if self._redrawing and chosen:
                self._reshape(chosen, await self._span(start, end, chosen))
            elif tool == "select" and chosen:
                shift_m = (await self._span(start, end, chosen)).shift_m
                chosen.centre_m[:2] = [round(at + by, 4) for at, by in zip(chosen.centre_m, shift_m, strict=False)]
            else:
                chosen = self._add(tool, await self._span(start, end, None))
            self._redraw_next(False)
            self._choose(chosen)
            await self._edited()

    async def _span(self, start: Pixel, end: Pixel, of: Thing | None) -> GetSpanResponse:
        is_zone = self._is_zone(of) if of else self._tool.value == "zone"
        z_m = of.centre_m[2] if isinstance(of, pb.Place) else self._bench_z_m()
        drag = GetSpanRequest(
            camera=self._draft.camera(self._camera), start=start, end=end, z_m=z_m, open_at_edges=is_zone
        )
        return await self._draft.screen.client.perception.GetSpan(drag)

    def _add(self, tool: str, span: GetSpanResponse) -> Thing:
        layout, z_m = self._draft.layout, self._bench_z_m()
        taken = {each.name for each in layout.places} | {each.name for each in layout.obstacles}
        name = next(name for number in count(1) if (name := f"{tool}-{number}") not in taken)
        thing: Thing
        if tool == "zone":
            thing = layout.operator_zone
            if not thing.size_m:
                thing.MergeFrom(pb.Box(centre_m=(0, 0, z_m + _ZONE_HEIGHT_M / 4), size_m=(0, 0, _ZONE_HEIGHT_M)))
        elif tool == "obstacle":
            height_m = _OBSTACLE_HEIGHT_M
            thing = layout.obstacles.add(name=name, centre_m=(0, 0, z_m + height_m / 2), size_m=(0, 0, height_m))
        else:
            kind = _PLACE_KINDS[tool]
            thing = layout.places.add(name=name, kind=kind, camera=self._camera, centre_m=(0, 0, z_m), size_m=(0, 0))
        self._reshape(thing, span)
        return thing

    @staticmethod
    def _reshape(thing: Thing, span: GetSpanResponse) -> None:
        thing.centre_m[:2], thing.size_m[:2] = span.centre_m, span.size_m

    def _bench_z_m(self) -> float:
        return min((place.centre_m[2] for place in self._draft.layout.places), default=0.0)

    def _is_zone(self, thing: Thing | None) -> bool:
        return thing is self._draft.layout.operator_zone

    def _things(self) -> list[tuple[str, str, Thing]]:
        """Each with its shape's kind and name."""
        layout = self._draft.layout
        return [
            *((kind_name(place.kind), place.name, place) for place in layout.places),
            *([("zone", ZONE_NAME, layout.operator_zone)] if layout.HasField("operator_zone") else ()),
            *(("obstacle", box.name, box) for box in layout.obstacles),
        ]

    def _thing_at(self, pixel: Pixel) -> Thing | None:
        hit = next((shape[:2] for shape in reversed(self._shapes) if shape.holds(pixel)), None)
        return next((thing for kind, name, thing in self._things() if (kind, name) == hit), None)

    async def _edited(self) -> None:
        await self._draft.edited()
        self._show_problems()
        await self._outline()

    async def _outline(self) -> None:
        self._shapes = await shapes_of(self._draft.screen, self._draft.layout, self._camera)
        self._mark()

    def _mark(self) -> None:
        chosen = next(((kind, name) for kind, name, thing in self._things() if thing is self._chosen), None)
        self._sketch.show(self._shapes, next((shape for shape in self._shapes if shape[:2] == chosen), None))

    def _choose(self, thing: Thing | None) -> None:
        self._chosen = thing
        self._mark()
        self._side.clear()
        with self._side:
            if thing is None:
                self._draw_list()
            else:
                self._draw_form(thing)

    def _draw_list(self) -> None:
        ui.label("On the bench").classes("panel-title")
        with ui.element().classes("max-h-[500px] overflow-y-auto -mx-2"):
            for kind, name, thing in self._things():
                with ui.element("button").classes("setup-pick").on("click", partial(self._choose, thing), []):
                    ui.label(name)
                    part = thing.part if isinstance(thing, pb.Place) else ""
                    ui.label(self._parts.get(part, part) or kind).classes("quiet text-sm text-right")

    def _draw_form(self, thing: Thing) -> None:
        kind = next(kind for kind, _, each in self._things() if each is thing)
        with ui.row().classes("items-center justify-between no-wrap"):
            ui.label(_TOOLS[kind]).classes("panel-title")
            button("All things", partial(self._choose, None), kind="quiet").props("dense")
        Form(self._draft, thing, self._parts, self._edited, is_named=kind != "zone")
        with ui.row().classes("justify-between no-wrap"):
            button("Redraw", partial(self._redraw_next, True), icon="crop_free")
            if kind != "zone":
                button("Remove", partial(self._remove, thing), kind="quiet", icon="delete")

    async def _remove(self, thing: Thing) -> None:
        things = self._draft.layout.places if isinstance(thing, pb.Place) else self._draft.layout.obstacles
        del things[[each is thing for each in things].index(True)]
        self._choose(None)
        await self._edited()

    def _draw_problems(self) -> None:
        if problems := self._draft.verdict.problems:
            notice("\n".join(map(sentence, problems)), "bad")
