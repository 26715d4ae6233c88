"""Answer PerceptionService's calls."""

import asyncio
from collections.abc import Mapping

from kitter.errors import NotFound, Unavailable, unknown_name
from kitter.v1.perception_pb2 import (
    CheckCameraRequest,
    CheckCameraResponse,
    GetPictureRequest,
    GetPictureResponse,
    GetSceneRequest,
    GetSceneResponse,
)
from kitter.v1.perception_pb2_grpc import PerceptionServiceServicer
from kitter.vision.drawing import draw
from kitter.vision.images import to_jpeg
from kitter_perception.reporter import Reporter
from kitter_perception.watch import Watch


class Servicer(PerceptionServiceServicer):
    def __init__(self, watches: Mapping[str, Watch], reporter: Reporter) -> None:
        self._watches = watches
        self._reporter = reporter

    async def GetScene(self, request: GetSceneRequest, context: object) -> GetSceneResponse:
        if not self._reporter.sightings:
            raise Unavailable("no camera has given a frame yet")
        return GetSceneResponse(scene=self._reporter.scene)

    async def GetPicture(self, request: GetPictureRequest, context: object) -> GetPictureResponse:
        camera = self._named(request.camera)
        if (sighting := self._reporter.sightings.get(camera)) is None:
            raise Unavailable(f"the camera {camera!r} has given no frame yet")
        view = self._watches[camera].view
        jpeg = await asyncio.to_thread(lambda: to_jpeg(sighting.frame.image if request.plain else draw(view, sighting)))
        return GetPictureResponse(jpeg=jpeg, frame_time_s=sighting.frame.time_s)

    async def CheckCamera(self, request: CheckCameraRequest, context: object) -> CheckCameraResponse:
        return CheckCameraResponse(shift_px=await self._watches[self._named(request.camera)].check(anew=request.anew))

    def _named(self, camera: str) -> str:
        camera = camera or next(iter(self._watches))
        if camera not in self._watches:
            raise NotFound(unknown_name("camera", camera, self._watches))
        return camera
