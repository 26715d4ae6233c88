"""Random frames of the simulated cell with their labels, for training and testing a detector."""

from collections.abc import Generator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from typing import NamedTuple, TypeVar

import cv2
import numpy as np
from numpy.typing import NDArray

from kitter.cell.file import Cell
from kitter.cell.places import Place, Vector3
from kitter.example import training_variants
from kitter.recipes.model import Recipe
from kitter.robot.kinematics import pointing_down
from kitter.robot.shape import STROKE_M
from kitter.simulation import fixture
from kitter.simulation.drawing.parts import looks_of
from kitter.simulation.drawing.studio import ARM, FIRST_ITEM, PERSON, Image, Light, Studio
from kitter.simulation.items import Item, Shape, level_pose, shapes_of
from kitter.simulation.layout import CAMERA, FIXTURE, simulated_cell
from kitter.simulation.sensor import Sensor, random_conditions
from kitter.simulation.snapshot import OUTFITS, Person, Snapshot
from kitter.vision.images import from_jpeg

Choice = TypeVar("Choice")
_GAP_M = 0.003


class Label(NamedTuple):
    shape: Shape
    place: str
    centre_m: Vector3
    """The middle of its body, in the base frame."""
    yaw_rad: float
    visible_share: float


@dataclass(frozen=True)
class Sample:
    cell: Cell
    image: Image
    """BGR, as OpenCV reads it from the stream."""
    empty: Image
    """The same bench with nothing on it, in ordinary light."""
    labels: list[Label]
    hand_mask: NDArray[np.bool_]
    """The hand, its sleeve and what it holds."""
    arm_mask: NDArray[np.bool_]
    """The arm, its gripper and what that holds."""
    joints_rad: tuple[float, ...]
    held_size_m: tuple[float, ...]


def labelled_frames(seed: int, count: int, recipes: Sequence[Recipe] = ()) -> Generator[Sample]:
    """Any part of the recipes, by default the gearbox family's, lies in any place.

    Most frames show a hand, and most the arm. The cell changes every 25 frames.
    """
    random, recipes = np.random.default_rng(seed), recipes or training_variants()
    shapes = shapes_on_bench(recipes)
    for first in range(0, count, 25):
        cell = _random_cell(recipes, random)
        sensor = Sensor(cell.cameras[CAMERA].size_px, random)
        with closing(Studio(cell, cell.cameras[CAMERA], looks_of(shapes))) as studio:
            empty = from_jpeg(
                sensor.expose(studio.draw(Snapshot(cell.robot.home_rad, STROKE_M, [], Person()), Light()))
            )
            for _ in range(min(25, count - first)):
                filled = {name: _scatter(place, shapes, random) for name, place in cell.places.items()}
                if random.random() < 0.3:
                    filled[FIXTURE] = _assembled(_any_of(recipes, random), random)
                yield _sample(_Set(cell, studio, sensor, shapes, empty), filled, random)


def shapes_on_bench(recipes: Sequence[Recipe]) -> list[Shape]:
    """Each part singly, and in a cup if it comes in one."""
    shapes, bins = shapes_of(recipes), simulated_cell(recipes, "localhost", clock_rate=1).places_of("bin").values()
    return [*shapes.values(), *(shapes[bin.part]._replace(cup=True) for bin in bins if bin.part and bin.cup)]


class _Set(NamedTuple):
    cell: Cell
    studio: Studio
    sensor: Sensor
    shapes: Sequence[Shape]
    empty: Image


def _random_cell(recipes: Sequence[Recipe], random: np.random.Generator) -> Cell:
    cell = simulated_cell(recipes if random.random() < 0.7 else recipes[:1], "localhost", clock_rate=1)
    least_m = simulated_cell(recipes, "localhost", clock_rate=1).places[FIXTURE].size_m[1]
    board = cell.places[FIXTURE].model_copy(
        update={"size_m": (fixture.DEPTH_M, random.uniform(least_m, fixture.MAX_WIDTH_M))}
    )
    return cell.model_copy(update={"places": cell.places | {FIXTURE: board}})


