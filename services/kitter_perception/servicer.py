"""Answer PerceptionService's calls."""

import asyncio
from collections.abc import Mapping

from kitter.errors import NotFound, Unavailable, unknown_name
from kitter.v1.perception_pb2 import GetPictureRequest, GetPictureResponse, GetSceneRequest, GetSceneResponse
from kitter.v1.perception_pb2_grpc import PerceptionServiceServicer
from kitter.vision.drawing import draw
from kitter.vision.images import to_jpeg
from kitter.vision.view import View
from kitter_perception.reporter import Reporter


class Servicer(PerceptionServiceServicer):
    def __init__(self, views: Mapping[str, View], reporter: Reporter) -> None:
        self._views = views
        self._reporter = reporter

    async def GetScene(self, request: GetSceneRequest, context: object) -> GetSceneResponse:
        if not self._reporter.sightings:
            raise Unavailable("no camera has given a frame yet")
        return GetSceneResponse(scene=self._reporter.scene)

    async def GetPicture(self, request: GetPictureRequest, context: object) -> GetPictureResponse:
        camera = request.camera or next(iter(self._views))
        if camera not in self._views:
            raise NotFound(unknown_name("camera", camera, self._views))
        if (sighting := self._reporter.sightings.get(camera)) is None:
            raise Unavailable(f"the camera {camera!r} has given no frame yet")
        jpeg = await asyncio.to_thread(lambda: to_jpeg(draw(self._views[camera], sighting)))
        return GetPictureResponse(jpeg=jpeg, frame_time_s=sighting.frame.time_s)
