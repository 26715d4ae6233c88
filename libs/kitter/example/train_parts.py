"""Rebuild the example's detector from the simulator's renders: `python -m kitter.example.train_parts`."""

from collections.abc import Iterable
from pathlib import Path

import cv2
import numpy as np
import typer
from rich.console import Console
from rich.progress import track

from kitter.example import EXAMPLE_FOLDER
from kitter.files.models import write_model
from kitter.robot.shape import base_capsules
from kitter.simulation.items import Shape
from kitter.simulation.layout import CAMERA
from kitter.simulation.samples import Sample, labelled_frames
from kitter.vision.accuracy import Accuracy, TruePart, TruePlace
from kitter.vision.card import Look
from kitter.vision.detector import Detector
from kitter.vision.images import Mask
from kitter.vision.pinhole import Floats, Pinhole
from kitter.vision.stream import Frame
from kitter.vision.training.labels import Label, Picture
from kitter.vision.view import View

TRAINING_SEED, VALIDATION_SEED = 1, 2
SCALE = 2 / 3
_FINGERTIP_PX = 100
_NEAR_M = 0.03


def rebuild(out: Path = EXAMPLE_FOLDER / "models" / "parts", frames: int = 400, steps: int = 2500) -> None:
    """Train on rendered frames, and put the figures for other frames on the card."""
    from kitter.vision.training.train import train

    card = train(map(to_picture, _rendered(TRAINING_SEED, frames)), out, scale=SCALE, steps=steps, seed=TRAINING_SEED)
    metrics = measure(Detector(out), _rendered(VALIDATION_SEED, frames // 8)).summary()
    write_model(out, card.model_copy(update={"metrics": metrics}), {})


def to_picture(sample: Sample) -> Picture:
    pinhole = Pinhole(sample.cell.cameras[CAMERA])
    labels = []
    for shape, _, centre_m, yaw_rad, visible_share in sample.labels:
        x_px, y_px = pinhole.to_pixels(centre_m).tolist()
        width_px = shape.size_m[1] * float(pinhole.pixels_per_m(centre_m))
        angle_rad = pinhole.angle_of(centre_m, yaw_rad)
        labels.append(Label(_look(shape), x_px, y_px, angle_rad, width_px, covered=visible_share < 0.8))
    return Picture(sample.image, labels, sample.hand_mask, sample.arm_mask)


def measure(detector: Detector, samples: Iterable[Sample]) -> Accuracy:
    """Judge each frame alone, as the service would."""
    accuracy = Accuracy()
    for sample in samples:
        view = View(sample.cell, CAMERA, detector)
        arm = base_capsules(sample.cell.robot.kinematics, sample.joints_rad, held_size_m=sample.held_size_m)
        for name, scene in view.look(Frame(sample.image, 0, 0), [arm]).places.items():
            accuracy.add(scene, _truth(sample, name, view.pinhole))
    return accuracy


def _truth(sample: Sample, name: str, pinhole: Pinhole) -> TruePlace:
    place = sample.cell.places[name]
    inside, near = pinhole.outline(place), pinhole.outline(place, _NEAR_M)
    parts = [
        TruePart(_look(shape), *centre_m[:2], yaw_rad)
        for shape, lies_in, centre_m, yaw_rad, _ in sample.labels
        if lies_in == name and not (shape.cup and place.kind == "fixture")
    ]
    return TruePlace(
        place.kind,
        parts,
        hand_in=_area_px(sample.hand_mask, inside) >= _FINGERTIP_PX,
        hand_near=_area_px(sample.hand_mask, near) > 0,
        arm_over=_area_px(sample.arm_mask, inside) >= _FINGERTIP_PX,
        arm_near=_area_px(sample.arm_mask, near) > 0,
    )


def _area_px(mask: Mask, outline_px: Floats) -> int:
    inside = cv2.fillConvexPoly(np.zeros(mask.shape, np.uint8), np.round(outline_px).astype(np.int32), 1)
    return int(np.count_nonzero(mask & (inside > 0)))


def _look(shape: Shape) -> Look:
    return Look(part=shape.part, cup=shape.cup, height_m=shape.size_m[2], symmetry=shape.symmetry)


def _rendered(seed: int, count: int) -> Iterable[Sample]:
    return track(labelled_frames(seed, count), "Rendering", total=count, console=Console(stderr=True))


if __name__ == "__main__":
    typer.run(rebuild)
