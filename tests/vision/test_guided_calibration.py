"""The guided run, on pictures of the board in the simulated gripper."""

import asyncio
from contextlib import closing
from itertools import islice

import cv2
import grpc
import numpy as np
import pytest
from scipy.spatial.transform import RigidTransform, Rotation

from kitter.calibration import hand_eye
from kitter.calibration.board import SQUARES, Board
from kitter.calibration.guided import Collection
from kitter.calibration.pairs import read_pairs
from kitter.cell.camera import Camera, Transform
from kitter.errors import BadInput
from kitter.example import gearbox
from kitter.files.documents import to_yaml
from kitter.launch.launcher import launch
from kitter.launch.running import find_running, record_running
from kitter.robot.shape import STROKE_M
from kitter.runtime.clock import Clock
from kitter.settings import Settings
from kitter.simulation.drawing.meshes import faceted, slab
from kitter.simulation.drawing.studio import Light, Studio
from kitter.simulation.items import Item, Shape
from kitter.simulation.layout import CAMERA, simulated_cell
from kitter.simulation.sensor import Sensor
from kitter.simulation.snapshot import Person, Snapshot
from kitter.v1.motion_pb2 import Arm, GetRobotResponse, Pose
from kitter.v1.motion_pb2_grpc import MotionServiceServicer, add_MotionServiceServicer_to_server
from kitter.v1.perception_pb2 import Picture
from kitter.vision.images import from_jpeg
from kitter.vision.pinhole import Pinhole
from support.commands import kitter, kitter_json

CELL = simulated_cell([gearbox()], "localhost", 1)
TRUE = CELL.cameras[CAMERA]
BOARD, CELLS_A_SQUARE = Shape("board"), 25
TOOL_TFORM_BOARD = RigidTransform.from_components((0.17, 0, 0), Rotation.from_euler("x", np.pi))


def board_look():
    """Each run of black in the pattern is a thin strip on a white plate."""
    step_m, black = Board().square_m / CELLS_A_SQUARE, Board().pattern(CELLS_A_SQUARE) == 0
    rows, columns = np.nonzero(np.diff(np.pad(black, ((0, 0), (1, 1)))))
    corners = [
        [(left, -row), (left, -row - 1), (right, -row - 1), (left, -row), (right, -row - 1), (right, -row)]
        for row, left, right in zip(rows[::2], columns[::2], columns[1::2], strict=True)
    ]
    flat_m = np.reshape(corners, (-1, 3, 2)) * step_m + np.multiply(SQUARES, (-0.5, 0.5)) * Board().square_m
    ink = faceted(np.dstack([flat_m, np.full(flat_m.shape[:2], 0.0002)]))
    return [((1, 1, 1), slab(0.28, 0.21, -0.003, 0, 0.002)), ((0.05, 0.05, 0.05), ink)]


def views(tilt_rad):
    """The arm at rest here and there, with the board held out to the side."""
    random, arm = np.random.default_rng(0), CELL.robot.kinematics
    # Drawn at twice the size, since the renderer does not smooth edges.
    sharp = TRUE.model_copy(update={"size_px": (2304, 1792), "focal_px": (3200, 3200)})
    sensor = Sensor(TRUE.size_px, random)
    with closing(Studio(CELL, sharp, {BOARD: board_look()})) as studio:
        while True:
            turn = Rotation.from_euler("xyz", random.uniform(-1, 1, 3) * (tilt_rad, tilt_rad, 0.6) + (np.pi, 0, 0))
            tool = RigidTransform.from_components(random.uniform((0.3, -0.28, 0.15), (0.68, 0.28, 0.5)), turn)
            if (joints_rad := arm.nearest(tool.as_matrix(), CELL.robot.home_rad)) is not None:
                board = Item(BOARD, (tool * TOOL_TFORM_BOARD).as_matrix())
                drawn = studio.draw(Snapshot(joints_rad, STROKE_M, [board], Person()), Light())
                yield tool, from_jpeg(sensor.expose(cv2.resize(drawn, TRUE.size_px, interpolation=cv2.INTER_AREA)))


class MovedByHand(MotionServiceServicer):
    """An arm that rests for two readings, and is then at the next view."""

    def __init__(self, views, clock):
        self.readings, self.views, self.clock = 0, views, clock

    def picture(self):
        return self.views[max(self.readings - 1, 0) // 2][1]

    async def GetRobot(self, request, context):
        number, self.readings = self.readings // 2, self.readings + 1
        tool = self.views[number][0]
        pose = Pose(translation_m=tool.translation, quaternion_xyzw=tool.rotation.as_quat())
        return GetRobotResponse(arm=Arm(time_s=self.clock.now_s(), joints_rad=[number] * 6), base_tform_tool=pose)


async def test_the_run_finds_the_lens_and_where_the_camera_is(mjpeg, own_home, tmp_path):
    rough = {"source": mjpeg.source, "frame_rate_hz": mjpeg.frame_rate_hz, "focal_px": (1400, 1400)}
    (tmp_path / "cell.yaml").write_text(
        to_yaml(CELL.model_copy(update={"cameras": {CAMERA: TRUE.model_copy(update=rough)}}))
    )
    with closing(views(0.55)) as offered:
        arm, motion = MovedByHand(list(islice(offered, 22)), Clock()), grpc.aio.server()
    add_MotionServiceServicer_to_server(arm, motion)
    mjpeg.picture, address = arm.picture, f"127.0.0.1:{motion.add_insecure_port('127.0.0.1:0')}"
    await motion.start()
    async with launch(Settings(cell_file=tmp_path / "cell.yaml"), ["perception"]) as runtime:
        await (await runtime.live.watch("video", Picture)).next()
        running = find_running(runtime.home)
        record_running(runtime.home, running.model_copy(update={"addresses": running.addresses | {"motion": address}}))
        found = await asyncio.to_thread(kitter_json, "camera", "calibrate", "--pairs", tmp_path / "pairs.csv")
    await motion.stop(None)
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
        for view in islice(offered, 8):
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
