"""Whether the arm, with what it holds, keeps clear of the cell and of itself."""

from collections.abc import Collection, Sequence
from itertools import product
from math import ceil, dist, hypot

import numpy as np
from numpy.typing import NDArray

from kitter.cell.file import Cell
from kitter.cell.places import Box
from kitter.robot.kinematics import Array
from kitter.robot.shape import Capsule, link_capsules

MARGIN_M = 0.01
CONTENTS_HEIGHT_M = 0.05
"""Whatever lies in a place is taken to be no taller."""

_TOUCHING = {"left-finger", "right-finger", "held"}


class CollisionModel:
    """Capsules are checked as rows of spheres that enclose them, so that a whole path is one array operation."""

    def __init__(self, cell: Cell, held_size_m: Sequence[float] = (), *, reaching_in: bool = False) -> None:
        """With `reaching_in`, the arm may enter the places, and the fingers and their part may touch a surface."""
        self._arm = cell.robot.kinematics
        spheres = [
            (capsule, *sphere)
            for capsule in link_capsules(self._arm, held_size_m=held_size_m)
            for sphere in _row(capsule)
        ]
        self._links = np.array([capsule.link for capsule, _, _ in spheres])
        self._centres_m = np.array([(*centre_m, 1.0) for _, centre_m, _ in spheres])
        radii_m = np.array([radius_m for _, _, radius_m in spheres])

        excused: Collection[str] = {"base", *_TOUCHING} if reaching_in else {"base"}
        boxes = [cell.operator_zone, *cell.obstacles.values(), *([] if reaching_in else _contents(cell))]
        self._box_centres_m = np.array([box.centre_m for box in boxes])
        self._box_halves_m = np.array([box.size_m for box in boxes]) / 2
        self._box_limits_m2 = np.repeat((radii_m[:, None] + MARGIN_M) ** 2, len(boxes), axis=1)
        self._box_limits_m2[[capsule.name in excused for capsule, _, _ in spheres], 1:] = 0.0

        # Links that are closer in the chain than this cannot meet within the joints' limits.
        pairs = product(range(len(spheres)), repeat=2)
        self._pairs = np.array([(a, b) for a, b in pairs if self._links[b] - self._links[a] >= 3]).T
        self._pair_limits_m2 = radii_m[self._pairs].sum(axis=0) ** 2

    def free(self, joints_rad: Array) -> NDArray[np.bool_]:
        """For joints (n, 6), whether each is free."""
        frames = self._arm.link_frames(joints_rad)[:, self._links, :3]
        centres_m = np.einsum("nsij,sj->nsi", frames, self._centres_m)
        outside_m = np.maximum(np.abs(centres_m[:, :, None] - self._box_centres_m) - self._box_halves_m, 0.0)
        apart_m = centres_m[:, self._pairs[0]] - centres_m[:, self._pairs[1]]
        off_boxes = (np.einsum("nsbi,nsbi->nsb", outside_m, outside_m) >= self._box_limits_m2).all(axis=(1, 2))
        off_itself = (np.einsum("npi,npi->np", apart_m, apart_m) >= self._pair_limits_m2).all(axis=1)
        return np.asarray(off_boxes & off_itself)


def _row(capsule: Capsule) -> list[tuple[Array, float]]:
    length_m = dist(capsule.start_m, capsule.end_m)
    gaps = max(ceil(length_m / max(capsule.radius_m, 0.02)), 1)
    radius_m = hypot(capsule.radius_m, length_m / gaps / 2)
    return [(centre_m, radius_m) for centre_m in np.linspace(capsule.start_m, capsule.end_m, gaps + 1)]


def _contents(cell: Cell) -> list[Box]:
    return [
        Box(
            centre_m=(*place.centre_m[:2], place.centre_m[2] + CONTENTS_HEIGHT_M / 2),
            size_m=(*place.size_m, CONTENTS_HEIGHT_M),
        )
        for place in cell.places.values()
    ]
