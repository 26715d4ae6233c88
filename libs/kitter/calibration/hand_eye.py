"""Hand-eye calibration that rejects outliers, and refuses pairs that cannot determine the answer."""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from kitter.calibration.chain import Chain, Floats, Solution
from kitter.calibration.pairs import Pairs
from kitter.cell.camera import Transform
from kitter.errors import BadInput

Mounting = Literal["wrist", "fixed"]

LEAST_PAIRS = 6
LEAST_SWING_RAD = math.radians(4)
WORST_GAP = np.array([0.025, math.radians(8)])
"""A median gap beyond this [m, rad] is no noise: the pairs do not describe one rigid set-up."""
_OUTLIER_MEDIANS = 5.0
_NO_OUTLIER_WITHIN = np.array([0.001, math.radians(0.3)])
_DRAWS, _DRAW_SIZE, _FOLDS = 100, 4, 6


@dataclass(frozen=True)
class Calibration:
    mount_tform_camera: Transform
    """The camera in the gripper's frame if it is on the wrist, else in the base's."""
    error_mm: float
    """The root mean square of the target's position error, on pairs left out of the fit."""
    error_deg: float
    """Likewise, of its orientation."""
    rejected: list[int]

    def as_yaml(self, mounting: Mounting) -> str:
        """To paste into a cell file."""
        pose = (f"  {key}: [{', '.join(f'{x:.6f}' for x in values)}]\n" for key, values in self.mount_tform_camera)
        return (
            f"{'gripper' if mounting == 'wrist' else 'base'}_tform_camera:\n{''.join(pose)}"
            f"# Error on pairs left out: {self.error_mm:.1f} mm, {self.error_deg:.1f} degrees\n"
            f"# Rejected pairs, counting from 0: {', '.join(map(str, self.rejected)) or 'none'}"
        )

    def as_json(self) -> dict[str, object]:
        pose = {key: [round(value, 6) for value in values] for key, values in self.mount_tform_camera}
        errors = {"error_mm": round(self.error_mm, 3), "error_deg": round(self.error_deg, 3)}
        return {**pose, **errors, "rejected": self.rejected}


def calibrate(pairs: Pairs, mounting: Mounting) -> Calibration:
    chain = _chain(pairs, mounting)
    _require_enough(chain, "pairs")
    solution = _consensus(chain)
    kept = _inliers(chain, solution)
    for _ in range(3):
        solution = chain[kept].refine(solution)
        kept = _inliers(chain, solution)
    _require_fit(pairs, mounting, _median_gap(chain, solution))
    _require_enough(chain[kept], "pairs that agree")
    error_m, error_rad = _left_out_error(chain[kept], solution)
    camera = solution.mount_tform_camera
    return Calibration(
        Transform(
            translation_m=tuple(camera.translation.tolist()),
            quaternion_xyzw=tuple(camera.rotation.as_quat(canonical=True).tolist()),
        ),
        error_mm=1000 * error_m,
        error_deg=math.degrees(error_rad),
        rejected=np.flatnonzero(~kept).tolist(),
    )


def _chain(pairs: Pairs, mounting: Mounting) -> Chain:
    gripper = pairs.base_tform_gripper
    return Chain(gripper if mounting == "wrist" else gripper.inv(), pairs.camera_tform_target)


def _require_enough(chain: Chain, what: str) -> None:
    if len(chain) < LEAST_PAIRS:
        raise BadInput(f"there are {len(chain)} {what}; calibration needs at least {LEAST_PAIRS}")
    if (swing_rad := chain.least_swing_rad()) < LEAST_SWING_RAD:
        raise BadInput(
            f"the {what} cannot determine where the camera is: one axis of the gripper's rotation swings only "
            f"{math.degrees(swing_rad):.1f} degrees. Add poses that turn it by 20 degrees or more about two axes"
        )


def _require_fit(pairs: Pairs, mounting: Mounting, gap: Floats) -> None:
    other: Mounting = "fixed" if mounting == "wrist" else "wrist"
    chain = _chain(pairs, other)
    other_gap = _median_gap(chain, _consensus(chain))
    # With small rotations the wrong mounting can fit within the limit, but the right one still fits far better.
    other_fits_better = (other_gap <= WORST_GAP).all() and other_gap[0] < gap[0] / _OUTLIER_MEDIANS
    if (gap > WORST_GAP).any() or (other_fits_better and gap[0] > _NO_OUTLIER_WITHIN[0]):
        advice = (
            f"They do fit a {other} camera, to {1000 * other_gap[0]:.1f} mm"
            if other_fits_better
            else "Check that each row's poses are of the same moment, and give the gripper in the base and the target "
            "in the camera"
        )
        miss = f"{1000 * gap[0]:.0f} mm and {math.degrees(gap[1]):.1f} degrees"
        raise BadInput(f"the pairs do not fit a {mounting} camera: the median pair misses by {miss}. {advice}")


def _median_gap(chain: Chain, solution: Solution) -> Floats:
    return np.asarray(np.median(np.linalg.norm(chain.gaps(solution), axis=2), axis=0))


def _consensus(chain: Chain) -> Solution:
    """Least median: of the solutions from a few pairs each, the one that most of the others are nearest to."""
    random = np.random.default_rng(0)
    draws = (chain[random.choice(len(chain), _DRAW_SIZE, replace=False)] for _ in range(_DRAWS))
    solutions = (draw.solve() for draw in (chain, *draws))
    # Any solution suits its own draw, so the rank that judges it lies beyond that many pairs.
    rank = (len(chain) + _DRAW_SIZE) // 2 - 1

    def badness(solution: Solution) -> float:
        gaps = np.sort(np.linalg.norm(chain.gaps(solution), axis=2), axis=0)
        return float((gaps[rank] + _NO_OUTLIER_WITHIN).prod())

    return min(solutions, key=badness)


def _inliers(chain: Chain, solution: Solution) -> NDArray[np.bool_]:
    limit = np.maximum(_OUTLIER_MEDIANS * _median_gap(chain, solution), _NO_OUTLIER_WITHIN)
    return np.asarray((np.linalg.norm(chain.gaps(solution), axis=2) <= limit).all(axis=1))


def _left_out_error(chain: Chain, solution: Solution) -> list[float]:
    folds = np.arange(len(chain)) % _FOLDS
    gaps = np.concatenate([chain[folds == fold].gaps(chain[folds != fold].refine(solution)) for fold in range(_FOLDS)])
    return list(np.sqrt((gaps**2).sum(axis=2).mean(axis=0)).tolist())
