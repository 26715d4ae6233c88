"""`kitter camera`: look through, check and calibrate the cameras of a running cell."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from kitter.errors import BadInput, needing_extra
from kitter_cli.output import JsonOption, print_json, print_result, tell

app = typer.Typer(help="Look through, check and calibrate a running cell's cameras.", no_args_is_help=True)

CameraOption = Annotated[str, typer.Option(help="Its name in the cell file. The default is the first.")]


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
        from kitter.calibration.board import SQUARE_MM, printable
    from kitter.files.text import replacing

    with replacing(out) as file:
        file.write(printable("PNG" if out.suffix.lower() == ".png" else "PDF"))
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
    from kitter.client import Client
    from kitter.files.text import require_writable
    from kitter.v1.surveying_pb2 import StartCalibrationRequest
    from kitter_cli import calibrating

    if not square_mm >= 1:
        raise BadInput("--square-mm must be a number")
    if pairs:
        require_writable(pairs)
    asked = StartCalibrationRequest(camera=camera, square_m=square_mm / 1000, views=views, on_wrist=mounting == "wrist")
    with Client.local() as cell:
        report = calibrating.guide(cell, asked)
    calibrating.conclude(report, pairs, as_json=as_json)
