"""Score the scenes of single frames against what was really there."""

import math
from collections import Counter, defaultdict
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from kitter.v1.perception_pb2 import PlaceScene, Zone
from kitter.vision.agreement import sure_counts
from kitter.vision.detection.card import Look


class TruePart(NamedTuple):
    look: Look
    x_m: float
    y_m: float
    yaw_rad: float


@dataclass(frozen=True)
class TruePlace:
    kind: str
    parts: list[TruePart]
    hand_in: bool
    hand_near: bool
    """In it, or so near that it may be reported as in it."""
    arm_over: bool
    arm_near: bool


class Accuracy:
    def __init__(self) -> None:
        self.checks: dict[str, list[bool]] = defaultdict(list)
        self.errors: dict[str, list[float]] = defaultdict(list)

    def add(self, scene: PlaceScene, truth: TruePlace) -> None:
        hand = scene.zone != Zone.ZONE_CLEAR
        if truth.hand_in:
            self.checks["hand_found"].append(hand)
        if truth.arm_over:
            self.checks["arm_hides_place"].append(not scene.visible)
        if not truth.hand_near:
            self.checks["arm_is_no_hand" if truth.arm_near else "parts_are_no_hand"].append(not hand)
            if not truth.arm_near:
                self.checks["open_place_is_visible"].append(scene.visible)
        if scene.visible:
            exact = sure_counts(scene) == Counter(p.look.part for p in truth.parts)
            self.checks[f"exact_count_{truth.kind}"].append(exact)
            if exact:
                self._add_poses(scene, truth)

    def summary(self) -> dict[str, float]:
        """The share of each check that passed, and the median, 99th percentile and worst of each error."""
        figures = {name: float(np.mean(passed)) for name, passed in self.checks.items()}
        for name, errors in self.errors.items():
            figures |= {f"{name}_p{rank}": float(np.percentile(errors, rank)) for rank in (50, 99, 100)}
        return {name: round(figure, 4) for name, figure in sorted(figures.items())}

    def _add_poses(self, scene: PlaceScene, truth: TruePlace) -> None:
        for look, x_m, y_m, yaw_rad in truth.parts:
            distance_m, found_yaw_rad = min(
                (math.hypot(found.x_m - x_m, found.y_m - y_m), found.yaw_rad)
                for found in scene.detections
                if found.part == look.part
            )
            self.errors["position_mm"].append(1000 * distance_m)
            if look.symmetry:
                error_rad = math.remainder(found_yaw_rad - yaw_rad, math.tau / look.symmetry)
                self.errors[f"yaw_deg_symmetry_{look.symmetry}"].append(abs(math.degrees(error_rad)))
