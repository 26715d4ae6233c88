"""The live picture with a layout's outlines on it, and what a finger or a mouse does there."""

from collections.abc import Awaitable, Callable, Iterable, Sequence
from typing import NamedTuple

from nicegui import ui
from nicegui.events import GenericEventArguments

from kitter.v1.layout_pb2 import CameraCalibration, Layout, PlaceKind
from kitter.v1.surveying_pb2 import GetOutlinesRequest, Pixel
from kitter_console.shell.files import live_picture
from kitter_console.shell.screen import Screen

Dragged = Callable[[Pixel, Pixel], Awaitable[None]]

ZONE_NAME = "Operator's zone"
_POINTER = ["pointerdown", "pointermove", "pointerup"]
_UNLESS_HOVERING = "(event) => (event.buttons || event.mouse_event_type == 'pointerup') && emit(event)"
_ALSO_BEYOND_THE_EDGE = "(event) => event.target.setPointerCapture(event.pointerId)"
_A_TAP_SHARE = 0.008


class Shape(NamedTuple):
    kind: str
    """Its class in the style sheet."""
    name: str
    points: Sequence[Pixel]

    def holds(self, pixel: Pixel) -> bool:
        left, top, right, bottom = self.bounds()
        return left <= pixel.x <= right and top <= pixel.y <= bottom

    def bounds(self) -> tuple[float, float, float, float]:
        xs, ys = [point.x for point in self.points], [point.y for point in self.points]
        return min(xs), min(ys), max(xs), max(ys)


def kind_name(kind: "PlaceKind.ValueType") -> str:
    return PlaceKind.Name(kind).removeprefix("PLACE_KIND_").lower()


async def shapes_of(screen: Screen, layout: Layout, camera: str) -> list[Shape]:
    """The lowest first."""
    outlines = await screen.client.perception.GetOutlines(GetOutlinesRequest(layout=layout, camera=camera))
    kinds = {place.name: kind_name(place.kind) for place in layout.places}
    zone = [Shape("zone", ZONE_NAME, outlines.operator_zone.points)] if outlines.HasField("operator_zone") else []
    return [
        *sorted((Shape("obstacle", each.name, each.points) for each in outlines.obstacles), key=Shape.bounds),
        *zone,
        *(Shape(kinds.get(each.name, "bin"), each.name, each.points) for each in outlines.places),
    ]


class Sketch:
    def __init__(self, camera: CameraCalibration, dragged: Dragged | None = None) -> None:
        """For a tap, `dragged` gets the same pixel twice."""
        self._width_px, self._height_px = camera.size_px
        self._dragged = dragged
        self._outlines = ""
        self._start: Pixel | None = None
        self._is_drawing = False
        self._picture = live_picture(camera.name, plain=True, size=(self._width_px, self._height_px), events=_POINTER)
        self._picture.classes("sketch")
        if dragged:
            self._picture.on("mouse", self._point, js_handler=_UNLESS_HOVERING)
            self._picture.on("pointerdown", js_handler=_ALSO_BEYOND_THE_EDGE)
        with self._picture:
            self._names = ui.element()

    def show(self, shapes: Iterable[Shape], chosen: Shape | None = None) -> None:
        """Only numbers go into the SVG. Names are labels above it."""
        shapes = list(shapes)
        self._outlines = "".join(_polygon(each.kind + " chosen" * (each is chosen), each.points) for each in shapes)
        self._picture.content = self._outlines
        self._names.clear()
        with self._names:
            for shape in shapes:
                self._label(shape)

    def expect_a_rectangle(self, is_drawing: bool) -> None:
        self._is_drawing = is_drawing
        self._picture.classes(add="drawing" * is_drawing, remove="drawing" * (not is_drawing))

    def _label(self, shape: Shape) -> None:
        left, top, right, bottom = shape.bounds()
        is_outside = min(right, bottom) < 0 or left > self._width_px or top > self._height_px
        is_all_round = max(left, top) < 0 and right > self._width_px and bottom > self._height_px
        if shape.name and not (is_outside or is_all_round):
            x, y, width = (max(value, 0) for value in (left, top, right - max(left, 0)))
            place = f"left: {x / self._width_px:.2%}; top: {y / self._height_px:.2%}"
            ui.label(shape.name).classes("sketch-name").style(f"{place}; max-width: {width / self._width_px:.2%}")

    async def _point(self, event: GenericEventArguments) -> None:
        kind, start = event.args["mouse_event_type"], self._start
        x_px, y_px = (
            min(max(float(event.args[axis]), 0), size) - 0.5
            for axis, size in (("image_x", self._width_px), ("image_y", self._height_px))
        )
        here = Pixel(x=x_px, y=y_px)
        if kind == "pointerdown":
            self._start = here
        elif start and kind == "pointermove":
            corners = [start, Pixel(x=here.x, y=start.y), here, Pixel(x=start.x, y=here.y)]
            self._picture.content = self._outlines + _polygon("band", corners if self._is_drawing else corners[::2])
        elif start and self._dragged:
            self._start, self._picture.content = None, self._outlines
            is_tap = max(abs(here.x - start.x), abs(here.y - start.y)) < _A_TAP_SHARE * self._width_px
            await self._dragged(start, start if is_tap else here)


def _polygon(classes: str, points: Iterable[Pixel]) -> str:
    return f'<polygon class="{classes}" points="{" ".join(f"{p.x + 0.5:.1f},{p.y + 0.5:.1f}" for p in points)}"/>'
