"""Keep a camera open, and offer its newest frame to the event loop."""

import asyncio
import threading
from typing import Self

import structlog

from kitter.cell.camera import Camera
from kitter.errors import KitterError
from kitter.runtime.clock import Clock
from kitter.v1.observations_pb2 import Unseen
from kitter.vision.stream import TIMEOUT_MS, Frame, Frozen, read_frames

REOPEN_AFTER_REAL_S = 0.25

logger = structlog.get_logger()


class Feed:
    def __init__(self, name: str, camera: Camera, clock: Clock) -> None:
        self.fault = Unseen.UNSEEN_CAMERA_LOST
        """Why no frame comes, while none does."""
        self._name = name
        self._camera = camera
        self._clock = clock
        self._loop = asyncio.get_running_loop()
        self._newest: asyncio.Queue[Frame] = asyncio.Queue(maxsize=1)
        self._stop = threading.Event()
        self._reader = threading.Thread(target=self._read, daemon=True)

    def __enter__(self) -> Self:
        self._reader.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._stop.set()
        self._reader.join(TIMEOUT_MS / 1000)  # A thread that is still in OpenCV at the exit would abort the process.

    async def next(self, *, within_s: float) -> Frame | None:
        """The newest frame that has not been taken, or None if none comes in that many cell seconds."""
        try:
            return await asyncio.wait_for(self._newest.get(), self._clock.real_s(within_s))
        except TimeoutError:
            return None

    def _offer(self, frame: Frame) -> None:
        if self._newest.full():
            self._newest.get_nowait()
        self._newest.put_nowait(frame)

    def _read(self) -> None:
        cause = None
        while not self._stop.is_set():
            try:
                for frame in read_frames(self._camera, self._clock.now_s, self._stop):
                    self.fault = Unseen.UNSEEN_CAMERA_LOST if frame else Unseen.UNSEEN_CAMERA_FROZEN
                    if frame:
                        cause = None
                        self._loop.call_soon_threadsafe(self._offer, frame)
            except KitterError as error:
                self.fault = Unseen.UNSEEN_CAMERA_FROZEN if isinstance(error, Frozen) else Unseen.UNSEEN_CAMERA_LOST
                if cause != str(error):
                    cause = str(error)
                    logger.warning("camera is lost", camera=self._name, cause=cause)
                self._stop.wait(REOPEN_AFTER_REAL_S)
