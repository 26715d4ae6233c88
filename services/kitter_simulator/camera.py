"""The simulated camera: an MJPEG stream over HTTP, as a network camera serves it."""

import asyncio
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from urllib.parse import urlsplit

import numpy as np

from kitter.cell.file import Cell
from kitter.errors import Unavailable
from kitter.runtime.clock import Clock
from kitter.simulation.drawing.darkroom import Darkroom
from kitter.simulation.items import Shape
from kitter.simulation.layout import CAMERA
from kitter.simulation.sensor import Sensor, random_conditions
from kitter.simulation.snapshot import Snapshot

_SAME_LIGHT_FOR_S = 30.0
"""Then the light and the noise change at a stroke."""
_HEAD = b"HTTP/1.0 200 OK\r\nContent-Type: multipart/x-mixed-replace; boundary=frame\r\n\r\n--frame\r\n"
_PART = b"Content-Type: image/jpeg\r\nContent-Length: %d\r\n\r\n%b\r\n--frame\r\n"


class CameraStream:
    def __init__(self, cell: Cell, clock: Clock, seed: int, shapes: Iterable[Shape] = ()) -> None:
        self.live = False
        self._cell = cell
        self._shapes = list(shapes)
        self._camera = cell.cameras[CAMERA]
        self._clock = clock
        self._seed, self._started_s = seed, clock.now_s()
        self._sensor = Sensor(self._camera.size_px, np.random.default_rng(seed))
        self._viewers: set[asyncio.StreamWriter] = set()

    async def run(self, snapshot: Callable[[], Snapshot]) -> None:
        """Each frame shows a moment after the one before was sent. Drawing has a thread, to keep the robot's beat."""
        loop, address = asyncio.get_running_loop(), urlsplit(self._camera.source)
        with ThreadPoolExecutor(1) as thread:
            darkroom = await loop.run_in_executor(thread, Darkroom, self._cell, self._camera, self._shapes)
            try:
                server = await asyncio.start_server(self._admit, address.hostname, address.port)
            except OSError as error:
                raise Unavailable(
                    f"the simulated camera cannot listen on {address.netloc}: {error.strerror}"
                ) from error
            try:
                while True:
                    next_s = self._clock.now_s() + 1 / self._camera.frame_rate_hz
                    self._send(await loop.run_in_executor(thread, self._photograph, darkroom, snapshot()))
                    self.live = True
                    await self._clock.sleep(next_s - self._clock.now_s())
            finally:
                server.close()
                for viewer in self._viewers:
                    viewer.transport.abort()
                thread.submit(darkroom.close)

    def _photograph(self, darkroom: Darkroom, snapshot: Snapshot) -> bytes:
        spell = int((self._clock.now_s() - self._started_s) / _SAME_LIGHT_FOR_S)
        light, noise_levels = random_conditions(np.random.default_rng([self._seed, spell]))
        return self._sensor.expose(darkroom.draw(snapshot, light), noise_levels)

    def _send(self, jpeg: bytes) -> None:
        for viewer in self._viewers:
            if not viewer.transport.get_write_buffer_size():  # A slow viewer misses frames.
                viewer.write(_PART % (len(jpeg), jpeg))

    async def _admit(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with suppress(ConnectionError, asyncio.IncompleteReadError, asyncio.LimitOverrunError, asyncio.CancelledError):
            await reader.readuntil(b"\r\n\r\n")
            writer.write(_HEAD)
            self._viewers.add(writer)
            await reader.read(1)
        self._viewers.discard(writer)
        writer.close()
