import threading
import time
from contextlib import closing
from itertools import islice

import cv2
import numpy as np
import pytest

from kitter.cell.camera import Camera, Transform
from kitter.errors import BadInput, Unavailable
from kitter.vision.stream import Frozen, read_frames


def frames_of(mjpeg, size_px=(64, 48), source=None):
    camera = Camera(
        source=source or mjpeg.source,
        size_px=size_px,
        focal_px=(100, 100),
        centre_px=(32, 24),
        base_tform_camera=Transform(translation_m=(0, 0, 1), quaternion_xyzw=(1, 0, 0, 0)),
        frame_rate_hz=mjpeg.frame_rate_hz,
        latency_s=0.05,
    )
    return closing(read_frames(camera, time.monotonic, threading.Event()))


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
    with frames_of(mjpeg) as frames:
        assert next(frames) is None
        with pytest.raises(Frozen):
            any(frames)


def test_a_video_file_plays_no_faster_than_its_own_pace(mjpeg, tmp_path):
    writer = cv2.VideoWriter(str(tmp_path / "bench.avi"), cv2.VideoWriter.fourcc(*"MJPG"), 20, (64, 48))
    for level in range(0, 200, 20):
        writer.write(np.full((48, 64, 3), level, np.uint8))
    writer.release()
    with frames_of(mjpeg, source=str(tmp_path / "bench.avi")) as frames:
        played = list(islice(frames, 9))
        with pytest.raises(Unavailable):
            next(frames)
    assert [np.median(frame.image) for frame in played] == pytest.approx(range(20, 200, 20), abs=3)
    assert played[-1].arrived_s - played[0].time_s >= 9 / 20


def test_a_missing_device_or_file_is_a_lost_camera(mjpeg, tmp_path):
    with frames_of(mjpeg, source=str(tmp_path / "video0")) as frames, pytest.raises(Unavailable, match="no frames"):
        next(frames)


def test_a_lost_camera_is_reported(mjpeg):
    with frames_of(mjpeg) as frames:
        next(frames)
        mjpeg.unplugged = True
        with pytest.raises(Unavailable):
            list(frames)


def test_frames_of_another_size_than_the_calibration_are_refused(mjpeg):
    with frames_of(mjpeg, size_px=(640, 480)) as frames, pytest.raises(BadInput, match=r"\(64, 48\).*\(640, 480\)"):
        next(frames)
