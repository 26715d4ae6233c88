"""One guided calibration, from its first view to its result, as its API tells of it."""

import cv2
import numpy as np
from scipy.spatial.transform import RigidTransform

from kitter.calibration import hand_eye
from kitter.calibration.board import Board
from kitter.calibration.guided import Collection
from kitter.cell.camera import Optics
from kitter.cell.setup.wire import optics_message
from kitter.errors import BadInput
from kitter.v1 import surveying_pb2 as pb
from kitter.v1.motion_pb2 import Pose
from kitter.vision.images import Image

_USUAL_VIEWS = 15


class Run:
    """`report` is replaced whole, so another thread may read it."""

    def __init__(self, camera: str, asked: pb.StartCalibrationRequest) -> None:
        if not 0.001 <= asked.square_m <= 1:
            raise BadInput("a square of the board measures from 1 to 1000 mm")
        if not 8 <= (wanted := asked.views or _USUAL_VIEWS) <= 100:
            raise BadInput("a calibration takes from 8 to 100 views")
        self._collection = Collection(Board(asked.square_m))
        self.report = pb.GetCalibrationResponse(
            stage=pb.CALIBRATION_STAGE_COLLECTING,
            camera=camera,
            advice="Turn the board's face to the camera, and let go",
            views_wanted=wanted,
            on_wrist=asked.on_wrist,
        )

    @property
    def collecting(self) -> bool:
        return self.report.stage == pb.CALIBRATION_STAGE_COLLECTING

    def offer(self, base_tform_gripper: RigidTransform, image: Image) -> None:
        """A frame that was taken with the arm at rest."""
        report = self._draft(self._collection.offer(base_tform_gripper, image))
        if len(self._collection) > len(report.views):
            hull_px = cv2.convexHull(self._collection.corners[-1].in_picture_px).reshape(-1, 2).tolist()
            outline = [pb.Pixel(x=x_px, y=y_px) for x_px, y_px in hull_px]
            report.views.add(base_tform_gripper=_as_message(base_tform_gripper), outline=outline)
        if len(report.views) == report.views_wanted:
            try:
                self._solve(report)
            except BadInput as error:
                report.stage, report.advice = pb.CALIBRATION_STAGE_FAILED, str(error)
        self.report = report

    def advise(self, advice: str) -> None:
        self.report = self._draft(advice)

    def give_up(self, cause: str) -> None:
        report = self._draft(cause)
        report.stage = pb.CALIBRATION_STAGE_FAILED
        self.report = report

    def _draft(self, advice: str) -> pb.GetCalibrationResponse:
        report = pb.GetCalibrationResponse()
        report.CopyFrom(self.report)
        report.advice = advice
        return report

    def _solve(self, report: pb.GetCalibrationResponse) -> None:
        lens, pairs = self._collection.solve()
        for index, view in enumerate(report.views):
            view.camera_tform_board.CopyFrom(_as_message(pairs.camera_tform_target[index]))
        found = hand_eye.calibrate(pairs, "wrist" if report.on_wrist else "fixed")
        for index in found.rejected:
            report.views[index].rejected = True
        values = {key: tuple(np.round(getattr(lens, key), 5).tolist()) for key in lens._fields[:-1]}
        optics = Optics(**values, base_tform_camera=found.mount_tform_camera)
        report.result.CopyFrom(optics_message(report.camera, optics))
        report.error_px, report.error_mm, report.error_deg = lens.error_px, found.error_mm, found.error_deg
        report.stage, report.advice = pb.CALIBRATION_STAGE_SOLVED, "Take the board off, and move the arm home"


def _as_message(pose: RigidTransform) -> Pose:
    return Pose(translation_m=pose.translation, quaternion_xyzw=pose.rotation.as_quat())
