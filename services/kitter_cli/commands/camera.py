"""`kitter camera`: look through, check and calibrate the cameras of a running cell."""

import time
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from kitter.errors import BadInput, Unavailable, needing_extra
from kitter_cli.output import JsonOption, print_json, print_result, tell

if TYPE_CHECKING:
    from scipy.spatial.transform import RigidTransform

    from kitter.client import Client
    from kitter.vision.images import Image

app = typer.Typer(help="Look through, check and calibrate a running cell's cameras.", no_args_is_help=True)

CameraOption = Annotated[str, typer.Option(help="Its name in the cell file. The default is the first.")]
_PRINT_DPI = 254
_AT_REST_RAD = 5e-4
_FRAME_WITHIN_S = 10


@app.command()
def photo(
    out: Annotated[Path, typer.Argument(metavar="OUT.jpg")],
    camera: CameraOption = "",
    drawn: Annotated[bool, typer.Option("--drawn", help="With the places and the detections.")] = False,
) -> None:
    """Save the newest frame."""
    from kitter.client import Client
    from kitter.files.text import replacing
    from kitter.v1.perception_pb2 import GetPictureRequest

    with Client.local() as cell, replacing(out) as file:
        file.write(cell.perception.GetPicture(GetPictureRequest(camera=camera, plain=not drawn)).jpeg)


@app.command()
def check(
    camera: CameraOption = "",
    anew: Annotated[
        bool, typer.Option("--anew", help="Vouch for the calibration, and learn the bench anew. Clear it first.")
    ] = False,
    as_json: JsonOption = False,
) -> None:
    """Trust a camera that moved, if it is back where it was."""
    from kitter.client import Client
    from kitter.v1.perception_pb2 import CheckCameraRequest

    with Client.local() as cell:
        shift_px = cell.perception.CheckCamera(CheckCameraRequest(camera=camera, anew=anew)).shift_px
    if as_json:
        print_json({"shift_px": round(shift_px, 2)})
    else:
        print_result(
            "The bench is learned anew." if anew else f"The picture is within {shift_px:.1f} pixels of where it was."
        )


@app.command()
def board(out: Annotated[Path, typer.Argument(metavar="OUT.pdf")]) -> None:
    """Write the calibration board, to print at its actual size."""
    with needing_extra("perception"):
        import PIL.Image
        import PIL.ImageOps

        from kitter.calibration.board import SQUARE_MM, Board
    from kitter.files.text import replacing

    px_per_mm = round(_PRINT_DPI / 25.4)
    sheet = PIL.ImageOps.expand(PIL.Image.fromarray(Board().pattern(round(SQUARE_MM * px_per_mm))), 12 * px_per_mm, 255)
    with replacing(out) as file:
        sheet.convert("1").save(file, "PNG" if out.suffix.lower() == ".png" else "PDF", dpi=(_PRINT_DPI, _PRINT_DPI))
    tell(f"Print it at 100%, and check that a square measures {SQUARE_MM:g} mm.")


@app.command()
def calibrate(
    camera: CameraOption = "",
    mounting: Annotated[Literal["fixed", "wrist"], typer.Option(case_sensitive=False)] = "fixed",
    square_mm: Annotated[float, typer.Option(min=1, max=1000, help="A square of the board, as printed.")] = 35,
    views: Annotated[int, typer.Option(min=8, max=100)] = 15,
    pairs: Annotated[Path | None, typer.Option(metavar="PAIRS.csv", help="Also save the pairs of poses.")] = None,
    as_json: JsonOption = False,
) -> None:
    """Find a camera's lens and pose while you move the arm. kitter only watches, and moves nothing."""
    with needing_extra("perception"):
        from kitter.calibration import hand_eye
        from kitter.calibration.board import Board
        from kitter.calibration.guided import Collection
        from kitter.calibration.pairs import write_pairs
    from kitter.client import Client
    from kitter.files.text import require_writable

    if not square_mm >= 1:
        raise BadInput("--square-mm must be a number")
    if pairs:
        require_writable(pairs)
    collection, said = Collection(Board(square_mm / 1000)), ""
    with Client.local() as cell:
        for base_tform_gripper, image in _views_at_rest(cell, camera):
            advice = collection.offer(base_tform_gripper, image)
            if len(collection) == views:
                break
            if (line := f"{len(collection)} of {views} views. {advice}.") != said:
                tell(said := line)
    lens, found_pairs = collection.solve()
    if pairs:
        write_pairs(pairs, found_pairs)
    found = hand_eye.calibrate(found_pairs, mounting)
    keys = {key: [round(value, 5) for value in getattr(lens, key)] for key in lens._fields[:-1]}
    if as_json:
        print_json({**keys, "error_px": round(lens.error_px, 3), **found.as_json()})
        return
    print_result("\n".join(f"{key}: {values}" for key, values in keys.items()))
    print_result(f"# The lens misses the corners by {lens.error_px:.2f} pixels")
    print_result(found.as_yaml(mounting))


def next_frame(cell: "Client", camera: str, after_s: float | None = None) -> "Image":
    """A frame that was exposed after that time on the cell's clock; by default, after the newest one."""
    from kitter.v1.perception_pb2 import GetPictureRequest
    from kitter.vision.images import from_jpeg

    deadline_s = time.monotonic() + _FRAME_WITHIN_S
    while time.monotonic() < deadline_s:
        picture = cell.perception.GetPicture(GetPictureRequest(camera=camera, plain=True))
        if picture.frame_time_s > (after_s := picture.frame_time_s if after_s is None else after_s):
            return from_jpeg(picture.jpeg)
        time.sleep(0.1)
    raise Unavailable(f"the camera has given no new frame for {_FRAME_WITHIN_S} s")


def _views_at_rest(cell: "Client", camera: str) -> Iterator[tuple["RigidTransform", "Image"]]:
    import numpy as np
    from scipy.spatial.transform import RigidTransform, Rotation

    from kitter.v1.motion_pb2 import GetRobotRequest

    while True:
        before = cell.motion.GetRobot(GetRobotRequest())
        if not before.HasField("base_tform_tool"):
            raise Unavailable(f"the arm's pose cannot be read: {before.hold_reason or 'the cell has no robot'}")
        image, after = next_frame(cell, camera, before.arm.time_s), cell.motion.GetRobot(GetRobotRequest())
        if after.HasField("arm") and np.allclose(
            before.arm.joints_rad, after.arm.joints_rad, rtol=0, atol=_AT_REST_RAD
        ):
            tool = before.base_tform_tool
            yield (
                RigidTransform.from_components(list(tool.translation_m), Rotation.from_quat(tool.quaternion_xyzw)),
                image,
            )
