"""Serve the pages, and the link to them."""

import asyncio
from contextlib import nullcontext

import uvicorn

from kitter.runtime.listeners import listen_address
from kitter.runtime.service import Runtime, run
from kitter.v1.console_pb2 import GetLinkRequest, GetLinkResponse
from kitter.v1.console_pb2_grpc import ConsoleServiceServicer, add_ConsoleServiceServicer_to_server
from kitter_console.door.gate import Gate
from kitter_console.door.sessions import Sessions
from kitter_console.site import build_site


class Servicer(ConsoleServiceServicer):
    def __init__(self, url: str) -> None:
        self._url = url

    async def GetLink(self, request: GetLinkRequest, _: object) -> GetLinkResponse:
        return GetLinkResponse(url=self._url)


async def main(runtime: Runtime) -> None:
    settings = runtime.settings
    host, _, port = listen_address(settings, "page").rpartition(":")
    scheme = "https" if settings.profile else "http"
    address = f"{settings.public_host}:{port}" if settings.public_host else settings.address_of("page")
    sessions = Sessions(runtime.home, runtime.home.secret(), port, deployed=bool(settings.profile))
    app = Gate(build_site(runtime.client, sessions, settings.cell_id), sessions, scheme, {address, f"localhost:{port}"})
    # The link holds the key, so no request is logged.
    web = uvicorn.Server(
        uvicorn.Config(
            app,
            host,
            int(port),
            access_log=False,
            log_level="warning",
            timeout_graceful_shutdown=1,
            ssl_certfile=settings.profile,
        )
    )
    web.capture_signals = nullcontext  # type: ignore[method-assign, assignment]  # The runtime handles signals.
    serving, servicer = asyncio.create_task(web.serve()), Servicer(f"{scheme}://{address}/?key={sessions.link_key}")
    try:
        await runtime.serve(add_ConsoleServiceServicer_to_server, servicer, ready=lambda: web.started)
    finally:
        web.should_exit = True
        await serving


if __name__ == "__main__":
    run("console", main)
