"""Answer PerceptionService's calls."""

import asyncio
from collections.abc import Mapping

from kitter.calibration.board import printable
from kitter.calibration.run import Run
from kitter.cell.setup import wire
from kitter.cell.setup.layout import with_layout
from kitter.errors import BadInput, NotFound, Refused, Unavailable, unknown_name
from kitter.runtime.models import Serving
from kitter.runtime.service import Runtime
from kitter.v1 import surveying_pb2 as pb
from kitter.v1.perception_pb2 import (
    CheckCameraRequest,
    CheckCameraResponse,
    GetPictureRequest,
    GetPictureResponse,
    GetSceneRequest,
    GetSceneResponse,
)
from kitter.v1.perception_pb2_grpc import PerceptionServiceServicer
from kitter.vision import surveying
from kitter.vision.bench.lesson import fixture_place, teach_place
from kitter.vision.detection.detector import Detector
from kitter.vision.drawing import draw
from kitter.vision.images import Image, to_jpeg
from kitter_perception.calibrator import Calibrator
from kitter_perception.reporter import Reporter
from kitter_perception.watch import Watch

_MOST_STAGES = 200


class Servicer(PerceptionServiceServicer):
    def __init__(
        self,
        runtime: Runtime,
        watches: Mapping[str, Watch],
        reporter: Reporter,
        detector: Serving[Detector],
        calibrator: Calibrator,
    ) -> None:
        self._runtime = runtime
        self._detector = detector
        self._calibrator = calibrator
        self._lesson: tuple[str, list[Image]] = "", []
        """The fixture place that is being taught, and its frames so far."""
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

    async def ListClasses(self, request: pb.ListClassesRequest, context: object) -> pb.ListClassesResponse:
        looks = self._detector.current.card.looks
        return pb.ListClassesResponse(
            parts=sorted(look.part for look in looks if not look.cup),
            cups=sorted(look.part for look in looks if look.cup),
            on_fixture=sorted({part for watch in self._watches.values() for part in watch.view.taught_parts}),
        )

    async def JudgeViews(self, request: pb.JudgeViewsRequest, context: object) -> pb.JudgeViewsResponse:
        def judge() -> list[str]:
            cell = with_layout(self._runtime.cell, wire.from_message(request.layout))
            return list(surveying.view_problems(cell, self._runtime.home.views))

        return pb.JudgeViewsResponse(problems=await asyncio.to_thread(judge))

    async def GetOutlines(self, request: pb.GetOutlinesRequest, context: object) -> pb.GetOutlinesResponse:
        cameras = {each.name: each for each in request.layout.cameras}
        if request.camera not in cameras:
            raise NotFound(unknown_name("camera", request.camera, cameras))
        wire.check_size(request.layout)
        return surveying.outlines(request.layout, request.camera, wire.optics_of(cameras[request.camera]))

    async def GetSpan(self, request: pb.GetSpanRequest, context: object) -> pb.GetSpanResponse:
        return surveying.span(request, wire.optics_of(request.camera))

    async def GetBoard(self, request: pb.GetBoardRequest, context: object) -> pb.GetBoardResponse:
        return pb.GetBoardResponse(pdf=await asyncio.to_thread(printable, "PDF"))

    async def StartCalibration(
        self, request: pb.StartCalibrationRequest, context: object
    ) -> pb.StartCalibrationResponse:
        if not self._runtime.cell.has_robot:
            raise Refused("A calibration needs the arm's pose, and this cell runs without a robot.")
        self._calibrator.begin(Run(self._named(request.camera), request))
        return pb.StartCalibrationResponse()

    async def GetCalibration(self, request: pb.GetCalibrationRequest, context: object) -> pb.GetCalibrationResponse:
        return self._calibrator.report()

    async def StopCalibration(self, request: pb.StopCalibrationRequest, context: object) -> pb.StopCalibrationResponse:
        self._calibrator.begin(None)
        return pb.StopCalibrationResponse()

    async def TeachPlace(self, request: pb.TeachPlaceRequest, context: object) -> pb.TeachPlaceResponse:
        cell, name, stage = self._runtime.cell, request.place, request.stage
        watch = self._watches[fixture_place(cell, name).camera]
        if not stage < len(request.stages) <= _MOST_STAGES or not any(each.added for each in request.stages[1:]):
            raise BadInput(f"a guided build has at most {_MOST_STAGES} stages, of which one adds a part")
        taught_place, frames = self._lesson
        if stage and (taught_place != name or stage > len(frames)):
            raise Refused("The earlier pictures of this build are gone. Begin again with the empty fixture.")
        frames = [*frames[:stage], (await watch.next_frame()).image]
        self._lesson = name, frames
        if len(frames) < len(request.stages):
            return pb.TeachPlaceResponse()
        parts = await asyncio.to_thread(teach_place, cell, name, request.stages, frames, self._runtime.home.views)
        self._lesson = "", []
        await watch.read_taught_places()
        return pb.TeachPlaceResponse(parts=parts)

    def _named(self, camera: str) -> str:
        camera = camera or next(iter(self._watches))
        if camera not in self._watches:
            raise NotFound(unknown_name("camera", camera, self._watches))
        return camera
