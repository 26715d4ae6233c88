"""What one camera's frames say about the places that it watches."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from kitter.cell.file import Cell
from kitter.robot.shape import Capsule
from kitter.v1.observations_pb2 import Unseen
from kitter.v1.perception_pb2 import PlaceScene, Zone
from kitter.vision.bench.change import MASK_STEP_PX, Coarse, changed, coarse, grown, solid
from kitter.vision.bench.memory import Memory
from kitter.vision.bench.silhouettes import Silhouettes
from kitter.vision.bench.trust import Trust
from kitter.vision.bench.zones import Masks, Zones
from kitter.vision.detection.detector import Detector
from kitter.vision.detection.found import Found
from kitter.vision.images import Image, Mask
from kitter.vision.pinhole import Pinhole
from kitter.vision.placing import Placing
from kitter.vision.stream import Frame

MOVED_M = 0.003
"""A camera whose picture has shifted by this much on the bench has moved."""
_ARM_MARGIN_M = 0.015
"""For its cables, and for the error of the calibration."""
_PART_MARGIN_M = 0.005
_PATIENCE_FRAMES = 50
_ZONES = {Unseen.UNSEEN_HAND: Zone.ZONE_HAND, Unseen.UNSEEN_FOREIGN: Zone.ZONE_FOREIGN}


@dataclass(frozen=True)
class Sighting:
    frame: Frame
    parts: list[Found]
    """Wherever they are in the frame."""
    places: dict[str, PlaceScene]


class View:
    def __init__(self, cell: Cell, camera: str, views_folder: Path | None = None) -> None:
        """`views_folder` keeps the camera's reference frame, and holds its taught places."""
        self.camera = cell.cameras[camera]
        self.pinhole = Pinhole(self.camera)
        self.memory = Memory(views_folder, camera, self.camera) if views_folder else None
        self._placing = Placing(cell, camera, self.memory)
        self.places = self._placing.places
        self.taught_parts = self._placing.taught_parts
        self._silhouettes = Silhouettes(self.camera)
        self._zones = Zones(self.camera, self.places)
        self._px_per_m = max((float(self.pinhole.pixels_per_m(p.centre_m)) for p in self.places.values()), default=0)
        self.trust = Trust(self.memory, self._zones.surfaces, max(MOVED_M * self._px_per_m, 1.5))
        self._before: tuple[Coarse, Detector, list[Found]] | None = None
        self._restless_frames = 0

    def look(self, frame: Frame, arm: Iterable[Iterable[Capsule]], detector: Detector) -> Sighting:
        """`arm` is the arm's shape in each pose that it may have had at the exposure."""
        if fault := self.trust.fault(frame.image):
            self._before = None
            return self._blind(frame, fault)
        now, capsules = coarse(frame.image), [capsule for pose in arm for capsule in pose]
        moving = changed(now, self._before[0]) if self._before else np.ones(now.shape[:2], bool)
        findings = detector.detect(frame.image, self._undisturbed(moving, detector))
        self._before = now, detector, findings.parts
        near_arm = self._silhouettes.of_capsules(capsules, _ARM_MARGIN_M)
        explained = near_arm | self._covered_by(findings.parts)
        if self.trust.background is None:
            self._learn_once_still(frame.image, explained, solid(moving) & ~near_arm)
        if self.trust.background is None:
            return self._blind(frame, Unseen.UNSEEN_UNSPECIFIED)
        different = self.trust.background.differences(now)
        if findings.hands is None:
            things = self.trust.background.strangers(now, different, explained, moving | grown(near_arm, 2))
        else:
            things = [self._coarse(findings.hands) & ~near_arm]
        sure_px = (found.box.outline(rounded=found.look.rounded) for found in findings.parts if found.sure)
        arm_shows = near_arm & grown(different & ~grown(self._silhouettes.of_hulls(sure_px), 2), 2)
        in_the_way = self._zones.judge(things, Masks(moving, arm_shows, near_arm, explained))
        scenes = self._placing.scenes(frame.image, findings.parts)
        for name, scene in scenes.items():
            scene.frame_time_s, scene.zone = frame.time_s, _ZONES.get(in_the_way[name], Zone.ZONE_CLEAR)
            scene.unseen = in_the_way[name] or scene.unseen
            scene.visible = not scene.unseen
        return Sighting(frame, findings.parts, scenes)

    def _blind(self, frame: Frame, why: "Unseen.ValueType") -> Sighting:
        return Sighting(frame, [], {name: PlaceScene(frame_time_s=frame.time_s, unseen=why) for name in self.places})

    def _undisturbed(self, moving: Mask, detector: Detector) -> list[Found]:
        if self._before is None or self._before[1] is not detector:
            return []

        def stirred(found: Found) -> bool:
            x_px, y_px, _, length_px, _ = found.box
            top, bottom, left, right = (
                max(int((middle_px + side * 0.6 * length_px) / MASK_STEP_PX) + (side > 0), 0)
                for middle_px in (y_px, x_px)
                for side in (-1, 1)
            )
            return bool(moving[top:bottom, left:right].any())

        return [found for found in self._before[2] if found.sure and not stirred(found)]

    def _covered_by(self, parts: Sequence[Found]) -> Mask:
        """Generously: a tall part leans away from the camera, and a size is only measured."""
        outlines_px = []
        for found in parts:
            box = found.box
            more_px = 2 * self._px_per_m * (_PART_MARGIN_M + (found.look.height_m or 0) / 5) + 0.08 * box.length_px
            padded = box._replace(length_px=box.length_px + more_px, width_px=box.width_px + more_px)
            outlines_px.append(padded.outline(rounded=found.look.rounded))
        return self._silhouettes.of_hulls(outlines_px)

    def _coarse(self, mask: Mask) -> Mask:
        return np.asarray(cv2.resize(mask.view(np.uint8), self._zones.watched.shape[::-1]) > 0)

    def _learn_once_still(self, image: Image, covered: Mask, moving: Mask) -> None:
        """A hand is never quite still. If one gets into the reference after all, the background sheds it later."""
        self._restless_frames += 1
        if not moving[self._zones.watched].any() or self._restless_frames > _PATIENCE_FRAMES:
            self._restless_frames = 0
            self.trust.learn(image, covered)
