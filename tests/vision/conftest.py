import threading
import time
from contextlib import closing, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import cv2
import numpy as np
import pytest

from kitter.example import training_variants
from kitter.robot.shape import STROKE_M
from kitter.settings import Settings
from kitter.simulation.drawing.studio import Light, Studio
from kitter.simulation.layout import CAMERA, simulated_cell
from kitter.simulation.sensor import Sensor
from kitter.simulation.snapshot import Person, Snapshot
from kitter.vision.detector import Detector
from kitter.vision.images import to_jpeg


class MjpegCamera:
    """Streams `picture()` with fresh noise, ten times a second."""

    frame_rate_hz = 10

    def __init__(self):
        self.picture = lambda: np.zeros((48, 64, 3), np.uint8)
        self.frozen = False
        self.unplugged = False
        self._jpeg = None
        camera = self

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                self.send_response(200)
                self.send_header("Content-Type", "multipart/x-mixed-replace; boundary=frame")
                self.end_headers()
                with suppress(ConnectionError):
                    while not camera.unplugged:
                        jpeg = camera.expose()
                        header = f"--frame\r\nContent-Type: image/jpeg\r\nContent-Length: {len(jpeg)}\r\n\r\n"
                        self.wfile.write(header.encode() + jpeg + b"\r\n")
                        time.sleep(1 / camera.frame_rate_hz)

            def log_message(self, *_):
                pass

        self.server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.source = f"http://127.0.0.1:{self.server.server_port}/camera.mjpg"

    def expose(self):
        if not self.frozen:
            image = self.picture().copy()
            image[:8, :8] = np.random.default_rng().integers(256, size=(8, 8, 3))
            self._jpeg = to_jpeg(image)
        return self._jpeg


@pytest.fixture
def mjpeg():
    camera = MjpegCamera()
    threading.Thread(target=camera.server.serve_forever, args=(0.05,), daemon=True).start()
    yield camera
    camera.unplugged = True
    camera.server.shutdown()
    camera.server.server_close()


@pytest.fixture(scope="session")
def detector():
    return Detector(Settings().detector_model)


@pytest.fixture(scope="session")
def photograph():
    """A function that renders what a simulated cell's camera sees."""

    def photograph(cell, items=(), joints_rad=None, person=None):
        camera = cell.cameras[CAMERA]
        joints_rad = cell.robot.home_rad if joints_rad is None else joints_rad
        with closing(Studio(cell, camera)) as studio:
            drawn = studio.draw(Snapshot(joints_rad, STROKE_M, items, person or Person()), Light())
        jpeg = Sensor(camera.size_px, np.random.default_rng(0)).expose(drawn)
        return cv2.imdecode(np.frombuffer(jpeg, np.uint8), cv2.IMREAD_COLOR)

    return photograph


@pytest.fixture(scope="session")
def cell():
    return simulated_cell(training_variants(), "127.0.0.1", clock_rate=1)
