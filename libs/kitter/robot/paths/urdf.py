"""Read a robot's chain of spheres from a URDF file, and the bodies that never meet from an SRDF file."""

from itertools import combinations
from math import inf, isfinite, pi
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

import numpy as np
from scipy.spatial.transform import Rotation

from kitter.errors import BadInput
from kitter.files.text import read_text
from kitter.robot.kinematics import Array, transform, turned_about_z
from kitter.robot.paths.model import Chain, Sphere

_ROOT = "base_link"
_MOST_SPHERES = 1000


class Arm(NamedTuple):
    chain: Chain
    low_rad: Array
    high_rad: Array


def read_arm(urdf: Path, srdf: Path | None) -> Arm:
    """Rooted at `base_link`, if there is one. Without `srdf`, neighbouring links may touch.

    So may any two bodies that overlap in every pose, since no path could part them.
    """
    robot = _read_xml(urdf)
    try:
        origins, limits_rad, spheres = _walk(robot)
    except ValueError as error:
        raise BadInput(f"{urdf}: {error}") from error
    ignored = _always_overlapping(origins, limits_rad, spheres)
    if srdf:
        pairs = _read_xml(srdf).iter("disable_collisions")
        ignored |= {frozenset((pair.get("link1", ""), pair.get("link2", ""))) for pair in pairs}
    apart = 1 if srdf else 2
    chain = Chain(origins, spheres, lambda a, b: b.link - a.link >= apart and {a.name, b.name} not in ignored)
    return Arm(chain, *limits_rad.T)


def _read_xml(path: Path) -> Element:
    try:
        root = ElementTree.fromstring(read_text(path, max_mb=10))
    except ElementTree.ParseError as error:
        raise BadInput(f"{path}: not valid XML: {error}") from error
    if root.tag != "robot":
        raise BadInput(f"{path}: its outermost element is <{root.tag}>, not <robot>")
    return root


def _walk(robot: Element) -> tuple[Array, Array, list[Sphere]]:
    """The joints' origins and limits, and the spheres. Bodies that fixed joints hold together are one link."""
    bodies = {body.get("name", ""): body for body in robot.findall("link")}
    joints = [(_attribute(j, "parent", "link"), _attribute(j, "child", "link"), j) for j in robot.findall("joint")]
    roots = [_ROOT] if _ROOT in bodies else sorted(bodies.keys() - {child for _, child, _ in joints})
    if len(roots) != 1:
        raise ValueError(f"it needs a link named {_ROOT!r}, or exactly one that no joint leads to")
    origins: list[Array] = []
    limits_rad, spheres = [], []
    waiting = [(roots[0], 0, np.eye(4))]
    for name, link, link_tform_body in waiting:
        if name not in bodies:
            raise ValueError(f"a joint leads to the link {name!r}, which is missing or has two parents")
        spheres += _spheres(bodies.pop(name), link, link_tform_body)
        for child, joint in ((child, joint) for parent, child, joint in joints if parent == name):
            link_tform_joint = link_tform_body @ _origin(joint)
            if joint.get("type") == "fixed":
                waiting.append((child, link, link_tform_joint))
                continue
            if joint.get("type") not in ("revolute", "continuous") or link != len(origins):
                raise ValueError(f"{_named(joint)} is not part of one chain of revolute joints; make it fixed")
            z_along_axis = _z_along_axis(joint)
            origins.append(link_tform_joint @ z_along_axis)
            limits_rad.append(_limits_rad(joint))
            waiting.append((child, link + 1, z_along_axis.T))
    if not origins or not 0 < len(spheres) <= _MOST_SPHERES:
        raise ValueError(f"it needs a revolute joint, and from 1 to {_MOST_SPHERES} collision spheres")
    return np.array(origins), np.array(limits_rad), spheres


def _spheres(body: Element, link: int, link_tform_body: Array) -> list[Sphere]:
    spheres = []
    for collision in body.findall("collision"):
        if collision.find("geometry/sphere") is None:
            raise ValueError(f"{_named(body)} has a collision shape that is no sphere; only spheres can be used")
        (radius_m,) = _numbers(_attribute(collision, "geometry/sphere", "radius"), 1, body)
        if radius_m <= 0:
            raise ValueError(f"{_named(body)} has a sphere whose radius is not above 0")
        centre_m = (link_tform_body @ _origin(collision, body))[:3, 3]
        spheres.append(Sphere(body.get("name", ""), link, centre_m.tolist(), radius_m))
    return spheres


def _origin(element: Element, owner: Element | None = None) -> Array:
    owner = element if owner is None else owner
    xyz, rpy = (_numbers(_attribute(element, "origin", key, "0 0 0"), 3, owner) for key in ("xyz", "rpy"))
    return transform(xyz, rpy)


def _z_along_axis(joint: Element) -> Array:
    axis = _numbers(_attribute(joint, "axis", "xyz", "1 0 0"), 3, joint)
    if not any(axis):
        raise ValueError(f"{_named(joint)} has an axis of no length")
    turn = np.eye(4)
    turn[:3, :3] = Rotation.align_vectors([axis], [(0, 0, 1)])[0].as_matrix()
    return turn


def _limits_rad(joint: Element) -> list[float]:
    if joint.get("type") == "continuous":
        return [-2 * pi, 2 * pi]
    low, high = _numbers(f"{_attribute(joint, 'limit', 'lower')} {_attribute(joint, 'limit', 'upper')}", 2, joint)
    if low >= high:
        raise ValueError(f"{_named(joint)} has a lower limit that is not below its upper")
    return [low, high]


def _attribute(element: Element, path: str, key: str, default: str = "") -> str:
    found = element.find(path)
    return default if found is None else found.get(key, default)


def _numbers(text: str, count: int, owner: Element) -> list[float]:
    try:
        numbers = [float(word) for word in text.split()]
    except ValueError:
        numbers = [inf]
    if len(numbers) != count or not all(map(isfinite, numbers)):
        raise ValueError(f"{_named(owner)} has {text!r} where it needs {count} number{'s' * (count > 1)}")
    return numbers


def _named(element: Element) -> str:
    return f"the {element.tag} {element.get('name')!r}"


def _always_overlapping(origins: Array, limits_rad: Array, spheres: list[Sphere]) -> set[frozenset[str]]:
    joints_rad = np.random.default_rng(0).uniform(limits_rad[:, 0], limits_rad[:, 1], (200, len(origins)))
    frames = [np.broadcast_to(np.eye(4), (len(joints_rad), 4, 4))]
    for origin, angles_rad in zip(origins, joints_rad.T, strict=True):
        frames.append(frames[-1] @ origin @ turned_about_z(angles_rad))
    placed = [(sphere, frames[sphere.link] @ (*sphere.centre_m, 1)) for sphere in spheres]
    overlaps: dict[frozenset[str], Array] = {}
    for (a, a_m), (b, b_m) in combinations(placed, 2):
        pair = frozenset((a.name, b.name))
        overlaps[pair] = overlaps.get(pair, 0) + (np.linalg.norm(a_m - b_m, axis=1) < a.radius_m + b.radius_m)
    return {pair for pair, counts in overlaps.items() if counts.all()}
