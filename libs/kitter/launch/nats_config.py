"""The configuration of a cell's nats-server."""

from pathlib import Path

from kitter.access.subjects import nats_users
from kitter.runtime.log import MAX_LOG_BYTES
from kitter.settings import Settings


def local_config(address: str, store: Path, secret: str) -> dict[str, object]:
    return _server(address, store, cells=1) | {"authorization": {"token": secret}}


def deployed_config(settings: Settings, store: Path, profile: Path) -> dict[str, object]:
    """Each client is the user that its certificate names."""
    files = dict.fromkeys(("cert_file", "key_file", "ca_file"), str(profile))
    config = _server(settings.listener_of("nats"), store, cells=1 + len(settings.guest_cells))
    if health := settings.addresses.get("nats-health"):
        config["http"] = f"127.0.0.1:{health.rpartition(':')[2]}"  # It has no password.
    return config | {
        "tls": files | {"verify_and_map": True},
        "authorization": {"users": nats_users(settings.guest_cells, settings.cell_id)},
    }


def _server(address: str, store: Path, cells: int) -> dict[str, object]:
    limit = (cells + 1) * MAX_LOG_BYTES
    return {
        "listen": address,
        "jetstream": {"store_dir": str(store), "max_file_store": limit, "sync_interval": "always"},
    }
