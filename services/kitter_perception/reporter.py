"""Publish every scene live, and log the changes."""

import asyncio
from collections.abc import Iterable, Mapping
from math import ceil, inf

import structlog

from kitter.errors import BadInput
from kitter.runtime.service import Runtime
from kitter.v1.events_pb2 import Event
from kitter.v1.observations_pb2 import Observed, Unseen
from kitter.v1.perception_pb2 import Picture, PlaceScene, Scene
from kitter.vision.agreement import Agreement, Change
from kitter.vision.evidence import store_frame
from kitter.vision.images import Image, scaled, to_jpeg
from kitter.vision.view import Sighting

_BACKLOG = 8
_VIDEO_PERIOD_S, _VIDEO_WIDTH_PX = 0.25, 640

logger = structlog.get_logger()


class Reporter:
    def __init__(self, runtime: Runtime) -> None:
        self.scene = Scene()
        self.sightings: dict[str, Sighting] = {}
        """The newest of each camera."""
        self._runtime = runtime
        self._agreement = Agreement(runtime.cell.places)
        self._frame_time_s = 0.0
        self._video_sent_s: dict[str, float] = {}
        # A slow disk must not delay the live scene, on which the arm waits.
        self._changes: asyncio.Queue[tuple[Observed, Image | None]] = asyncio.Queue(_BACKLOG)
        # Whatever an earlier run reported is no longer known.
        self._changes.put_nowait((Observed(places=self._agreement.views), None))

    async def seen(self, camera: str, sighting: Sighting) -> None:
        self.sightings[camera] = sighting
        self._frame_time_s = max(self._frame_time_s, sighting.frame.time_s)
        await self._report(camera, sighting.places, sighting.frame.image)
        if sighting.frame.arrived_s - self._video_sent_s.get(camera, -inf) >= _VIDEO_PERIOD_S:
            self._video_sent_s[camera] = sighting.frame.arrived_s
            jpeg = await asyncio.to_thread(_small_jpeg, sighting.frame.image)
            await self._runtime.live.publish("video", Picture(camera=camera, time_s=sighting.frame.time_s, jpeg=jpeg))

    async def lost(self, camera: str, places: Iterable[str], why: "Unseen.ValueType") -> None:
        times_s = {name: place.frame_time_s for name, place in self.scene.places.items()}
        await self._report(camera, {name: PlaceScene(frame_time_s=times_s.get(name, 0), unseen=why) for name in places})

    async def keep_logging(self) -> None:
        while True:
            observed, image = await self._changes.get()
            if image is not None:
                try:
                    observed.frame_sha256.append(await asyncio.to_thread(store_frame, image, self._runtime.home.frames))
                except (BadInput, OSError) as error:  # A full disk may cost the picture, but not what it showed.
                    logger.error("a frame could not be stored", cause=str(error))
            await self._runtime.log.publish(Event(observed=observed))

    async def _report(self, camera: str, places: Mapping[str, PlaceScene], image: Image | None = None) -> None:
        for name, place in places.items():
            self.scene.places[name].CopyFrom(place)
        await self._runtime.live.publish("scene", self.scene)
        change = self._agreement.update(places)
        if change is not Change.NONE:
            observed = Observed(places=self._agreement.views, frame_time_s=self._frame_time_s, camera=camera)
            await self._changes.put((observed, image if change is Change.COUNT else None))


def _small_jpeg(image: Image) -> bytes:
    return to_jpeg(scaled(image, 1 / ceil(image.shape[1] / _VIDEO_WIDTH_PX)))