def _sample(on: _Set, filled: Mapping[str, list[tuple[Item, float]]], random: np.random.Generator) -> Sample:
    cell, studio, sensor, shapes, empty = on
    lying = [(name, item, yaw_rad) for name, placed in filled.items() for item, yaw_rad in placed]
    bare = Snapshot(cell.robot.home_rad, STROKE_M, [item for _, item, _ in lying], Person())
    snapshot = replace(_with_arm(bare, cell, shapes, random), person=_random_person(shapes, random))
    light, noise_levels = random_conditions(random)
    jpeg = sensor.expose(studio.draw(snapshot, light), noise_levels)
    shown = studio.label(snapshot)
    seen_px, whole_px = (
        np.bincount(pixels.ravel(), minlength=FIRST_ITEM + len(lying))[FIRST_ITEM:]
        for pixels in (shown, studio.label(bare))
    )
    labels = [
        Label(item.shape, name, item.centre_m, yaw_rad, seen / max(whole, 1))
        for (name, item, yaw_rad), seen, whole in zip(lying, seen_px.tolist(), whole_px.tolist(), strict=False)
    ]
    return Sample(
        cell=cell,
        image=from_jpeg(jpeg),
        empty=empty,
        labels=labels,
        hand_mask=shown == PERSON,
        arm_mask=(shown == ARM) | (shown == FIRST_ITEM + len(lying)),
        joints_rad=tuple(snapshot.joints_rad),
        held_size_m=snapshot.items[-1].shape.size_m if len(snapshot.items) > len(lying) else (),
    )


def _scatter(place: Place, shapes: Sequence[Shape], random: np.random.Generator) -> list[tuple[Item, float]]:
    """Items that do not touch, each with its yaw."""
    tries = int(place.size_m[0] * place.size_m[1] * random.uniform(0, 600)) + int(random.integers(2))
    squared_up = random.random() < 0.4
    placed: list[tuple[Item, float]] = []
    outlines: list[cv2.typing.RotatedRect] = []
    for _ in range(tries):
        shape = _any_of(shapes, random)
        length_m, width_m, _ = shape.size_m
        for _ in range(6):
            yaw_rad = random.integers(4) * np.pi / 2 if squared_up else random.uniform(-np.pi, np.pi)
            cos, sin = (abs(np.cos(yaw_rad)), abs(np.sin(yaw_rad))) if shape.symmetry else (1, 0)
            room_m = np.array(place.size_m) - (cos * length_m + sin * width_m, sin * length_m + cos * width_m)
            x_m, y_m = place.centre_m[:2] + room_m * random.uniform(-0.5, 0.5, 2)
            outline = (
                (x_m * 1000, y_m * 1000),
                ((length_m + _GAP_M) * 1000, (width_m + _GAP_M) * 1000),
                np.degrees(yaw_rad),
            )
            if room_m.min() > 0 and not any(cv2.rotatedRectangleIntersection(outline, o)[0] for o in outlines):
                outlines.append(outline)
                placed.append((Item(shape, level_pose(x_m, y_m, 0, yaw_rad)), float(yaw_rad)))
                break
    return placed


def _assembled(recipe: Recipe, random: np.random.Generator) -> list[tuple[Item, float]]:
    seats = [item for items in fixture.seats(recipe).values() for item in items if not item.base_tform_item[2, 3]]
    return [(item, np.pi / 2) for item in seats if random.random() < 0.8]


def _with_arm(snapshot: Snapshot, cell: Cell, shapes: Sequence[Shape], random: np.random.Generator) -> Snapshot:
    tool = (random.uniform(0.25, 0.76), random.uniform(-0.55, 0.55), random.uniform(0.04, 0.2), random.uniform(-3, 3))
    joints_rad = cell.robot.kinematics.nearest(pointing_down(*tool), cell.robot.home_rad)
    if joints_rad is None or random.random() < 0.25:
        return snapshot
    snapshot = replace(snapshot, joints_rad=joints_rad.tolist(), opening_m=random.uniform(0, STROKE_M))
    shape = _any_of(shapes, random)
    if random.random() < 0.4 or shape.size_m[1] > 0.07:
        return snapshot
    return replace(snapshot, opening_m=shape.size_m[1], items=[*snapshot.items, Item(shape, level_pose(*tool))])


def _random_person(shapes: Sequence[Shape], random: np.random.Generator) -> Person:
    if random.random() < 0.15:
        return Person()
    x_m = random.uniform(0.25, 1.12) if random.random() < 0.5 else random.uniform(0.66, 1.12)
    y_m = random.uniform(-0.52, 0.52)
    return Person(
        hand_m=(x_m, y_m, random.uniform(0.02, 0.12)),
        stance_y_m=y_m + random.uniform(-0.55, 0.25),
        outfit=int(random.integers(len(OUTFITS))),
        holding=_any_of(shapes, random) if random.random() < 0.5 else None,
    )


def _any_of(choices: Sequence[Choice], random: np.random.Generator) -> Choice:
    return choices[int(random.integers(len(choices)))]
