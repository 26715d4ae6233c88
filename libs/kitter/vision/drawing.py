"""Draw what was found on a picture, for people."""

from collections import Counter
from collections.abc import Iterable

import cv2
import numpy as np

from kitter.v1.observations_pb2 import Unseen
from kitter.v1.perception_pb2 import Zone
from kitter.vision.agreement import sure_counts
from kitter.vision.detection.boxes import Points
from kitter.vision.detection.found import Found
from kitter.vision.images import Image
from kitter.vision.view import Sighting, View

_Colour = tuple[int, int, int]
_GREEN, _AMBER, _RED, _WHITE, _BLACK = (90, 200, 60), (0, 180, 255), (60, 60, 235), (255, 255, 255), (0, 0, 0)
_NAMED_UP_TO = 25
"""More names than this would hide the parts, so each kind then gets a number."""


def draw_parts(image: Image, parts: list[Found], shown_px: int = 1000) -> Image:
    """Each part is outlined green if it is sure, and else amber. The names are legible at a length of `shown_px`."""
    picture, pen = image.copy(), max(1.0, max(image.shape) / shown_px)
    _outline_parts(picture, parts, pen)
    counts = Counter(found.look.name for found in parts)
    numbers = {name: number for number, name in enumerate(sorted(counts), start=1)}
    crowded = len(parts) > _NAMED_UP_TO
    for found in parts:
        text = str(numbers[found.look.name]) if crowded else f"{found.look.name} {found.score:.2f}"
        _write(picture, text, found.box.x_px + found.box.width_px / 2, found.box.y_px - 4 * pen, pen)
    for name, number in numbers.items() if crowded else ():
        _write(picture, f"{number}: {name} ({counts[name]})", 6 * pen, 15 * pen * number, pen)
    return picture


def draw(view: View, sighting: Sighting) -> Image:
    """A place is outlined green if visible, red with a hand or something foreign in it, and otherwise amber."""
    picture = sighting.frame.image.copy()
    _outline_parts(picture, sighting.parts, 1)
    for name, scene in sighting.places.items():
        colour = _GREEN if scene.visible else _RED if scene.zone in (Zone.ZONE_HAND, Zone.ZONE_FOREIGN) else _AMBER
        outline_px = view.pinhole.outline(view.places[name])
        _outline(picture, outline_px, colour, 2)
        left, top = outline_px.min(axis=0).tolist()
        counts = sure_counts(scene)
        lines = [f"{count} {part}" for part, count in sorted(counts.items())]
        if scene.unseen:
            lines = [Unseen.Name(scene.unseen).removeprefix("UNSEEN_").replace("_", " ").lower()]
        for number, line in enumerate(lines, start=1):
            _write(picture, line, left + 4, top + 13 * number, 1)
    return picture


def _outline_parts(picture: Image, parts: Iterable[Found], pen: float) -> None:
    for found in parts:
        colour = _GREEN if found.sure else _AMBER
        _outline(picture, found.box.outline(rounded=found.look.rounded), colour, pen)
        cv2.circle(
            picture, (round(found.box.x_px), round(found.box.y_px)), round(2 * pen), colour, cv2.FILLED, cv2.LINE_AA
        )


def _outline(picture: Image, points_px: Points, colour: _Colour, pen: float) -> None:
    cv2.polylines(picture, [np.round(points_px).astype(np.int32)], True, colour, round(pen), cv2.LINE_AA)


def _write(picture: Image, text: str, x_px: float, y_px: float, pen: float) -> None:
    for colour, shift_px in ((_BLACK, pen), (_WHITE, 0)):
        origin = (round(x_px + shift_px), round(max(y_px, 10 * pen) + shift_px))
        cv2.putText(picture, text, origin, cv2.FONT_HERSHEY_SIMPLEX, 0.4 * pen, colour, round(pen), cv2.LINE_AA)
