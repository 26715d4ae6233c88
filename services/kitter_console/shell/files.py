"""Uploads, downloads and pictures."""

import time
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping, Sequence
from urllib.parse import quote

from nicegui import ui
from nicegui.events import UploadEventArguments
from starlette.responses import Response, StreamingResponse

from kitter.client import AsyncClient
from kitter.errors import BadInput
from kitter.v1.archive_pb2 import GetFrameRequest
from kitter.v1.drafts_pb2 import GetStepPictureRequest
from kitter.v1.perception_pb2 import GetPictureRequest
from kitter_console.shell.pages import address, file
from kitter_console.shell.screen import refusals_shown, show_problem

_PICTURE_EVERY_S = 0.5


def upload(
    label: str,
    endings: Sequence[str],
    max_mb: int,
    take: Callable[[str, bytes], Awaitable[object]],
    *,
    multiple: bool = False,
) -> ui.upload:
    """A place to drop files, which states its limits. `take` gets each file's name and content."""
    limits = f"{', '.join(endings)}; up to {max_mb} MB" + " each" * multiple

    async def arrived(event: UploadEventArguments) -> None:
        made.run_method("removeUploadedFiles")
        with refusals_shown():
            if event.file.size() > max_mb * 10**6:
                raise BadInput(f"{event.file.name} is over the limit of {max_mb} MB")
            await take(event.file.name, await event.file.read())

    def refuse() -> None:
        show_problem(f"That file was not taken. It has to be {limits}.")

    made = ui.upload(
        label=f"{label}\n{limits}",
        multiple=multiple,
        auto_upload=True,
        max_file_size=max_mb * 10**6,
        on_upload=arrived,
        on_rejected=refuse,
    )
    made.props["accept"] = ",".join(endings)
    return made.props("flat").classes("upload").on("failed", refuse, [])


async def download(name: str, pieces: AsyncIterator[bytes], media_type: str) -> Response:
    """Waits for the first piece, so that a refusal is an error and not an empty file."""
    first = await anext(pieces, b"")

    async def all_pieces() -> AsyncIterator[bytes]:
        yield first
        async for piece in pieces:
            yield piece

    disposition = f"attachment; filename*=UTF-8''{quote(name, safe='')}"
    return StreamingResponse(all_pieces(), media_type=media_type, headers={"content-disposition": disposition})


def download_link(label: str, target: str) -> ui.button:
    made = ui.button(label, icon="download").props("no-caps no-wrap outline color=primary")
    made.props["href"] = target
    return made


def live_picture(camera: str = "", *, plain: bool = False, **options: object) -> ui.interactive_image:
    """A camera's picture, which renews itself. `options` are `ui.interactive_image`'s."""
    made = ui.interactive_image(**options).classes("picture")  # type: ignore[arg-type]

    def renew() -> None:
        made.set_source(address("/camera.jpg", camera=camera, plain="1" * plain, at=time.monotonic_ns()))

    with made:
        ui.timer(_PICTURE_EVERY_S, renew)
    return made


def frame_address(sha256: str) -> str:
    return address("/frame.jpg", sha256=sha256)


def step_picture_address(sha256: str) -> str:
    return address("/step-picture.jpg", sha256=sha256)


@file("/step-picture.jpg")
async def _step_picture(client: AsyncClient, query: Mapping[str, str]) -> Response:
    picture = await client.graph.GetStepPicture(GetStepPictureRequest(sha256=query.get("sha256", "")))
    return Response(picture.jpeg, media_type="image/jpeg", headers={"cache-control": "private, max-age=86400"})


@file("/camera.jpg")
async def _camera(client: AsyncClient, query: Mapping[str, str]) -> Response:
    request = GetPictureRequest(camera=query.get("camera", ""), plain=bool(query.get("plain")))
    return Response((await client.perception.GetPicture(request, timeout=2)).jpeg, media_type="image/jpeg")


@file("/frame.jpg")
async def _frame(client: AsyncClient, query: Mapping[str, str]) -> Response:
    frame = await client.archive.GetFrame(GetFrameRequest(sha256=query.get("sha256", "")))
    return Response(frame.jpeg, media_type="image/jpeg")
