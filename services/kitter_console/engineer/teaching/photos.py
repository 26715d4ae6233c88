"""Take or upload photos, and draw a box around each part."""

from collections.abc import Mapping
from functools import partial
from pathlib import Path

from nicegui import ui
from nicegui.events import GenericEventArguments
from starlette.responses import Response

from kitter.client import AsyncClient
from kitter.errors import BadInput
from kitter.runtime.calls import PIECE_BYTES
from kitter.v1 import teaching_pb2 as pb
from kitter_console.shell.dialogs import confirm
from kitter_console.shell.files import upload
from kitter_console.shell.pages import address, file
from kitter_console.shell.screen import Screen, redrawn, refusals_shown
from kitter_console.shell.widgets import button, columns, empty, panel, tag

ENOUGH_PHOTOS = 10
_MAX_MB = 30
_ENDINGS = (".jpg", ".jpeg", ".png", ".tif", ".tiff", ".bmp", ".webp")
_THUMBNAIL_PX = 160
_DRAGGING = Path(__file__).with_name("dragging.js").read_text().partition("\n")[2]


class Photos:
    def __init__(self, screen: Screen) -> None:
        self.album = pb.ListPhotosResponse()
        self._screen = screen
        self._chosen_id = ""
        with columns("1fr 290px"):
            with panel():
                with ui.row().classes("w-full items-center no-wrap gap-3") as self._tools:
                    self._part = ui.input("Part to mark", placeholder="Its id in the recipe").classes("grow")
                    self._zoom = ui.toggle({1: "Fit", 2: "2\u00d7", 4: "4\u00d7"}, value=1, on_change=self._redraw)
                    self._zoom.props("no-caps unelevated")
                    button("Remove photo", self._ask_to_remove, kind="quiet", icon="delete")
                easel, strip = ui.element(), ui.element().classes("strip")
            with ui.column().classes("items-stretch"):
                with panel():
                    self._camera = ui.select([], label="Camera")
                    button("Take a photo", self._take, kind="primary", icon="photo_camera")
                    upload("Or drop photos here", _ENDINGS, _MAX_MB, self._add, multiple=True)
                parts, marks = panel(), panel()
        self._redraws = [
            redrawn(easel, self._draw_easel, lambda: (self._photo.id, self._zoom.value)),
            self._draw_boxes,
            redrawn(strip, self._draw_strip, lambda: (self._photo.id, [len(x.marks) for x in self.album.photos])),
            redrawn(parts, self._draw_parts, lambda: self.album.parts[:]),
            redrawn(marks, self._draw_marks, lambda: self._photo),
        ]

    @property
    def camera(self) -> str:
        return self._camera.value or ""

    @property
    def _photo(self) -> pb.Photo:
        """The chosen one, or else the newest."""
        chosen = (photo for photo in self.album.photos if photo.id == self._chosen_id)
        return next(chosen, self.album.photos[-1] if self.album.photos else pb.Photo())

    async def load(self, chosen_id: str = "") -> None:
        self.album = await self._screen.client.archive.ListPhotos(pb.ListPhotosRequest())
        self._camera.set_options(self.album.cameras[:], value=self._camera.value or next(iter(self.album.cameras)))
        self._camera.visible = len(self.album.cameras) > 1
        self._part.set_autocomplete([each.part for each in self.album.parts])
        self._part.value = self._part.value or next((each.part for each in self.album.parts if not each.known), "")
        self._choose(chosen_id or self._photo.id)

    def _choose(self, photo_id: str) -> None:
        self._chosen_id = photo_id
        self._redraw()

    def _redraw(self) -> None:
        self._tools.visible = bool(self.album.photos)
        for redraw in self._redraws:
            redraw()

    async def _take(self) -> None:
        await self.load((await self._screen.client.archive.TakePhoto(pb.TakePhotoRequest(camera=self.camera))).photo.id)

    async def _add(self, name: str, contents: bytes) -> None:
        starts = range(0, len(contents) + 1, PIECE_BYTES)
        pieces = (pb.AddPhotoRequest(name=name, piece=contents[start : start + PIECE_BYTES]) for start in starts)
        await self.load((await self._screen.client.archive.AddPhoto(pieces)).photo.id)

    async def _dragged(self, photo: pb.Photo, event: GenericEventArguments) -> None:
        with refusals_shown():
            if not self._part.value.strip():
                raise BadInput("first type the id of the part to mark")
            mark = pb.Mark(
                part=self._part.value,
                left_px=round(event.args["left"] * photo.width_px, 1),
                top_px=round(event.args["top"] * photo.height_px, 1),
                width_px=round(event.args["width"] * photo.width_px, 1),
                height_px=round(event.args["height"] * photo.height_px, 1),
            )
            await self._mark(pb.MarkPhotoRequest(id=photo.id, add=[mark]))

    async def _mark(self, request: pb.MarkPhotoRequest) -> None:
        await self._screen.client.archive.MarkPhoto(request)
        await self.load()

    def _ask_to_remove(self) -> None:
        request = pb.RemovePhotoRequest(id=self._photo.id)

        async def remove() -> None:
            await self._screen.client.archive.RemovePhoto(request)
            await self.load()

        confirm("Remove this photo?", "Its marks go with it. This cannot be undone.", "Remove", remove, "danger")

    def _draw_easel(self) -> None:
        photo = self._photo
        if not photo.id:
            hint = "Lay a few of the new part where it will lie, take a photo, move them, and take another"
            empty("add_a_photo", "No photos yet", hint)
            self._boxes = ui.element()
            return
        fitting = f"min(100%, (100vh - 290px) * {photo.width_px / photo.height_px:.4f})"
        with ui.element().classes("easel"), ui.element().classes("canvas") as canvas:
            _picture(address("/teaching/photo.jpg", id=photo.id), "The photo to mark")
            self._boxes = ui.element()
        canvas.style(f"width: calc({self._zoom.value} * {fitting}); aspect-ratio: {photo.width_px} / {photo.height_px}")
        canvas.on("pointerdown", partial(self._dragged, photo), js_handler=_DRAGGING)

    def _draw_boxes(self) -> None:
        photo = self._photo
        self._boxes.clear()
        for number, mark in enumerate(photo.marks, start=1):
            across = f"left: {mark.left_px / photo.width_px:%}; width: {mark.width_px / photo.width_px:%}"
            down = f"top: {mark.top_px / photo.height_px:%}; height: {mark.height_px / photo.height_px:%}"
            with self._boxes, ui.element().classes("marked").style(f"{across}; {down}"):
                ui.label(str(number))

    def _draw_strip(self) -> None:
        for number, photo in reversed(list(enumerate(self.album.photos, start=1))):
            with ui.element("button").classes("thumb").on("click", partial(self._choose, photo.id), []) as thumb:
                _picture(address("/teaching/photo.jpg", id=photo.id, small=1), f"Photo {number}")
                marks = f"{len(photo.marks)} marked" if photo.marks else "No marks"
                ui.label(marks).classes("good" if photo.marks else "warning")
            if photo.id == self._photo.id:
                thumb.props("aria-current=true")

    def _draw_parts(self) -> None:
        ui.label("Parts to teach").classes("panel-title")
        for part in self.album.parts:
            if part.photos or not part.known:
                with ui.element().classes("entry"):
                    ui.label(part.part)
                    is_enough = part.photos >= ENOUGH_PHOTOS
                    count = f"{part.photos} photos" if is_enough else f"{part.photos} of {ENOUGH_PHOTOS} photos"
                    tag(count, "good" if is_enough else "warning")
        known = sum(part.known for part in self.album.parts)
        ui.label(f"The cell knows {known} already. Those need no marks.").classes("quiet")

    def _draw_marks(self) -> None:
        ui.label("In this photo").classes("panel-title")
        if not self._photo.marks:
            ui.label("Drag a tight box around every new part in it.").classes("quiet")
        with ui.element().classes("marks"):
            for number, mark in enumerate(self._photo.marks, start=1):
                with ui.element().classes("entry"):
                    ui.label(str(number)).classes("number")
                    ui.label(mark.part).classes("grow")
                    unmark = partial(self._mark, pb.MarkPhotoRequest(id=self._photo.id, remove=[mark]))
                    button("", unmark, kind="quiet", icon="close").props(f'dense aria-label="Remove mark {number}"')


def _picture(source: str, description: str) -> None:
    ui.element("img").props.update(src=source, alt=description, loading="lazy")


@file("/teaching/photo.jpg")
async def _photo(client: AsyncClient, query: Mapping[str, str]) -> Response:
    request = pb.GetPhotoRequest(id=query.get("id", ""), longest_side_px=_THUMBNAIL_PX * ("small" in query))
    return Response((await client.archive.GetPhoto(request)).jpeg, media_type="image/jpeg")
