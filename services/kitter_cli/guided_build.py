"""Teach a fixture place from one build: with the running cell's camera, or from frames in files."""

from collections.abc import Sequence
from pathlib import Path

import typer

from kitter.cell.setup.guided_build import guided_build
from kitter.cell.setup.present import read_setup
from kitter.client import Client
from kitter.errors import BadInput
from kitter.home import Home
from kitter.recipes.file import read_recipe
from kitter.settings import read_settings
from kitter.v1.setup_pb2 import BuildStage
from kitter.v1.surveying_pb2 import TeachPlaceRequest
from kitter.vision.bench import lesson
from kitter.vision.images import read_image, size_of


def teach_place(name: str, recipe_file: Path, frame_files: Sequence[Path], cell_file: Path | None) -> list[str]:
    """Returns the parts that it now counts."""
    stages = guided_build(read_recipe(recipe_file))
    return _from_files(name, stages, frame_files, cell_file) if frame_files else _from_the_camera(name, stages)


def _from_files(name: str, stages: Sequence[BuildStage], files: Sequence[Path], cell_file: Path | None) -> list[str]:
    settings = read_settings()
    if not (cell_file := cell_file or settings.cell_file):
        raise BadInput("name the cell file with --config")
    home = Home(settings.home)
    cell = read_setup(home, cell_file).cell
    camera = lesson.fixture_place(cell, name).camera
    if len(files) != len(stages):
        order = ", ".join(stage.step for stage in stages[1:])
        raise BadInput(f"give {len(stages)} frames, not {len(files)}: the empty place, then after {order}")
    frames, size_px = [read_image(file) for file in files], cell.cameras[camera].size_px
    for file, frame in zip(files, frames, strict=True):
        if size_of(frame) != size_px:
            raise BadInput(f"{file}: has the size {size_of(frame)}, and the camera {camera!r} {size_px}")
    home.create()
    return lesson.teach_place(cell, name, stages, frames, home.views)


def _from_the_camera(name: str, stages: Sequence[BuildStage]) -> list[str]:
    with Client.local() as cell:
        for number, stage in enumerate(stages):
            task = f"{stage.text.rstrip('.')}. Take your hands away, and press Enter"
            typer.prompt(task, default="", show_default=False, err=True)
            taught = cell.perception.TeachPlace(TeachPlaceRequest(place=name, stages=stages, stage=number), timeout=60)
    return list(taught.parts)
