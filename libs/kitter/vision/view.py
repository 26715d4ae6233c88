"""What one camera's frame says about the places that it watches."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from kitter.cell.file import Cell
from kitter.cell.places import Place
from kitter.errors import BadInput
from kitter.robot.shape import Capsule
from kitter.v1.perception_pb2 import Detection, PlaceScene, Zone
from kitter.vision.detector import MASK_STEP_PX, Detector, Found
from kitter.vision.images import Mask
from kitter.vision.pinhole import Pinhole
from kitter.vision.silhouettes import Silhouettes
from kitter.vision.stream import Frame

HAND_MARGIN_M = 0.015
"""A hand that is seen this near to a place is in it."""
LEAST_COVER_M2 = 1e-4
"""About a fingertip. Less of a hand or of the robot is taken for noise."""


@dataclass(frozen=True)
class Sighting:
    frame: Frame
    parts: list[Found]
    """Wherever they are in the frame."""
    places: dict[str, PlaceScene]


@dataclass(frozen=True)
class _Region:
    inside: Mask
    around: Mask
    least_cover: float
    """In a mask's values."""

    def has(self, x_px: float, y_px: float) -> bool:
        row, column = int(y_px // MASK_STEP_PX), int(x_px // MASK_STEP_PX)
        return bool(self.around[row : row + 1, column : column + 1].any())


class View:
    def __init__(self, cell: Cell, camera: str, detector: Detector) -> None:
        self.camera = cell.cameras[camera]
        self.places = {name: place for name, place in cell.places.items() if place.camera == camera}
        self.pinhole = Pinhole(self.camera)
        self._detector = detector
        self._silhouettes = Silhouettes(self.camera)
        for name, place in self.places.items():
            outline_px = self.pinhole.outline(place)
            if (outline_px < 0).any() or (outline_px > self.camera.size_px).any():
                raise BadInput(f"the place {name!r} is not wholly in the picture of its camera {camera!r}")
        self._regions = {name: self._region(place) for name, place in self.places.items()}

    def look(self, frame: Frame, arm: Iterable[Iterable[Capsule]]) -> Sighting:
        """`arm` is the arm's shape in each pose that it may have had at the exposure."""
        findings = self._detector.detect(frame.image)
        poses = [self._silhouettes.of_capsules(capsules) for capsules in arm] or [np.zeros_like(findings.hand)]
        maybe_arm, surely_arm = np.any(poses, axis=0), np.all(poses, axis=0)
        # An arm that stopped for a likeness of a hand on itself would never go on.
        hands = findings.hand & ~surely_arm
        scenes = {}
        for name, region in self._regions.items():
            hand = np.count_nonzero(hands & region.around) >= region.least_cover
            # The arm is also known by its looks, since its readings stop when motion or its link is down.
            robot = np.count_nonzero(findings.robot & region.inside) >= region.least_cover
            scenes[name] = PlaceScene(
                frame_time_s=frame.time_s,
                visible=not (hand or robot or (maybe_arm & region.inside).any()),
                zone=Zone.ZONE_HAND if hand else Zone.ZONE_CLEAR,
                detections=self._detections(self.places[name], region, findings.parts),
            )
        return Sighting(frame, findings.parts, scenes)

    def _detections(self, place: Place, region: _Region, parts: Iterable[Found]) -> Iterator[Detection]:
        for found in parts:
            if not region.has(found.x_px, found.y_px):
                continue
            if found.look.cup and place.kind == "fixture":
                continue  # A cup that stands on the fixture is no installed part.
            z_m = place.centre_m[2] + found.look.height_m / 2
            x_m, y_m, yaw_rad = self.pinhole.pose_of(found.x_px, found.y_px, found.angle_rad, z_m)
            if place.contains(x_m, y_m):
                yaw_rad = yaw_rad if found.look.symmetry else 0.0
                yield Detection(
                    part=found.look.part,
                    x_m=x_m,
                    y_m=y_m,
                    yaw_rad=yaw_rad,
                    score=found.score,
                    sure=True,
                    grasp_yaw_rad=yaw_rad,
                )

    def _region(self, place: Place) -> _Region:
        values_per_m = float(self.pinhole.pixels_per_m(place.centre_m)) / MASK_STEP_PX
        return _Region(
            inside=self._silhouettes.of_place(place),
            around=self._silhouettes.of_place(place, HAND_MARGIN_M),
            least_cover=LEAST_COVER_M2 * values_per_m**2,
        )
