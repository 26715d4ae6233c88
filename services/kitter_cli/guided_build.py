"""Lead a person through one build, with a frame after each step, and teach a fixture place from it."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import networkx
import typer

from kitter.cell.file import read_cell
from kitter.client import Client
from kitter.errors import BadInput, unknown_name
from kitter.home import Home
from kitter.recipes.file import read_recipe
from kitter.recipes.model import Recipe, Step
from kitter.settings import read_settings
from kitter.vision.bench.layers import Invisible, Layers
from kitter.vision.bench.memory import Build, Memory
from kitter.vision.images import Image, read_image, size_of
from kitter.vision.pinhole import Pinhole
from kitter_cli.commands.camera import next_frame


def teach_place(name: str, recipe_file: Path, frame_files: Sequence[Path], cell_file: Path | None) -> set[str]:
    """Returns the parts that it now counts."""
    settings = read_settings()
    if not (cell_file := cell_file or settings.cell_file):
        raise BadInput("name the cell file with --config")
    cell, steps = read_cell(cell_file), _in_order(read_recipe(recipe_file))
    if name not in cell.places_of("fixture"):
        raise BadInput(f"{cell_file} has an {unknown_name('fixture place', name, cell.places_of('fixture'))}")
    added = [dict(step.parts or {}) if step.evidence == "fixture" else {} for step in steps]
    if not any(added):
        raise BadInput(f"{recipe_file}: no step has both `parts` and `evidence: fixture`, so there is nothing to teach")
    if frame_files and len(frame_files) != len(steps) + 1:
        order = ", ".join(step.id for step in steps)
        raise BadInput(f"give {len(steps) + 1} frames, not {len(frame_files)}: the empty place, then after {order}")
    place = cell.places[name]
    camera = cell.cameras[place.camera]
    frames = [read_image(file) for file in frame_files] or list(_guided(place.camera, steps))
    for file, frame in zip(frame_files, frames, strict=False):
        if size_of(frame) != camera.size_px:
            raise BadInput(f"{file}: has the size {size_of(frame)}, and the camera {place.camera!r} {camera.size_px}")
    build = Build(frames, added)
    try:
        layers = Layers(build, Pinhole(camera).outline(place))
    except Invisible as error:
        cause = f"the step {steps[error.step].id!r} changes nothing that the camera sees in {name!r}"
        raise BadInput(f"{recipe_file}: {cause}; give it another `evidence`") from error
    home = Home(settings.home)
    home.create()
    Memory(home.views, place.camera, camera).keep_build(name, build)
    return layers.parts


def _in_order(recipe: Recipe) -> list[Step]:
    """As they are listed, but for one that is listed ahead of a step that it comes after."""
    ranks = {step.id: rank for rank, step in enumerate(recipe.steps)}
    later = networkx.DiGraph(
        {ranks[step.id]: [ranks[other] for other in step.after] for step in recipe.steps}
    ).reverse()
    return [recipe.steps[rank] for rank in networkx.lexicographical_topological_sort(later)]


def _guided(camera: str, steps: Sequence[Step]) -> Iterator[Image]:
    with Client.local() as cell:
        next_frame(cell, camera)  # To fail before the person has built anything.
        for task in ("Empty the fixture", *(step.text.rstrip(".") for step in steps)):
            typer.prompt(f"{task}. Take your hands away, and press Enter", default="", show_default=False, err=True)
            yield next_frame(cell, camera)
