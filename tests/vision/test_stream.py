import threading
import time
from contextlib import closing
from itertools import islice

import numpy as np
import pytest

from kitter.cell.camera import Camera, Transform
from kitter.errors import BadInput, Unavailable
from kitter.vision.stream import read_frames


def frames_of(mjpeg, stop=None, size_px=(64, 48)):
    camera = Camera(
        source=mjpeg.source,
        size_px=size_px,
        focal_px=(100, 100),
        centre_px=(32, 24),
        base_tform_camera=Transform(translation_m=(0, 0, 1), quaternion_xyzw=(1, 0, 0, 0)),
        frame_rate_hz=mjpeg.frame_rate_hz,
        latency_s=0.05,
    )
    return closing(read_frames(camera, time.monotonic, stop or threading.Event()))


def number_the_frames(mjpeg):
    """Each frame's brightness says which it is. Returns a function from a frame to its exposure's time."""
    exposures_s = []

    def picture():
        exposures_s.append(time.monotonic())
        return np.full((48, 64, 3), 2 * (len(exposures_s) - 1), np.uint8)

    mjpeg.picture = picture
    return lambda frame: exposures_s[round(np.median(frame.image) / 2)]


def test_a_frame_was_exposed_between_its_time_and_its_arrival(mjpeg):
    exposure_s = number_the_frames(mjpeg)
    with frames_of(mjpeg) as frames:
        for frame in islice(frames, 5):
            assert frame.time_s <= exposure_s(frame) <= frame.arrived_s


def test_frames_that_queued_during_a_stall_are_not_passed_off_as_new(mjpeg):
    exposure_s = number_the_frames(mjpeg)
    with frames_of(mjpeg) as frames:
        next(frames)
        time.sleep(1)
        for frame in islice(frames, 3):
            assert frame.time_s <= exposure_s(frame)


def test_a_frozen_camera_gives_no_frames(mjpeg):
    mjpeg.expose()
    mjpeg.frozen = True
    stop = threading.Event()
    threading.Timer(1, stop.set).start()
    with frames_of(mjpeg, stop) as frames:
        assert list(frames) == []


def test_a_lost_camera_is_reported(mjpeg):
    with frames_of(mjpeg) as frames:
        next(frames)
        mjpeg.unplugged = True
        with pytest.raises(Unavailable):
            list(frames)


def test_frames_of_another_size_than_the_calibration_are_refused(mjpeg):
    with frames_of(mjpeg, size_px=(640, 480)) as frames, pytest.raises(BadInput, match=r"\(64, 48\).*\(640, 480\)"):
        next(frames)
