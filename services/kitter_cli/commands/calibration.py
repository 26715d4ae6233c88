"""`kitter calibrate`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from kitter.errors import BadInput
from kitter_cli.commands import camera as camera_commands
from kitter_cli.output import JsonOption, print_json, print_result

app = typer.Typer()
app.add_typer(camera_commands.app, name="camera")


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
    if as_json:
        print_json(found.as_json())
    else:
        print_result(found.as_yaml(camera))
