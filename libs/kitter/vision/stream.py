"""Read a camera through OpenCV, and date each frame."""

import os
import threading
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import cv2
import numpy as np

from kitter.cell.camera import Camera
from kitter.errors import BadInput, Unavailable
from kitter.vision.images import Image

TIMEOUT_MS = 3000

# Left alone, FFmpeg studies a stream for five seconds before it gives the first frame.
os.environ.setdefault("OPENCV_FFMPEG_CAPTURE_OPTIONS", "probesize;32|analyzeduration;1")
os.environ.setdefault("OPENCV_FFMPEG_LOGLEVEL", "8")  # Fatal errors only; its messages show a URL's password.
cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_ERROR)  # It would warn at every try to reopen.


@dataclass(frozen=True)
class Frame:
    image: Image
    time_s: float
    """On the cell's clock, and no later than the exposure."""
    arrived_s: float
    """No earlier than the exposure."""


def read_frames(camera: Camera, now_s: Callable[[], float], stop: threading.Event) -> Iterator[Frame]:
    """Yield new frames until `stop` is set or the camera is lost. This blocks, and the caller must keep up."""
    options = [cv2.CAP_PROP_OPEN_TIMEOUT_MSEC, TIMEOUT_MS, cv2.CAP_PROP_READ_TIMEOUT_MSEC, TIMEOUT_MS]
    if "://" in camera.source:
        capture = cv2.VideoCapture(camera.source, cv2.CAP_FFMPEG, [*options, cv2.CAP_PROP_N_THREADS, 1])
    else:
        capture = cv2.VideoCapture(camera.source)
    try:
        previous, arrived_s = None, now_s()
        while not stop.is_set():
            received, image = capture.read()
            previous_s, arrived_s = arrived_s, now_s()
            if not received:
                raise Unavailable("it gives no frames")
            if (size_px := image.shape[1::-1]) != camera.size_px:
                raise BadInput(f"its frames have the size {size_px}, and it was calibrated for {camera.size_px}")
            # A frame that was there at once has waited in a buffer for nobody knows how long.
            awaited = (arrived_s - previous_s) * camera.frame_rate_hz > 0.25
            # A sensor's noise never repeats, so the same picture twice is a frozen camera.
            if awaited and previous is not None and not np.array_equal(image, previous):
                yield Frame(np.asarray(image, np.uint8), previous_s - camera.latency_s, arrived_s)
            previous = image
    finally:
        capture.release()
