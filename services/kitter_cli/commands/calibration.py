"""`kitter calibrate`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from kitter.errors import BadInput
from kitter_cli.output import JsonOption, print_json, print_result

app = typer.Typer()


@app.command()
def calibrate(
    file: Annotated[Path, typer.Argument(metavar="PAIRS.csv")],
    camera: Annotated[Literal["wrist", "fixed"], typer.Option(case_sensitive=False, help="Where the camera is.")],
    as_json: JsonOption = False,
) -> None:
    """Find a camera's pose from pairs of gripper pose and target pose."""
    from kitter.calibration import hand_eye
    from kitter.calibration.pairs import read_pairs

    pairs = read_pairs(file)
    try:
        found = hand_eye.calibrate(pairs, camera)
    except BadInput as error:
        raise BadInput(f"{file}: {error}") from error
    pose = {key: [round(value, 6) for value in values] for key, values in found.mount_tform_camera}
    errors = {"error_mm": round(found.error_mm, 3), "error_deg": round(found.error_deg, 3)}
    if as_json:
        print_json(pose | errors | {"rejected": found.rejected})
        return
    print_result(f"{'gripper' if camera == 'wrist' else 'base'}_tform_camera:")
    for key, values in pose.items():
        print_result(f"  {key}: [{', '.join(f'{value:.6f}' for value in values)}]")
    print_result(f"# Error on pairs left out: {found.error_mm:.1f} mm, {found.error_deg:.1f} degrees")
    print_result(f"# Rejected pairs, counting from 0: {', '.join(map(str, found.rejected)) or 'none'}")
