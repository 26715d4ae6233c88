"""An RTSP camera: MPEG-4 video in RTP packets over the control connection."""

import re
import struct
import threading
import time
from contextlib import closing, suppress
from itertools import islice, takewhile
from socketserver import StreamRequestHandler, TCPServer

import cv2
import numpy as np
import pytest

from kitter.cell.camera import Camera, Transform
from kitter.vision.stream import read_frames

RATE_HZ = 10
DESCRIPTION = "v=0\r\ns=bench\r\nt=0 0\r\nm=video 0 RTP/AVP 96\r\na=rtpmap:96 MP4V-ES/90000\r\n"
ANSWERS = {
    b"DESCRIBE": f"Content-Type: application/sdp\r\nContent-Length: {len(DESCRIPTION)}\r\n\r\n{DESCRIPTION}",
    b"SETUP": "Session: 1\r\nTransport: RTP/AVP/TCP;unicast;interleaved=0-1\r\n\r\n",
}


@pytest.fixture
def source(tmp_path):
    writer = cv2.VideoWriter(str(tmp_path / "bench.avi"), cv2.VideoWriter.fourcc(*"mp4v"), RATE_HZ, (64, 48))
    for level in range(20, 230, 5):
        writer.write(np.full((48, 64, 3), level, np.uint8))
    writer.release()
    reader = cv2.VideoCapture(str(tmp_path / "bench.avi"), cv2.CAP_FFMPEG, [cv2.CAP_PROP_FORMAT, -1])  # Undecoded.
    frames = [reader.retrieve()[1].tobytes() for _ in iter(reader.grab, False)]

    class Handler(StreamRequestHandler):
        def handle(self):
            with suppress(ConnectionError):
                while request := b"".join(takewhile(bytes.strip, self.rfile)):
                    if self.answer(request) == b"PLAY":
                        break
                for number, frame in enumerate(frames):
                    packet = struct.pack(">BBHII", 0x80, 0x80 | 96, number, number * 90000 // RATE_HZ, 1) + frame
                    self.wfile.write(struct.pack(">cBH", b"$", 0, len(packet)) + packet)
                    time.sleep(1 / RATE_HZ)

        def answer(self, request):
            method, number = request.split()[0], int(re.search(rb"CSeq: (\d+)", request)[1])
            self.wfile.write((f"RTSP/1.0 200 OK\r\nCSeq: {number}\r\n" + ANSWERS.get(method, "\r\n")).encode())
            return method

    with TCPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.handle_request, daemon=True).start()
        yield f"rtsp://127.0.0.1:{server.server_address[1]}/bench"


def test_frames_come_in_order(source):
    pose = Transform(translation_m=(0, 0, 1), quaternion_xyzw=(1, 0, 0, 0))
    lens = {"size_px": (64, 48), "focal_px": (100, 100), "centre_px": (32, 24)}
    camera = Camera(source=source, base_tform_camera=pose, frame_rate_hz=RATE_HZ, **lens)
    with closing(read_frames(camera, time.monotonic, threading.Event())) as frames:
        levels = [np.median(frame.image) for frame in islice(filter(None, frames), 5)]
    assert len(levels) == 5
    assert (np.diff(levels) > 0).all()
