"""A service's sockets. Only a service with a profile may listen beyond loopback."""

import socket
import ssl
from collections.abc import AsyncIterator, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from ipaddress import ip_address

import grpc

from kitter.access.profile import Profile
from kitter.errors import BadInput, Unavailable
from kitter.files.text import read_text
from kitter.home import Home
from kitter.runtime.calls import MAX_MESSAGE_BYTES
from kitter.runtime.health import Health
from kitter.runtime.metrics import serving_metrics
from kitter.settings import Settings

_OPTIONS = [
    ("grpc.so_reuseport", 0),
    ("grpc.max_receive_message_length", MAX_MESSAGE_BYTES),
    ("grpc.http2.min_ping_interval_without_data_ms", 1000),  # Clients ping, to notice a link that falls silent.
]


def listen_address(settings: Settings, name: str) -> str:
    host, _, port = settings.listener_of(name).rpartition(":")
    try:
        on_loopback = ip_address(socket.gethostbyname(host)).is_loopback
    except OSError as error:
        raise BadInput(f"{name} cannot listen on {host!r}: {error.strerror}") from error
    if not on_loopback and settings.profile is None:
        raise BadInput(f"{name} would listen on {host} without TLS; set KITTER_PROFILE, or use a loopback address")
    return f"{host}:{port}"


def grpc_server(
    address: str, profile: Profile | None, interceptors: Sequence[grpc.aio.ServerInterceptor] = ()
) -> grpc.aio.Server:
    server = grpc.aio.server(interceptors=interceptors, options=_OPTIONS)
    try:
        if profile:
            pair = (profile.key, profile.certificate)
            server.add_secure_port(address, grpc.ssl_server_credentials([pair], profile.authority, True))
        else:
            server.add_insecure_port(address)
    except RuntimeError as error:
        raise Unavailable(f"cannot listen on {address}") from error
    return server


@asynccontextmanager
async def monitoring(name: str, settings: Settings, profile: Profile | None, health: Health) -> AsyncIterator[None]:
    """Listen at `NAME-health` and `NAME-metrics`, where the settings give those addresses."""
    async with AsyncExitStack() as stack:
        if f"{name}-health" in settings.addresses:  # Kubernetes probes cannot speak TLS.
            probes = grpc_server(listen_address(settings, f"{name}-health"), None)
            health.add_to(probes)
            await probes.start()
            stack.push_async_callback(probes.stop, None)
        if f"{name}-metrics" in settings.addresses:
            token = read_text(settings.metrics_token_file or Home(settings.home).metrics_token, max_mb=1).strip()
            tls = profile.tls_context(ssl.Purpose.CLIENT_AUTH) if profile else None
            stack.enter_context(serving_metrics(listen_address(settings, f"{name}-metrics"), token, tls))
        yield
