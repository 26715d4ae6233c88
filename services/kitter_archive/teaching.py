"""Answer the calls on the album and the training. The picture libraries are imported by the first such call."""

import asyncio
from collections.abc import AsyncIterator
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from kitter.errors import BadInput, Refused
from kitter.runtime.service import Runtime
from kitter.upgrades.folders import model_folder
from kitter.v1 import teaching_pb2 as pb
from kitter.v1.archive_pb2 import INTENT_SWAP, OfferModelRequest, OfferTrainingResponse
from kitter.v1.graph_pb2 import GetRecipeRequest, ListProductsRequest
from kitter.v1.perception_pb2 import GetPictureRequest
from kitter_archive.upgrades import Upgrades

if TYPE_CHECKING:
    from kitter.vision.training.school import School

MAX_PHOTO_MB = 30


class Teaching:
    def __init__(self, runtime: Runtime, upgrades: Upgrades) -> None:
        self._runtime = runtime
        self._upgrades = upgrades
        self._jobs: set[asyncio.Task[None]] = set()
        self._album_turn = asyncio.Lock()
        """Held while the album is changed or copied."""
        self._job_turn = asyncio.Lock()

    @cached_property
    def _school(self) -> "School":
        from kitter.vision.training.school import School

        return School(self._runtime.settings)

    async def ListPhotos(self, request: pb.ListPhotosRequest, _: object) -> pb.ListPhotosResponse:
        return await asyncio.to_thread(lambda: self._school.listing(self._runtime.cell))

    async def GetPhoto(self, request: pb.GetPhotoRequest, _: object) -> pb.GetPhotoResponse:
        return pb.GetPhotoResponse(jpeg=await asyncio.to_thread(self._school.jpeg, request))

    async def TakePhoto(self, request: pb.TakePhotoRequest, _: object) -> pb.TakePhotoResponse:
        jpeg = await self._frame(request.camera)
        async with self._album_turn:
            return pb.TakePhotoResponse(photo=await asyncio.to_thread(self._school.add_frame, jpeg))

    async def AddPhoto(self, requests: AsyncIterator[pb.AddPhotoRequest], _: object) -> pb.AddPhotoResponse:
        with TemporaryDirectory(dir=self._runtime.home.run) as folder:
            path, name = Path(folder) / "photo", ""
            with path.open("wb") as file:
                async for request in requests:
                    name = name or request.name[:200] or "the photo"
                    if file.tell() + len(request.piece) > MAX_PHOTO_MB * 1_000_000:
                        raise BadInput(f"{name}: larger than the limit of {MAX_PHOTO_MB} MB")
                    file.write(request.piece)
            async with self._album_turn:
                return pb.AddPhotoResponse(photo=await asyncio.to_thread(self._school.add_file, path, name))

    async def MarkPhoto(self, request: pb.MarkPhotoRequest, _: object) -> pb.MarkPhotoResponse:
        async with self._album_turn:
            return pb.MarkPhotoResponse(photo=await asyncio.to_thread(self._school.mark, request))

    async def RemovePhoto(self, request: pb.RemovePhotoRequest, _: object) -> pb.RemovePhotoResponse:
        async with self._album_turn:
            await asyncio.to_thread(self._school.album.remove, request.id)
        return pb.RemovePhotoResponse()

    async def StartTraining(self, request: pb.StartTrainingRequest, _: object) -> pb.StartTrainingResponse:
        from kitter.vision.training import trainer

        is_deployed = self._runtime.profile is not None
        if not is_deployed:
            trainer.require_train_extra()
        elif not trainer.has_trainer(self._runtime.home):
            raise Refused(
                "this cell's trainer is not running; it needs train.enabled in the chart, or compose's profile train"
            )
        effort, heights_m = request.effort if request.HasField("effort") else 1.0, await self._heights_m()
        async with self._album_turn, self._job_turn:
            job = await asyncio.to_thread(self._school.place_job, effort, heights_m)
        if not is_deployed:
            self._jobs.add(task := asyncio.create_task(trainer.run_job(job)))
            task.add_done_callback(self._jobs.discard)
        return pb.StartTrainingResponse(training=self._school.training())

    async def GetTraining(self, request: pb.GetTrainingRequest, _: object) -> pb.GetTrainingResponse:
        async with self._job_turn:
            return pb.GetTrainingResponse(training=await asyncio.to_thread(lambda: self._school.training()))

    async def CancelTraining(self, request: pb.CancelTrainingRequest, _: object) -> pb.CancelTrainingResponse:
        self._school.job(request.number).cancel()
        return pb.CancelTrainingResponse()

    async def GetTrainingPicture(
        self, request: pb.GetTrainingPictureRequest, _: object
    ) -> pb.GetTrainingPictureResponse:
        frame = await self._frame(request.camera) if request.HasField("camera") else None
        return await asyncio.to_thread(self._school.try_out, request, frame)

    async def OfferTraining(self, request: pb.OfferTrainingRequest, _: object) -> OfferTrainingResponse:
        options = OfferModelRequest(intent=INTENT_SWAP, allow_little_evidence=request.allow_little_evidence)
        model = model_folder(self._school.trained_model(request.number))
        return OfferTrainingResponse(answer=await self._upgrades.offer(model, options))

    async def _frame(self, camera: str) -> bytes:
        return (await self._runtime.client.perception.GetPicture(GetPictureRequest(camera=camera, plain=True))).jpeg

    async def _heights_m(self) -> dict[str, float]:
        """Of the released recipes' parts. A camera that looks down at a slant needs them to place a part."""
        graph, heights_m = self._runtime.client.graph, {}
        for product in (await graph.ListProducts(ListProductsRequest())).products:
            recipe = (await graph.GetRecipe(GetRecipeRequest(product=product))).recipe
            heights_m.update({part.id: part.size_mm[2] / 1000 for part in recipe.parts if part.size_mm})
        return heights_m
