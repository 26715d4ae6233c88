"""Bound the disk: trim the log behind the graph, and the pictures behind what the as-built records cite."""

import asyncio
import time
from contextlib import aclosing
from typing import NoReturn

import structlog

from kitter.errors import KitterError
from kitter.files.text import replacing
from kitter.recordings import kept
from kitter.recordings.incidents import frames_of
from kitter.runtime.service import Runtime
from kitter.v1.graph_pb2 import GetLogPositionRequest
from kitter_archive import figures

EVERY_S = 3600
RETRY_S = 5
FULLEST_LOG = 0.75
"""Past this share of its limit, the log is trimmed whatever its age."""
_DAY_S = 86_400

logger = structlog.get_logger()


class Retention:
    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self._keep_s = runtime.settings.keep_days * _DAY_S
        self.turn = asyncio.Lock()
        """Held while anything is removed, and by a backup, whose parts must agree."""

    async def keep_trimming(self) -> NoReturn:
        while True:
            try:
                await self.trim()
                await asyncio.sleep(min(EVERY_S, self._keep_s))
            except (KitterError, OSError) as error:
                logger.warning("retention will be tried again", cause=str(error))
                await asyncio.sleep(RETRY_S)

    async def trim(self) -> None:
        async with self.turn:
            await self.cite_frames()
            await self._trim_pictures()
            await self._trim_log()

    async def cite_frames(self) -> None:
        """Mark the frames that as-built records name, up to the log's end."""
        home, log = self._runtime.home, self._runtime.log
        cursor = kept.cited_folder(home) / "position"
        since, position = int(cursor.read_text()) if cursor.exists() else 0, (await log.extent()).last
        cited: list[str] = []
        for kind in ("step_completed", "mistake_found"):
            async with aclosing(log.history(since, kind)) as history:
                cited += [frame async for event in history for frame in frames_of(event)]
        await asyncio.to_thread(kept.cite, home, cited)
        with replacing(cursor) as file:
            file.write(str(position).encode())

    async def _trim_pictures(self) -> None:
        most_bytes = self._runtime.settings.keep_pictures_gb * 1e9
        cited = await asyncio.to_thread(kept.trim_pictures, self._runtime.home, time.time(), self._keep_s, most_bytes)
        figures.CITED_FILL.set(cited / most_bytes)

    async def _trim_log(self) -> None:
        """The log is cut only just before a unit's start, which holds all that came before, and that the graph has."""
        log, cell = self._runtime.log, self._runtime.settings.cell_id
        stored = (await self._runtime.client.graph.GetLogPosition(GetLogPositionRequest(cell=cell))).position
        first, last, fill = await log.extent()
        crowded_until = first + (last - first) // 3 if fill > FULLEST_LOG else 0
        expired_until_s, cut = time.time() - self._keep_s, first
        async with aclosing(log.history(kind="unit_started")) as starts:
            async for start in starts:
                is_due = start.position <= crowded_until or start.wall_time.seconds < expired_until_s
                if not is_due or start.position > stored + 1:
                    break
                cut = start.position
        if cut > first:
            await log.trim(before=cut)
            logger.info("log trimmed", before=cut)
        figures.LOG_FILL.set((await log.extent()).fill)
