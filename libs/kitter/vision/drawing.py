"""Draw what was found on a frame, for people."""

import math
from collections import Counter

import cv2
import numpy as np

from kitter.v1.perception_pb2 import Zone
from kitter.vision.images import Image
from kitter.vision.view import Sighting, View

_GREEN, _AMBER, _RED, _WHITE, _BLACK = (90, 200, 60), (0, 180, 255), (60, 60, 235), (255, 255, 255), (0, 0, 0)
_AXIS_PX = 10


def draw(view: View, sighting: Sighting) -> Image:
    """A place is outlined green if visible, red with a hand in it, and amber if otherwise hidden."""
    picture = sighting.frame.image.copy()
    for name, scene in sighting.places.items():
        colour = _GREEN if scene.visible else _RED if scene.zone == Zone.ZONE_HAND else _AMBER
        outline = np.round(view.pinhole.outline(view.places[name])).astype(np.int32)
        cv2.polylines(picture, [outline], True, colour, 2, cv2.LINE_AA)
        left, top = outline.min(axis=0).tolist()
        counts = Counter(found.part for found in scene.detections)
        for line, (part, count) in enumerate(sorted(counts.items()), start=1):
            _write(picture, f"{count} {part}", left + 4, top + 13 * line)
    for found in sighting.parts:
        centre = np.array([found.x_px, found.y_px])
        if found.look.symmetry:
            half = _AXIS_PX * np.array([math.cos(found.angle_rad), math.sin(found.angle_rad)])
            ends = np.round([centre - half, centre + half]).astype(np.int32)
            cv2.polylines(picture, [ends], False, _GREEN, 1, cv2.LINE_AA)
        cv2.circle(picture, (round(found.x_px), round(found.y_px)), 3, _GREEN, cv2.FILLED, cv2.LINE_AA)
    return picture


def _write(picture: Image, text: str, x_px: int, y_px: int) -> None:
    for colour, shift_px in ((_BLACK, 1), (_WHITE, 0)):
        origin = (x_px + shift_px, y_px + shift_px)
        cv2.putText(picture, text, origin, cv2.FONT_HERSHEY_SIMPLEX, 0.4, colour, 1, cv2.LINE_AA)
