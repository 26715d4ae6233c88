"""Check every request: for this address, from this site's own page, within the size limit, and of a known visitor."""

from collections.abc import Collection
from dataclasses import dataclass

from starlette.requests import HTTPConnection
from starlette.responses import PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from kitter_console.door.sessions import Sessions

MAX_UPLOAD_MB = 100
_FORM_BYTES = 10_000
_POLICY = (
    "default-src 'self'; img-src 'self' data: blob:; style-src 'self' 'unsafe-inline'; "
    "script-src 'self' 'unsafe-inline' 'unsafe-eval'; "  # Vue compiles its templates in the browser.
    "base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
)
_HEADERS = [
    (b"content-security-policy", _POLICY.encode()),
    (b"referrer-policy", b"same-origin"),
    (b"x-content-type-options", b"nosniff"),
]


@dataclass
class Gate:
    app: ASGIApp
    sessions: Sessions
    scheme: str
    hosts: Collection[str]

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message["headers"], *_HEADERS]
            await send(message)

        answer = None if scope["type"] == "lifespan" else self._answer_instead(HTTPConnection(scope))
        await (answer or self.app)(scope, receive, send_guarded)

    def _answer_instead(self, request: HTTPConnection) -> Response | None:
        if not self._is_own(request):
            return PlainTextResponse("This console answers only its own page, at its own address.", 403)
        path, is_get = request.scope["path"], request.scope.get("method") == "GET"
        if is_get and self.sessions.is_link_key(request.query_params.get("key", "")):
            welcome = RedirectResponse("/", 303)
            self.sessions.make_station(welcome)
            self.sessions.log_out(welcome)
            return welcome
        at_login = path in ("/login", "/logout")
        if not at_login:
            request.state.visitor = self.sessions.visitor(request.cookies)
            if request.state.visitor is None:
                if is_get and request.headers.get("sec-fetch-mode") == "navigate":
                    return RedirectResponse("/login", 303)
                return PlainTextResponse("Log in, or open the link that `kitter status` prints.", 401)
        if "transfer-encoding" in request.headers:
            return PlainTextResponse("Give the request's length.", 411)
        if int(request.headers.get("content-length", 0)) > _FORM_BYTES + (0 if at_login else MAX_UPLOAD_MB * 10**6):
            too_large = f"Too large. One upload may have {MAX_UPLOAD_MB} MB."
            return PlainTextResponse(too_large, 413, {"connection": "close"})
        return None

    def _is_own(self, request: HTTPConnection) -> bool:
        """Another site may link to a page, and do nothing else. Another port of this host is another site."""
        headers = request.headers
        origin = f"{self.scheme}://{headers.get('host')}"
        is_link = headers.get("sec-fetch-dest") == "document" and request.scope.get("method") == "GET"
        return (
            headers.get("host") in self.hosts
            and headers.get("origin", origin) == origin
            and (headers.get("sec-fetch-site", "none") in ("none", "same-origin") or is_link)
        )
