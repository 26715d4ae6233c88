"""The two requests of a test pick, and how the log shows that one is under way."""

import uuid
from contextlib import aclosing

from kitter.errors import Refused
from kitter.runtime.service import Runtime
from kitter.v1.events_pb2 import Event
from kitter.v1.motion_pb2 import ExecuteRequest
from kitter.v1.transfer_pb2 import Task

SPEED_SHARE = 0.25
_OUT, _BACK = "test-pick-out-", "test-pick-back-"
_TURNING_ROUND_S = 30.0
"""After so long in the tray, the part is not going to be taken back."""


def legs(part: str, task: Task, bin_name: str, slot: str) -> list[ExecuteRequest]:
    return [
        ExecuteRequest(
            request_id=way + uuid.uuid4().hex, part=part, source=start, target=end, task=task, speed_share=SPEED_SHARE
        )
        for way, start, end in ((_OUT, bin_name, slot), (_BACK, slot, bin_name))
    ]


async def require_none_under_way(runtime: Runtime) -> None:
    """A unit would take the part's leaving the tray for the operator's doing."""
    started = await runtime.log.last("move_started") or Event()
    if not (request_id := started.move_started.request_id).startswith((_OUT, _BACK)):
        return
    async with aclosing(runtime.log.history(started.position, "move_ended")) as endings:
        ended = [event async for event in endings if event.move_ended.request_id == request_id]
    if not ended or (
        request_id.startswith(_OUT)
        and not ended[0].move_ended.fault
        and 0 <= runtime.clock.now_s() - ended[0].time_s < _TURNING_ROUND_S
    ):
        raise Refused("A test pick is under way. Wait until its part is back in its bin.")
