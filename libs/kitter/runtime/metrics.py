"""What every service reports to Prometheus, and the listener that it is read from."""

import hmac
import ssl
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any
from wsgiref.simple_server import WSGIRequestHandler, make_server

from prometheus_client import Counter, Gauge, Histogram, make_wsgi_app
from prometheus_client.exposition import ThreadingWSGIServer

from kitter.runtime.calls import bearer

CALLS = Counter("kitter_calls", "gRPC calls answered", ["method", "status"])
CALL_SECONDS = Histogram("kitter_call_seconds", "How long a gRPC call took", ["method"])
EVENTS = Counter("kitter_events_published", "Events that this service added to the log", ["kind"])
READY = Gauge("kitter_ready", "1 while NATS is connected and the service can work")
CERTIFICATE_EXPIRY = Gauge("kitter_certificate_expiry_timestamp_seconds", "When a certificate expires", ["name"])
MODEL = Gauge("kitter_model", "1 for the model that is serving", ["kind", "version"])


class _QuietHandler(WSGIRequestHandler):
    timeout = 10

    def log_message(self, *_: object) -> None:
        """Standard error is for JSON lines."""


@contextmanager
def serving_metrics(address: str, token: str, tls: ssl.SSLContext | None) -> Iterator[None]:
    exposition = make_wsgi_app()

    def app(environ: dict[str, Any], start_response: Any) -> Iterable[bytes]:
        if hmac.compare_digest(environ.get("HTTP_AUTHORIZATION", "").encode(), bearer(token).encode()):
            return exposition(environ, start_response)  # type: ignore[no-any-return, unused-ignore]
        start_response("401 Unauthorized", [("content-type", "text/plain")])
        return [b"Send the cell's metrics token as a bearer token."]

    host, _, port = address.rpartition(":")
    with make_server(host, int(port), app, ThreadingWSGIServer, _QuietHandler) as server:
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True, do_handshake_on_connect=False)
        threading.Thread(target=server.serve_forever, kwargs={"poll_interval": None}, daemon=True).start()
        yield
