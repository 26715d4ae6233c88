"""A robot as a chain of spheres, the obstacles about it, and the checks of one against the other."""

from collections.abc import Callable, Collection, Sequence
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from kitter.robot.kinematics import Array
from kitter.robot.paths import gaps

FINE_RAD = 0.005
"""The most that any joint turns between two samples of the final check."""


class Sphere(NamedTuple):
    name: str
    """Of the body that it is a part of."""
    link: int
    """The link that carries it. Link 0 is the base, and link `j + 1` turns with joint `j`."""
    centre_m: Sequence[float]
    radius_m: float


class Obstacle(NamedTuple):
    shape: Literal["box", "cylinder", "sphere"]
    size_m: Sequence[float]
    """A box's three edges; a cylinder's radius and its length along z; a sphere's radius."""
    base_tform_obstacle: Array
    spares: Collection[str] = ()
    """The bodies that may touch it."""


class Chain:
    """Link `j + 1` has the frame of link `j`, times `origins[j]`, turned about its z axis by joint `j`."""

    def __init__(self, origins: Array, spheres: Sequence[Sphere], may_meet: Callable[[Sphere, Sphere], bool]) -> None:
        self.origins = np.ascontiguousarray(origins)
        links = [[sphere for sphere in spheres if sphere.link == link] for link in range(len(origins) + 1)]
        ordered = [each for link, own in enumerate(links) for each in (_hull(link, own), *own)]
        self.names = [sphere.name for sphere in ordered]
        self.spheres = np.array([(*sphere.centre_m, sphere.radius_m) for sphere in ordered])
        self.firsts = np.cumsum([0, *(len(own) + 1 for own in links)])
        """Where each link's spheres begin, its hull first."""
        bodies = list({sphere.name: sphere for sphere in ordered}.values())  # The hulls have no name.
        meets = [[bool(a.name and b.name) and a.link < b.link and may_meet(a, b) for b in bodies] for a in bodies]
        body_of = [[body.name for body in bodies].index(name) for name in self.names]
        self.meets = np.ascontiguousarray(np.array(meets)[np.ix_(body_of, body_of)])
        meeting = {(bodies[b].link, bodies[a].link) for a, b in np.argwhere(meets)}
        self.link_pairs = np.array(sorted(meeting, reverse=True), dtype=np.int64).reshape(-1, 2)
        self.levers_m = np.hstack([_levers_m(self.origins, link, own) for link, own in enumerate(links)])
        self.weights_m = self.levers_m.max(axis=1).clip(min=0.01)
        """What each joint's turn counts for in a search: how far it can swing anything."""


class CollisionModel:
    """The spheres keep `margin_m` from the obstacles, and do not touch each other."""

    def __init__(self, chain: Chain, obstacles: Sequence[Obstacle], margin_m: float) -> None:
        self._levers_m = chain.levers_m
        rows = np.array([_row(obstacle, margin_m) for obstacle in obstacles]).reshape(-1, 17)
        spared = np.zeros((len(obstacles), len(chain.names)), dtype=bool)
        for flags, obstacle in zip(spared, obstacles, strict=True):
            if obstacle.spares:
                flags[:] = [name in obstacle.spares for name in chain.names]
        links, others = np.mgrid[len(chain.origins) : -1 : -1, -len(obstacles) : 0]  # The tip meets most.
        pairs = np.vstack([np.column_stack([links.ravel(), others.ravel()]), chain.link_pairs])
        self._tables = (chain.origins, chain.spheres, chain.firsts, chain.meets, rows, spared, pairs)

    def free(self, joints_rad: ArrayLike) -> gaps.Flags:
        """For poses (n, joints), whether each is free."""
        return gaps.free_poses(np.ascontiguousarray(joints_rad, dtype=float), self._tables)

    def free_line(self, ends_rad: Array) -> bool:
        """Whether every pose from `ends_rad[0]` to `ends_rad[1]` is free, by proof."""
        return gaps.free_line(ends_rad, self._levers_m, self._tables)


def fine_line(start_rad: Array, goal_rad: Array) -> Array:
    """Samples of the line, `FINE_RAD` apart at most, with both ends."""
    steps = 1 + int(np.abs(goal_rad - start_rad).max() / FINE_RAD)
    return start_rad + (np.arange(steps + 1) / steps)[:, None] * (goal_rad - start_rad)


def _hull(link: int, spheres: Sequence[Sphere]) -> Sphere:
    if not spheres:
        return Sphere("", link, (0.0, 0.0, 0.0), 0.0)
    centres_m, radii_m = np.array([s.centre_m for s in spheres]), np.array([[s.radius_m] for s in spheres])
    middle_m = ((centres_m - radii_m).min(axis=0) + (centres_m + radii_m).max(axis=0)) / 2
    return Sphere("", link, middle_m, float((np.linalg.norm(centres_m - middle_m, axis=1) + radii_m[:, 0]).max()))


def _levers_m(origins: Array, link: int, spheres: Sequence[Sphere]) -> Array:
    """How far from each joint's axis each centre can ever be, (joints, hull and spheres). The hull has the most."""
    levers_m = np.zeros((len(origins), 1 + len(spheres)))
    # Going inwards, each centre stays within `play_m` of a point that is fixed to the link before.
    points_m, play_m = np.reshape([sphere.centre_m for sphere in spheres], (-1, 3)), np.zeros(len(spheres))
    for joint in reversed(range(link)):
        play_m += np.hypot(points_m[:, 0], points_m[:, 1])
        levers_m[joint] = play_m.max(initial=0), *play_m
        points_m = points_m[:, 2:] * origins[joint, :3, 2] + origins[joint, :3, 3]
    return levers_m


def _row(obstacle: Obstacle, margin_m: float) -> list[float]:
    """`obstacle_tform_base` by rows, three half lengths, a rounding radius, and 1 for a cylinder."""
    pose, size_m = obstacle.base_tform_obstacle.tolist(), obstacle.size_m
    inverse = [
        value
        for x, y, z in zip(pose[0][:3], pose[1][:3], pose[2][:3], strict=True)
        for value in (x, y, z, -x * pose[0][3] - y * pose[1][3] - z * pose[2][3])
    ]
    match obstacle.shape:
        case "box":
            return [*inverse, size_m[0] / 2, size_m[1] / 2, size_m[2] / 2, margin_m, 0.0]
        case "cylinder":
            return [*inverse, size_m[0], 0.0, size_m[1] / 2, margin_m, 1.0]
        case "sphere":
            return [*inverse, 0.0, 0.0, 0.0, size_m[0] + margin_m, 0.0]
