import threading
import time
from contextlib import ExitStack, closing, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest

from kitter.example import all_parts, training_variants
from kitter.robot.shape import STROKE_M, base_capsules
from kitter.settings import Settings
from kitter.simulation.drawing.parts import looks_of
from kitter.simulation.drawing.studio import Light, Studio
from kitter.simulation.items import Shape
from kitter.simulation.layout import CAMERA, simulated_cell
from kitter.simulation.sensor import Sensor
from kitter.simulation.snapshot import Person, Snapshot
from kitter.vision.detection.detector import Detector
from kitter.vision.images import from_jpeg, to_jpeg
from kitter.vision.stream import Frame
from kitter.vision.view import View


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

    random = np.random.default_rng(0)
    with ExitStack() as stack:
        studios = {}

        def photograph(cell, items=(), joints_rad=None, person=None, light=None, camera=None):
            camera = camera or cell.cameras[CAMERA]
            own = {item.shape for item in items if item.shape.own}
            key = (repr(cell.places), repr(camera), frozenset(own))
            if key not in studios:
                studio = Studio(cell, camera, looks_of([*map(Shape, all_parts()), *own]))
                studios[key] = stack.enter_context(closing(studio)), Sensor(camera.size_px, random)
            studio, sensor = studios[key]
            joints_rad = cell.robot.home_rad if joints_rad is None else joints_rad
            moment = Snapshot(joints_rad, STROKE_M, items, person or Person())
            return from_jpeg(sensor.expose(studio.draw(moment, light or Light())))

        yield photograph


@pytest.fixture
def watching(detector, photograph):
    """A function that gives a function from a frame to its places, once a view has seen the cell's bench."""

    def watching(cell, items=(), folder=None, camera=CAMERA, detector=detector):
        view = View(cell, camera, folder)

        def look(image, *poses_rad):
            arm = [base_capsules(cell.robot.kinematics, joints_rad) for joints_rad in poses_rad]
            return view.look(Frame(image, 0, 0), arm, detector).places

        for _ in range(2):
            look(photograph(cell, items, camera=cell.cameras[camera]))
        look.view = view
        return look

    return watching


@pytest.fixture(scope="session")
def cell():
    return simulated_cell(training_variants(), "127.0.0.1", clock_rate=1)
