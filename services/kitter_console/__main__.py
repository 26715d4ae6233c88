"""Serve the page, and the link to it."""

import asyncio
from contextlib import nullcontext

import uvicorn
from fastapi import FastAPI, Response
from nicegui import ui

from kitter.errors import KitterError
from kitter.runtime.listeners import listen_address
from kitter.runtime.service import Runtime, run
from kitter.v1.console_pb2 import GetLinkRequest, GetLinkResponse
from kitter.v1.console_pb2_grpc import ConsoleServiceServicer, add_ConsoleServiceServicer_to_server
from kitter.v1.perception_pb2 import GetPictureRequest
from kitter_console.access import KeyedAccess, page_key
from kitter_console.page import build_page


class Servicer(ConsoleServiceServicer):
    def __init__(self, url: str) -> None:
        self._url = url

    async def GetLink(self, request: GetLinkRequest, _: object) -> GetLinkResponse:
        return GetLinkResponse(url=self._url)


def _site(runtime: Runtime) -> FastAPI:
    site = FastAPI(openapi_url=None)

    @site.get("/camera.jpg")
    async def camera() -> Response:
        try:
            picture = await runtime.client.perception.GetPicture(GetPictureRequest(), timeout=2)
        except KitterError as error:
            return Response(str(error), 503, media_type="text/plain")
        return Response(picture.jpeg, media_type="image/jpeg", headers={"cache-control": "no-store"})

    @ui.page("/")
    def page() -> None:
        build_page(runtime.client, list(runtime.cell.places_of("slot")))

    ui.run_with(site, title="kitter", favicon="⚙", show_welcome_message=False)
    return site


async def main(runtime: Runtime) -> None:
    settings, key = runtime.settings, page_key(runtime.home.secret())
    host, _, port = listen_address(settings, "page").rpartition(":")
    scheme = "https" if settings.profile else "http"
    address = f"{settings.public_host}:{port}" if settings.public_host else settings.address_of("page")
    app = KeyedAccess(_site(runtime), scheme, address, key)
    # The link holds the key, so no request is logged.
    web = uvicorn.Server(
        uvicorn.Config(app, host, int(port), access_log=False, log_level="warning", ssl_certfile=settings.profile)
    )
    web.capture_signals = nullcontext  # type: ignore[method-assign, assignment]  # The runtime handles signals.
    async with asyncio.TaskGroup() as tasks:
        tasks.create_task(web.serve())
        servicer = Servicer(f"{scheme}://{address}/?key={key}")
        await runtime.serve(add_ConsoleServiceServicer_to_server, servicer, ready=lambda: web.started)


if __name__ == "__main__":
    run("console", main)
