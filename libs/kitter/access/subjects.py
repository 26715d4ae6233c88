"""The users of a deployed NATS, and the subjects that each may touch."""

from collections.abc import Iterable

from kitter.access.identity import MACHINE_ROLES, Identity
from kitter.v1.events_pb2 import Event

_AUTHOR_OF_FILE = {"kitter/v1/moves.proto": "motion", "kitter/v1/observations.proto": "perception"}
_LIVE = {"perception": ("scene", "video"), "motion": ("arm",)}


def inbox_of(identity: Identity) -> str:
    return f"_INBOX.{identity.cell}.{identity.role}"


def nats_users(cells: Iterable[str], graph_cell: str) -> list[dict[str, object]]:
    """One user for each machine role of each cell. The graph service of `graph_cell` also follows the others' logs."""
    cells = sorted({*cells, graph_cell})
    users: list[dict[str, object]] = []
    for identity in (Identity(cell, role) for cell in cells for role in MACHINE_ROLES if role != "nats"):
        reached = cells if identity == Identity(graph_cell, "graph") else [identity.cell]
        permissions = {
            "publish": [subject for cell in reached for subject in _publishable(cell, identity.role)],
            "subscribe": [f"{inbox_of(identity)}.>", f"kitter.{identity.cell}.live.*"],
        }
        users.append({"user": identity.name, "permissions": permissions})
    return users


def _publishable(cell: str, role: str) -> list[str]:
    stream = f"kitter-{cell}"
    subjects = [f"$JS.API.STREAM.{action}.{stream}" for action in ("CREATE", "INFO", "MSG.GET")]
    subjects += [f"$JS.API.CONSUMER.CREATE.{stream}", f"$JS.API.CONSUMER.*.{stream}.>", f"$JS.FC.{stream}.>"]
    if role == "archive":
        subjects += [
            f"$JS.API.STREAM.PURGE.{stream}",
            f"$JS.API.STREAM.SNAPSHOT.{stream}",
            f"$JS.SNAPSHOT.ACK.{stream}.>",
        ]
    if role == "admin":
        subjects += [
            f"$JS.API.STREAM.DELETE.{stream}",
            f"$JS.API.STREAM.RESTORE.{stream}",
            f"$JS.SNAPSHOT.RESTORE.{stream}.>",
        ]
    if role == "motion":
        lease = f"{stream}-owner"
        subjects += [f"$KV.{lease}.>", f"$JS.API.STREAM.*.KV_{lease}", f"$JS.API.STREAM.MSG.GET.KV_{lease}"]
        subjects += [f"$JS.API.DIRECT.GET.KV_{lease}.>", "$JS.API.INFO"]
    subjects += [f"kitter.{cell}.live.{topic}" for topic in _LIVE.get(role, ())]
    for kind in Event.DESCRIPTOR.oneofs_by_name["kind"].fields:
        assert kind.message_type is not None
        if kind.name == "alarm_raised" or role == _AUTHOR_OF_FILE.get(kind.message_type.file.name, "state"):
            subjects.append(f"kitter.{cell}.log.{kind.name}")
    return subjects
