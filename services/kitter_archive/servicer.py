"""Answer ArchiveService's calls."""

import asyncio
from collections.abc import AsyncIterator, Iterator
from contextlib import aclosing, contextmanager
from datetime import UTC
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from typing import BinaryIO

from kitter import backups
from kitter.errors import NotFound
from kitter.knowledge.backup import write_backup
from kitter.recordings.kept import frame_file
from kitter.recordings.selection import Selection, position_before
from kitter.runtime.calls import PIECE_BYTES
from kitter.runtime.channels import stream_errors
from kitter.runtime.service import Runtime
from kitter.runtime.snapshots import save_stream
from kitter.upgrades.kinds import KINDS
from kitter.v1 import archive_pb2 as pb
from kitter.v1.archive_pb2_grpc import ArchiveServiceServicer
from kitter.v1.graph_pb2 import BackupRequest, Snapshot
from kitter_archive.retention import Retention
from kitter_archive.teaching import Teaching
from kitter_archive.upgrades import Upgrades


class Servicer(Teaching, ArchiveServiceServicer):
    def __init__(self, runtime: Runtime, retention: Retention) -> None:
        super().__init__(runtime, Upgrades(runtime))
        self._retention = retention

    async def WatchEvents(self, request: pb.WatchEventsRequest, _: object) -> AsyncIterator[pb.WatchEventsResponse]:
        log = self._runtime.log
        after = request.after_position if request.HasField("after_position") else (await log.extent()).last
        async with aclosing(log.follow(after)) as events:
            async for event in events:
                yield pb.WatchEventsResponse(event=event)

    async def GetFrame(self, request: pb.GetFrameRequest, _: object) -> pb.GetFrameResponse:
        try:
            return pb.GetFrameResponse(jpeg=frame_file(self._runtime.home, request.sha256).read_bytes())
        except FileNotFoundError:
            raise NotFound(f"the frame {request.sha256} is not kept") from None

    async def ExportRecording(
        self, request: pb.ExportRecordingRequest, _: object
    ) -> AsyncIterator[pb.ExportRecordingResponse]:
        from kitter.recordings.export import write_recording  # Most runs never need MCAP.

        since, until = (
            getattr(request, end).ToDatetime(UTC) if request.HasField(end) else None for end in ("since", "until")
        )
        selection = Selection(request.serial or None, since, until)
        with self._scratch_file() as file:
            async with aclosing(self._runtime.log.history(kind="unit_started")) as starts:
                position = await position_before(starts, selection)
            async with aclosing(self._runtime.log.history(position)) as history:
                events = await write_recording(file, history, selection, self._runtime.home)
            for piece in _pieces(file):
                yield pb.ExportRecordingResponse(piece=piece, events=events)

    async def ExportBackup(self, request: pb.ExportBackupRequest, _: object) -> AsyncIterator[pb.ExportBackupResponse]:
        with self._scratch_file() as file:
            with TemporaryDirectory(dir=self._runtime.home.run) as staged:
                async with self._retention.turn, self._album_turn:
                    await self._back_up(file, Path(staged))
            for piece in _pieces(file):
                yield pb.ExportBackupResponse(piece=piece)

    async def ListModels(self, request: pb.ListModelsRequest, _: object) -> pb.ListModelsResponse:
        served = [self._upgrades.served(kind) for kind in KINDS]
        return pb.ListModelsResponse(
            models=[each for each in served if each.id], built_in=[each for each in served if not each.id]
        )

    async def OfferModel(self, requests: AsyncIterator[pb.OfferModelRequest], _: object) -> pb.OfferModelResponse:
        return await self._upgrades.receive(requests)

    async def RevertModel(self, request: pb.RevertModelRequest, _: object) -> pb.RevertModelResponse:
        return pb.RevertModelResponse(model=await self._upgrades.revert(request))

    async def _back_up(self, file: BinaryIO, staged: Path) -> None:
        """The graph goes first, so that the log reaches at least as far as the graph has read."""
        runtime, graph = self._runtime, Snapshot()
        with stream_errors("graph"):
            async for page in runtime.client.graph.Backup(BackupRequest()):
                graph.MergeFrom(page.snapshot)
        kind = graph.cell_kind = runtime.home.kind() or "real"
        await asyncio.to_thread(write_backup, staged / backups.GRAPH, graph)
        with (staged / backups.LOG).open("wb") as log_file:
            log = await save_stream(runtime.bus, runtime.log.stream, log_file)
        await self._retention.cite_frames()
        manifest = backups.Manifest(cell_id=runtime.settings.cell_id, cell_kind=kind, log=log)
        await asyncio.to_thread(backups.pack, file, staged, manifest, runtime.home)

    @contextmanager
    def _scratch_file(self) -> Iterator[BinaryIO]:
        with TemporaryFile(dir=self._runtime.home.run) as file:
            yield file


def _pieces(file: BinaryIO) -> Iterator[bytes]:
    file.seek(0)
    return iter(lambda: file.read(PIECE_BYTES), b"")
