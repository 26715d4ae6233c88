"""Hold the last seconds of video and joint readings, and store those around each incident."""

import asyncio
from collections import deque
from functools import partial
from typing import Self

import structlog
from google.protobuf.message import DecodeError

from kitter.errors import KitterError
from kitter.recordings.incidents import is_incident
from kitter.recordings.kept import keep_clip
from kitter.runtime.service import Runtime
from kitter.v1.archive_pb2 import Clip
from kitter.v1.events_pb2 import Event

BEFORE_S, AFTER_S = 7.0, 3.0
"""A fault is logged some time after its cause."""
_HELD_S = 3 * (BEFORE_S + AFTER_S)

Held = deque[tuple[float, bytes]]

logger = structlog.get_logger()


class ClipRecorder:
    def __init__(self, runtime: Runtime, tasks: asyncio.TaskGroup) -> None:
        self._runtime = runtime
        self._tasks = tasks
        self._arm: Held = deque()
        self._video: Held = deque()

    @classmethod
    async def listening(cls, runtime: Runtime, tasks: asyncio.TaskGroup) -> Self:
        recorder = cls(runtime, tasks)
        await runtime.live.listen("arm", partial(recorder._hold, recorder._arm))
        await runtime.live.listen("video", partial(recorder._hold, recorder._video))
        return recorder

    def logged(self, event: Event) -> None:
        if is_incident(event):
            self._tasks.create_task(self._keep(event))

    def _hold(self, held: Held, payload: bytes) -> None:
        now_s = self._runtime.clock.now_s()
        held.append((now_s, payload))
        while held[0][0] < now_s - _HELD_S:
            held.popleft()

    async def _keep(self, incident: Event) -> None:
        await self._runtime.clock.sleep(AFTER_S)
        clip = Clip()
        for held, values in ((self._arm, clip.arm), (self._video, clip.video)):
            for arrived_s, payload in held:
                if -BEFORE_S <= arrived_s - incident.time_s <= AFTER_S:
                    try:
                        values.add().ParseFromString(payload)
                    except DecodeError:
                        del values[-1]
        try:
            await asyncio.to_thread(keep_clip, self._runtime.home, incident.position, clip)
        except (KitterError, OSError) as error:  # A full disk is just when retention must go on.
            logger.error("a clip could not be stored", position=incident.position, cause=str(error))
