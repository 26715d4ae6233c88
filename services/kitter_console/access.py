"""Let in only a browser that has followed the launcher's link."""

import hmac

from starlette.requests import HTTPConnection
from starlette.responses import PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send


def page_key(secret: str) -> str:
    """Opens the page and nothing else, so that a browser's history does not hold the cell's secret."""
    return hmac.digest(secret.encode(), b"console", "sha256").hex()[:32]


class KeyedAccess:
    def __init__(self, app: ASGIApp, scheme: str, address: str, key: str) -> None:
        self._app = app
        self._scheme = scheme
        self._key = key
        port = address.rpartition(":")[2]
        self._hosts = {address, f"localhost:{port}"}
        self._cookie = f"kitter-{port}"  # Browsers share cookies between ports.

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_unframed(message: Message) -> None:
            if message["type"] == "http.response.start":  # So that no other page can lay itself over the buttons.
                message["headers"] = [*message["headers"], (b"content-security-policy", b"frame-ancestors 'none'")]
            await send(message)

        answer = None if scope["type"] == "lifespan" else self._answer_instead(HTTPConnection(scope))
        await (answer or self._app)(scope, receive, send_unframed)

    def _answer_instead(self, request: HTTPConnection) -> Response | None:
        host = request.headers.get("host")
        origin = f"{self._scheme}://{host}"
        if host not in self._hosts or request.headers.get("origin", origin) != origin:
            return PlainTextResponse("This console answers only its own page, at its own address.", 403)
        if self._is_key(request.query_params.get("key", "")):
            welcome = RedirectResponse("/", 303)
            welcome.set_cookie(self._cookie, self._key, secure=self._scheme == "https", httponly=True, samesite="lax")
            return welcome
        if not self._is_key(request.cookies.get(self._cookie, "")):
            return PlainTextResponse("Open the link that `kitter status` prints.", 401)
        return None

    def _is_key(self, offered: str) -> bool:
        return hmac.compare_digest(offered.encode(), self._key.encode())
