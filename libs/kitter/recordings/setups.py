"""Keep each cell file that has held, so that a recording can say what its cell was like."""

import hashlib
import re
from pathlib import Path

from kitter.cell.file import Cell
from kitter.files.documents import to_yaml
from kitter.files.text import replacing
from kitter.home import Home

_LOGIN = re.compile(r"(?<=://).*@|\?.*")
"""Where a camera's URL may hold a password."""


def keep_setup(home: Home, position: int, cell: Cell) -> None:
    """Note that `cell` holds for the events after `position`. The copy needs no other file, and has no password."""
    home.setups.mkdir(exist_ok=True)
    robot = cell.robot
    if robot.calibration:
        calibration = robot.calibration.read_bytes()
        name = Path(f"{hashlib.sha256(calibration).hexdigest()[:12]}.calibration")
        with replacing(home.setups / name) as file:
            file.write(calibration)
        robot = robot.model_copy(update={"calibration": name})
    cameras = {
        name: each.model_copy(update={"source": _LOGIN.sub("", each.source)}) for name, each in cell.cameras.items()
    }
    cell_file = to_yaml(cell.model_copy(update={"robot": robot, "cameras": cameras})).encode()
    if [path.read_bytes() for path in sorted(home.setups.glob("*.yaml"))[-1:]] != [cell_file]:
        with replacing(home.setups / f"{position:012}.yaml") as file:
            file.write(cell_file)


def setups_between(home: Home, first: int, last: int) -> list[Path]:
    """The cell files that held at any position from `first` to `last`, oldest first, and the calibrations."""
    files = sorted(home.setups.glob("*.yaml"))
    earlier = [path for path in files if int(path.stem) < first]
    later = [path for path in files if first <= int(path.stem) < last]
    return [*earlier[-1:], *later, *sorted(home.setups.glob("*.calibration"))]
