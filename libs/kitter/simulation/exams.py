"""Score perception on rendered frames, whose truth is known."""

from collections.abc import Iterable

import cv2
import numpy as np

from kitter.robot.shape import base_capsules
from kitter.simulation.layout import CAMERA
from kitter.simulation.lessons import look_of
from kitter.simulation.samples import Sample
from kitter.vision.accuracy import Accuracy, TruePart, TruePlace
from kitter.vision.bench.change import coarse
from kitter.vision.detection.detector import Detector
from kitter.vision.images import Mask
from kitter.vision.pinhole import Floats, Pinhole
from kitter.vision.stream import Frame
from kitter.vision.view import View

_FINGERTIP_PX = 100
_NEAR_M = 0.06
"""Perception's own margins around a hand add up to this, at a corner."""


def measure(detector: Detector, samples: Iterable[Sample]) -> Accuracy:
    """Judge each frame alone, as the service would if it had seen only the empty bench before."""
    accuracy = Accuracy()
    for sample in samples:
        view = View(sample.cell, CAMERA)
        view.trust.learn(sample.empty, np.zeros(coarse(sample.empty).shape[:2], bool))
        arm = base_capsules(sample.cell.robot.kinematics, sample.joints_rad, held_size_m=sample.held_size_m)
        for name, scene in view.look(Frame(sample.image, 0, 0), [arm], detector).places.items():
            accuracy.add(scene, _truth(sample, name, view.pinhole))
    return accuracy


def _truth(sample: Sample, name: str, pinhole: Pinhole) -> TruePlace:
    place = sample.cell.places[name]
    inside, near = pinhole.outline(place), pinhole.outline(place, _NEAR_M)
    parts = [
        TruePart(look_of(shape), *centre_m[:2], yaw_rad)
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
