import threading
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest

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
