"""Follow perception's guided calibration in the terminal."""

import time
from pathlib import Path

from kitter.cell.setup.wire import optics_of
from kitter.client import Client
from kitter.errors import BadInput, Refused, needing_extra
from kitter.v1 import surveying_pb2 as pb
from kitter.v1.motion_pb2 import Pose
from kitter_cli.output import print_json, print_result, tell

with needing_extra("perception"):
    from scipy.spatial.transform import RigidTransform, Rotation

    from kitter.calibration.hand_eye import Calibration
    from kitter.calibration.pairs import Pairs, write_pairs

_ASK_EVERY_S = 0.2


def guide(cell: Client, asked: pb.StartCalibrationRequest) -> pb.GetCalibrationResponse:
    """Say what to do until the run has ended. Its result stays with perception, where the console can save it."""
    cell.perception.StartCalibration(asked)
    said, ask = "", pb.GetCalibrationRequest()
    try:
        while (report := cell.perception.GetCalibration(ask)).stage == pb.CALIBRATION_STAGE_COLLECTING:
            if (line := f"{len(report.views)} of {report.views_wanted} views. {report.advice}.") != said:
                tell(said := line)
            time.sleep(_ASK_EVERY_S)
    except KeyboardInterrupt:
        cell.perception.StopCalibration(pb.StopCalibrationRequest())
        raise
    if not report.stage:
        raise Refused("the calibration was stopped from elsewhere")
    return report


def conclude(report: pb.GetCalibrationResponse, pairs_file: Path | None, *, as_json: bool) -> None:
    views = report.views
    if pairs_file and views and views[0].HasField("camera_tform_board"):
        grippers, boards = [view.base_tform_gripper for view in views], [view.camera_tform_board for view in views]
        write_pairs(pairs_file, Pairs(_stacked(grippers), _stacked(boards)))
    if report.stage == pb.CALIBRATION_STAGE_FAILED:
        raise BadInput(report.advice)
    optics, rejected = optics_of(report.result), [index for index, view in enumerate(views) if view.rejected]
    found = Calibration(optics.base_tform_camera, report.error_mm, report.error_deg, rejected)
    lens = optics.model_dump(mode="json", exclude={"base_tform_camera"})
    if as_json:
        print_json({**lens, "error_px": round(report.error_px, 3), **found.as_json()})
        return
    print_result("\n".join(f"{key}: {values}" for key, values in lens.items()))
    print_result(f"# The lens misses the corners by {report.error_px:.2f} pixels")
    print_result(found.as_yaml("wrist" if report.on_wrist else "fixed"))


def _stacked(poses: list[Pose]) -> RigidTransform:
    turns = Rotation.from_quat([list(pose.quaternion_xyzw) for pose in poses])
    return RigidTransform.from_components([list(pose.translation_m) for pose in poses], turns)
