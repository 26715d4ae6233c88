"""Read a camera through OpenCV, and date each frame."""

import os
import threading
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import cv2
import numpy as np

from kitter.cell.camera import Camera
from kitter.errors import BadInput, Unavailable
from kitter.vision.images import Image, size_of

TIMEOUT_MS = 3000

# Left alone, FFmpeg studies a stream for five seconds before it gives the first frame, and loses RTSP's packets.
os.environ.setdefault("OPENCV_FFMPEG_CAPTURE_OPTIONS", "probesize;32|analyzeduration;1|rtsp_transport;tcp")
os.environ.setdefault("OPENCV_FFMPEG_LOGLEVEL", "8")  # Fatal errors only; its messages show a URL's password.
cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_SILENT)  # It would warn at every try to reopen.


class Frozen(Unavailable):
    """A camera that has repeated one frame for long enough to be reopened."""


@dataclass(frozen=True)
class Frame:
    image: Image
    time_s: float
    """On the cell's clock, and no later than the exposure."""
    arrived_s: float
    """No earlier than the exposure."""


def read_frames(camera: Camera, now_s: Callable[[], float], stop: threading.Event) -> Iterator[Frame | None]:
    """Yield new frames, and None for a repeated one, until `stop` is set or the camera is lost.

    This blocks, and the caller must keep up. A video file plays at its own pace, and is lost at its end.
    """
    capture = _open(camera)
    try:
        period_real_s = 1 / max(capture.get(cv2.CAP_PROP_FPS), 1) if camera.is_recording else 0.0
        previous, arrived_s = None, now_s()
        read_real_s = changed_real_s = time.monotonic()
        while not stop.wait(max(0.0, read_real_s + period_real_s - time.monotonic())):
            read_real_s = time.monotonic()
            received, image = capture.read()
            previous_s, arrived_s = arrived_s, now_s()
            if not received:
                raise Unavailable("it gives no frames")
            if (size_px := size_of(frame := np.asarray(image, np.uint8))) != camera.size_px:
                raise BadInput(f"its frames have the size {size_px}, and it was calibrated for {camera.size_px}")
            # A sensor's noise never repeats, so the same picture twice is a frozen camera.
            if previous is not None and np.array_equal(frame, previous):
                if read_real_s - changed_real_s > TIMEOUT_MS / 1000:
                    raise Frozen("it repeats one frame")
                yield None
                continue
            # A frame that was there at once has waited in a buffer for nobody knows how long.
            if previous is not None and (period_real_s or (arrived_s - previous_s) * camera.frame_rate_hz > 0.25):
                yield Frame(frame, previous_s - camera.latency_s, arrived_s)
            previous, changed_real_s = frame, read_real_s
    finally:
        capture.release()


def _open(camera: Camera) -> cv2.VideoCapture:
    if "://" in camera.source or camera.is_recording:
        limits = [cv2.CAP_PROP_OPEN_TIMEOUT_MSEC, TIMEOUT_MS, cv2.CAP_PROP_READ_TIMEOUT_MSEC, TIMEOUT_MS]
        return cv2.VideoCapture(camera.source, cv2.CAP_FFMPEG, [*limits, cv2.CAP_PROP_N_THREADS, 1])
    capture = cv2.VideoCapture(int(camera.source)) if camera.source.isdecimal() else cv2.VideoCapture(camera.source)
    # Uncompressed, USB 2 carries only a few large frames a second.
    capture.set(cv2.CAP_PROP_FOURCC, cv2.VideoWriter.fourcc(*"MJPG"))
    capture.set(cv2.CAP_PROP_FRAME_WIDTH, camera.size_px[0])
    capture.set(cv2.CAP_PROP_FRAME_HEIGHT, camera.size_px[1])
    capture.set(cv2.CAP_PROP_FPS, camera.frame_rate_hz)
    return capture
