"""Copy a log whole, with its positions, through JetStream's own snapshots."""

import json
from typing import Any, BinaryIO

from kitter.errors import Unavailable
from kitter.runtime.bus import Bus

_WAIT_S = 60
_PIECE_BYTES = 2**18


async def save_stream(bus: Bus, stream: str, file: BinaryIO) -> dict[str, Any]:
    """Returns the stream's description, which a restore needs."""
    inbox = bus.new_inbox()
    pieces = await bus.subscribe(inbox)
    try:
        answer = await _ask(bus, f"$JS.API.STREAM.SNAPSHOT.{stream}", {"deliver_subject": inbox, "no_consumers": True})
        while (piece := await pieces.next_msg(_WAIT_S)).data:
            file.write(piece.data)
            if piece.reply:
                await piece.respond(b"")
    finally:
        await pieces.unsubscribe()
    if (status := (piece.headers or {}).get("Status", "204")) != "204":
        raise Unavailable(f"NATS broke off the copy of the log, with the status {status}")
    return {"config": answer["config"], "state": answer["state"]}


async def restore_stream(bus: Bus, description: dict[str, Any], file: BinaryIO) -> None:
    """It takes the place of the stream of that name, which the caller has found empty."""
    stream = description["config"]["name"]
    await bus.jetstream().delete_stream(stream)
    subject = (await _ask(bus, f"$JS.API.STREAM.RESTORE.{stream}", description))["deliver_subject"]
    while piece := file.read(_PIECE_BYTES):
        await bus.request(subject, piece, _WAIT_S)
    await _ask(bus, subject, None)


async def _ask(bus: Bus, subject: str, request: object) -> dict[str, Any]:
    payload = json.dumps(request).encode() if request else b""
    answer: dict[str, Any] = json.loads((await bus.request(subject, payload, _WAIT_S)).data)
    if "error" in answer:
        raise Unavailable(f"NATS refuses to copy the log: {answer['error']['description']}")
    return answer
