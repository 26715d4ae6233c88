"""Teach the simulated cell's perception from renders, with the code that teaches a real one from photos."""

import hashlib
from collections.abc import Callable, Container, Sequence
from contextlib import closing
from pathlib import Path

import numpy as np

from kitter.cell.file import Cell
from kitter.errors import needing_extra
from kitter.recipes.model import Recipe
from kitter.robot.shape import STROKE_M
from kitter.simulation import fixture
from kitter.simulation.drawing.meshes import joined
from kitter.simulation.drawing.parts import looks_of
from kitter.simulation.drawing.studio import Light, Studio
from kitter.simulation.items import Shape, shapes_of
from kitter.simulation.layout import CAMERA, FIXTURE
from kitter.simulation.samples import Sample, labelled_frames, shapes_on_bench
from kitter.simulation.sensor import Sensor
from kitter.simulation.snapshot import Person, Snapshot
from kitter.v1.teaching_pb2 import Mark
from kitter.vision.bench.memory import Build, Memory
from kitter.vision.detection.boxes import Box
from kitter.vision.detection.card import Card, Look
from kitter.vision.images import from_jpeg
from kitter.vision.pinhole import Pinhole
from kitter.vision.teaching.collage import RENDERS
from kitter.vision.teaching.labels import Label, Picture

_RENDERING_PERCENT = 10
_MOSTLY_VISIBLE = 0.8


def teach_from_renders(
    recipes: Sequence[Recipe],
    folder: Path,
    *,
    frames: int = 50,
    effort: float = 1.0,
    seed: int = 1,
    show_percent: Callable[[int], None] = lambda percent: None,
) -> Card:
    with needing_extra("train"):
        from kitter.vision.teaching.teach import teach

    pictures = []
    for sample in labelled_frames(seed, frames, recipes):
        pictures.append(_to_picture(sample))
        show_percent(_RENDERING_PERCENT * len(pictures) // frames)

    def show_teaching(percent: int) -> None:
        show_percent(_RENDERING_PERCENT + (100 - _RENDERING_PERCENT) * percent // 100)

    return teach(pictures, folder, variety=RENDERS, effort=effort, seed=seed, show_percent=show_teaching)


def fingerprint(recipes: Sequence[Recipe]) -> str:
    """The same for all recipes whose parts look the same."""
    shapes, digest = shapes_on_bench(recipes), hashlib.sha256()
    looks = looks_of(shapes)
    for shape in sorted(shapes):
        digest.update(repr(look_of(shape)).encode() + joined([mesh for _, mesh in looks[shape]]).corners.tobytes())
    return digest.hexdigest()[:16]


def teach_stacks(cell: Cell, recipes: Sequence[Recipe], views_folder: Path) -> None:
    """Show the fixture one build of the kinds of part that lie on one another."""
    if not (build := fixture.stacked_seats(recipes[-1])):
        return
    camera = cell.cameras[CAMERA]
    sensor = Sensor(camera.size_px, np.random.default_rng(0))
    with closing(Studio(cell, camera, looks_of(shapes_of(recipes).values()))) as studio:
        moments = (Snapshot(cell.robot.home_rad, STROKE_M, build[:done], Person()) for done in range(len(build) + 1))
        frames = [from_jpeg(sensor.expose(studio.draw(moment, Light()))) for moment in moments]
    Memory(views_folder, CAMERA, camera).keep_build(FIXTURE, Build(frames, [{seat.shape.part: 1} for seat in build]))


def look_of(shape: Shape) -> Look:
    return Look(part=shape.part, cup=shape.cup, height_m=shape.size_m[2], symmetry=shape.symmetry)


def marks_in(sample: Sample, parts: Container[str]) -> list[Mark]:
    """The upright boxes that a person would draw around these parts."""
    marks = []
    for label in _to_picture(sample).labels:
        if label.look.part in parts and not label.covered:
            (left, top), (width, height) = label.outline_px.min(axis=0) + 0.5, np.ptp(label.outline_px, axis=0)
            marks.append(Mark(part=label.look.name, left_px=left, top_px=top, width_px=width, height_px=height))
    return marks


def _to_picture(sample: Sample) -> Picture:
    pinhole = Pinhole(sample.cell.cameras[CAMERA])
    labels = []
    for shape, _, centre_m, yaw_rad, visible_share in sample.labels:
        x_px, y_px = pinhole.to_pixels(centre_m).tolist()
        length_px, width_px = (pinhole.pixels_per_m(centre_m) * shape.size_m[:2]).tolist()
        box = Box(x_px, y_px, pinhole.angle_of(centre_m, yaw_rad), length_px, width_px)
        labels.append(Label(look_of(shape), box, box.outline(rounded=not shape.boxy), visible_share < _MOSTLY_VISIBLE))
    return Picture(sample.image, labels)
