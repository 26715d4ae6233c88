"""The guided run, on pictures of the board in the simulated gripper."""

import asyncio
from contextlib import closing
from itertools import islice

import cv2
import numpy as np
import pytest
from scipy.spatial.transform import RigidTransform

from kitter.calibration import hand_eye
from kitter.calibration.board import Board
from kitter.calibration.guided import Collection
from kitter.calibration.pairs import read_pairs
from kitter.cell.camera import Camera, Transform
from kitter.errors import BadInput
from kitter.example import gearbox
from kitter.files.documents import to_yaml
from kitter.launch.launcher import launch
from kitter.robot.shape import STROKE_M
from kitter.settings import Settings
from kitter.simulation.drawing.board import board_at
from kitter.simulation.drawing.darkroom import Darkroom
from kitter.simulation.drawing.studio import Light
from kitter.simulation.layout import CAMERA, simulated_cell
from kitter.simulation.operator.guiding import poses_for_the_board
from kitter.simulation.sensor import Sensor
from kitter.simulation.snapshot import Person, Snapshot
from kitter.v1.motion_pb2 import Arm
from kitter.v1.perception_pb2 import GetPictureRequest, Picture
from kitter.v1.surveying_pb2 import GetCalibrationRequest
from kitter.vision.images import from_jpeg
from kitter.vision.pinhole import Pinhole
from support.commands import kitter, kitter_json

CELL = simulated_cell([gearbox()], "localhost", 1)
TRUE = CELL.cameras[CAMERA]


def views(tilt_rad):
    """The arm's joints at rest here and there, each with its picture of the board."""
    sensor = Sensor(TRUE.size_px, np.random.default_rng(0))
    with closing(Darkroom(CELL, TRUE)) as darkroom:
        for joints_rad in poses_for_the_board(CELL.robot, tilt_rad):
            snapshot = Snapshot(joints_rad, STROKE_M, [board_at(CELL.robot.kinematics.tool_pose(joints_rad))], Person())
            yield joints_rad, from_jpeg(sensor.expose(darkroom.draw(snapshot, Light())))


async def move_by_hand(runtime, mjpeg, views):
    """Rests in each pose until it has given its view. The arm is read as moving for as long as a frame may be stale."""

    async def report(joints_rad):
        await runtime.live.publish("arm", Arm(time_s=runtime.clock.now_s(), joints_rad=joints_rad))
        await asyncio.sleep(0.05)
        return await runtime.client.perception.GetCalibration(GetCalibrationRequest())

    while not (await report(np.random.default_rng().uniform(-1, 1, 6))).stage:
        pass
    for joints_rad, image in views:
        mjpeg.picture = lambda image=image: image
        shown = (await runtime.client.perception.GetPicture(GetPictureRequest(plain=True))).jpeg
        while np.mean(cv2.absdiff(from_jpeg(shown), image) > 60) > 0.001:
            await report(joints_rad + np.random.default_rng().uniform(0.01, 0.1))
            shown = (await runtime.client.perception.GetPicture(GetPictureRequest(plain=True))).jpeg
        taken = len((await report(joints_rad)).views)
        while len((await report(joints_rad)).views) == taken:
            pass


async def test_the_run_finds_the_lens_and_where_the_camera_is(mjpeg, own_home, tmp_path):
    rough = {"source": mjpeg.source, "frame_rate_hz": mjpeg.frame_rate_hz, "focal_px": (1400, 1400)}
    (tmp_path / "cell.yaml").write_text(
        to_yaml(CELL.model_copy(update={"cameras": {CAMERA: TRUE.model_copy(update=rough)}}))
    )
    with closing(views(0.55)) as offered:
        seen = list(islice((view for view in offered if Board().find(view[1])), 15))
    mjpeg.picture = lambda: seen[0][1]
    async with launch(Settings(cell_file=tmp_path / "cell.yaml"), ["perception"]) as runtime:
        await (await runtime.live.watch("video", Picture)).next()
        command = asyncio.to_thread(kitter_json, "camera", "calibrate", "--pairs", tmp_path / "pairs.csv")
        found, _ = await asyncio.gather(command, move_by_hand(runtime, mjpeg, seen))
    pose = Transform(translation_m=found["translation_m"], quaternion_xyzw=found["quaternion_xyzw"])
    lens = {key: found[key] for key in ("size_px", "focal_px", "centre_px", "distortion")}
    camera = Camera(source="", base_tform_camera=pose, **lens)
    places_m = np.array([place.centre_m for place in CELL.places.values()])
    assert camera.focal_px == pytest.approx(TRUE.focal_px, rel=0.01)
    assert pose.translation_m == pytest.approx(TRUE.base_tform_camera.translation_m, abs=0.015)
    assert Pinhole(camera).to_plane(Pinhole(TRUE).to_pixels(places_m), 0) == pytest.approx(places_m, abs=0.003)
    again = hand_eye.calibrate(read_pairs(tmp_path / "pairs.csv"), "fixed")
    assert again.mount_tform_camera.translation_m == pytest.approx(pose.translation_m, abs=1e-4)


def test_a_board_that_is_never_tilted_is_refused():
    collection = Collection(Board())
    with closing(views(0)) as offered:
        for joints_rad, image in islice(offered, 8):
            view = RigidTransform.from_matrix(CELL.robot.kinematics.tool_pose(joints_rad)), image
            advice, kept = collection.offer(*view), len(collection)
            assert (collection.offer(*view), len(collection)) == (advice, kept), "the same view was kept twice"
    assert "tilt it" in advice
    with pytest.raises(BadInput, match="cannot determine"):
        hand_eye.calibrate(collection.solve()[1], "fixed")


def test_the_printed_board_is_the_one_that_is_looked_for(tmp_path):
    kitter("camera", "board", tmp_path / "board.png")
    corners = Board().find(cv2.imread(str(tmp_path / "board.png")))
    assert np.ptp(corners.in_picture_px, axis=0) == pytest.approx(
        10_000 * np.ptp(corners.on_board_m, axis=0)[:2], abs=1
    )
