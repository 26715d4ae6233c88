"""Look at one camera's frames as they come."""

import asyncio
from collections.abc import Callable

import structlog

from kitter.errors import BadInput, Refused
from kitter.runtime.service import Runtime
from kitter.vision.bench.arm_track import ArmTrack
from kitter.vision.detection.detector import Detector
from kitter.vision.stream import Frame
from kitter.vision.view import View
from kitter.vision.withholding import ADVICE
from kitter_perception.feed import Feed
from kitter_perception.reporter import Reporter

logger = structlog.get_logger()


class Watch:
    def __init__(self, runtime: Runtime, camera: str) -> None:
        self.view = View(runtime.cell, camera, runtime.home.views)
        if self.view.camera.is_recording and runtime.cell.has_robot:
            raise BadInput(f"the camera {camera!r} is a video file, which cannot tell a robot where hands are now")
        for place in self.view.places:
            if self.view.memory and self.view.memory.is_outdated(place):
                logger.warning("place was taught under another calibration; teach it again", place=place)
        self._runtime = runtime
        self._name = camera
        self._max_age_s = runtime.cell.frame_max_age_s
        self._feed = Feed(camera, self.view.camera, runtime.clock)
        self._looking = asyncio.Lock()
        self._frame: Frame | None = None

    async def run(self, detector: Callable[[], Detector], track: ArmTrack, reporter: Reporter) -> None:
        with self._feed as feed:
            while True:
                frame = self._frame = await feed.next(within_s=self._max_age_s)
                if frame is None:
                    await reporter.lost(self._name, self.view.places, feed.fault)
                    continue
                arm = track.swept(frame.time_s, frame.arrived_s)
                async with self._looking:
                    sighting = await asyncio.to_thread(self.view.look, frame, arm, detector())
                await reporter.seen(self._name, sighting)

    async def check(self, *, anew: bool) -> float:
        """Returns how far the picture lies from where it was [px]."""
        if self._frame is None:
            raise Refused(ADVICE[self._feed.fault])
        async with self._looking:
            if anew:
                self.view.trust.forget()
            return 0.0 if anew else await asyncio.to_thread(self.view.trust.check)

    async def next_frame(self) -> Frame:
        """One that is exposed from now on."""
        now_s = self._runtime.clock.now_s()
        while self._frame and self._frame.time_s < now_s:  # noqa: ASYNC110
            await asyncio.sleep(0.05)
        if self._frame is None:
            raise Refused(ADVICE[self._feed.fault])
        return self._frame

    async def read_taught_places(self) -> None:
        async with self._looking:
            self.view = await asyncio.to_thread(View, self._runtime.cell, self._name, self._runtime.home.views)
