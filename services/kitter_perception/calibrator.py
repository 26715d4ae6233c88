"""Offer a camera's frames to the guided calibration, whenever the arm was at rest for one."""

import asyncio
import time
from typing import NoReturn

from scipy.spatial.transform import RigidTransform

from kitter.calibration.run import Run
from kitter.v1.surveying_pb2 import GetCalibrationResponse
from kitter.vision.bench.arm_track import ArmTrack
from kitter_perception.reporter import Reporter

_LOOK_EVERY_S = 0.1
_PATIENCE_S = 900.0
_LOST_AFTER_S = 3.0


class Calibrator:
    def __init__(self, track: ArmTrack, reporter: Reporter) -> None:
        self._track = track
        self._reporter = reporter
        self._run: Run | None = None
        self._begun = asyncio.Event()

    def begin(self, run: Run | None) -> None:
        """In place of any earlier one."""
        self._run = run
        self._begun.set()

    def report(self) -> GetCalibrationResponse:
        return self._run.report if self._run else GetCalibrationResponse()

    async def keep_collecting(self) -> NoReturn:
        while True:
            await self._begun.wait()
            self._begun.clear()
            if self._run:
                await self._collect(self._run)

    async def _collect(self, run: Run) -> None:
        offered, views = None, 0
        advanced_s = heard_s = time.monotonic()
        while run is self._run and run.collecting:
            sighting = self._reporter.sightings.get(run.report.camera)
            await asyncio.sleep(_LOOK_EVERY_S)  # By then, the arm has been read again after the frame.
            if sighting and sighting is not offered and self._track.reaches(sighting.frame.arrived_s):
                offered, frame, heard_s = sighting, sighting.frame, time.monotonic()
                if (pose := self._track.tool_at_rest(frame.time_s, frame.arrived_s)) is not None:
                    await asyncio.to_thread(run.offer, RigidTransform.from_matrix(pose), frame.image)
            elif time.monotonic() - heard_s > _LOST_AFTER_S:
                run.advise("The camera or the arm is not heard from. Check their links")
            if len(run.report.views) > views:
                views, advanced_s = len(run.report.views), time.monotonic()
            elif time.monotonic() - advanced_s > _PATIENCE_S:
                run.give_up(f"no new view has come for {_PATIENCE_S / 60:g} minutes")
