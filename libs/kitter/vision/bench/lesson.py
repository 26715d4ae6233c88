"""Teach a fixture place from the pictures of one guided build."""

from collections.abc import Sequence
from pathlib import Path

from kitter.cell.file import Cell
from kitter.cell.places import Place
from kitter.errors import BadInput, NotFound, unknown_name
from kitter.recipes.wire import counts_of
from kitter.v1.setup_pb2 import BuildStage
from kitter.vision.bench.layers import Invisible, Layers
from kitter.vision.bench.memory import Build, Memory
from kitter.vision.images import Image
from kitter.vision.pinhole import Pinhole


def fixture_place(cell: Cell, name: str) -> Place:
    if name not in cell.places_of("fixture"):
        raise NotFound(unknown_name("fixture place", name, cell.places_of("fixture")))
    return cell.places[name]


def teach_place(
    cell: Cell, name: str, stages: Sequence[BuildStage], frames: Sequence[Image], views_folder: Path
) -> list[str]:
    """With one frame for each stage. Returns the parts that the place now counts."""
    place = fixture_place(cell, name)
    camera, build = cell.cameras[place.camera], Build(list(frames), [counts_of(stage.added) for stage in stages[1:]])
    try:
        layers = Layers(build, Pinhole(camera).outline(place))
    except Invisible as error:
        cause = f"the step {stages[error.step + 1].step!r} changes nothing that the camera sees in {name!r}"
        raise BadInput(f"{cause}; give it another `evidence`") from error
    Memory(views_folder, place.camera, camera).keep_build(name, build)
    return sorted(layers.parts)
