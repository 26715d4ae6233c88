"""The compiled inner loops: whether a chain's spheres keep clear of the obstacles and of each other.

The arrays are those of `paths.model`, which says what each one holds.
"""

from collections.abc import Callable
from math import cos, sin, sqrt
from typing import Any, TypeVar, cast

import numpy as np
from numba import njit
from numpy.typing import NDArray

from kitter.robot.kinematics import Array

Function = TypeVar("Function", bound=Callable[..., object])
Indices = NDArray[np.int64]
Flags = NDArray[np.bool_]
Tables = tuple[Array, Array, Indices, Flags, Array, Flags, Indices]
"""Joint origins, spheres, each link's first sphere, the spheres that may meet, obstacles, the spheres that each one
spares, and the pairs to examine: a link with an earlier link, or with the obstacle `~other`."""

_SHORTEST_RAD = 1e-4
"""Between two free poses this close, no sphere can dip a micrometre into anything."""
_RUN = 16

_compiled = njit(cache=True, fastmath=True, error_model="numpy")


def _inner(function: Function) -> Function:
    """For what allocates nothing, where counting references to its arrays would take as long as its work."""
    options: dict[str, Any] = {"fastmath": True, "error_model": "numpy", "forceinline": True, "_nrt": False}
    return cast(Function, njit(**options)(function))


@_compiled
def free_poses(joints_rad: Array, tables: Tables) -> Flags:
    """Examines every pose. Within a run of them, it passes over the pairs that lie farther apart than they move."""
    origins, spheres, firsts, meets, obstacles, spared, pairs = tables
    free, frame = np.ones(len(joints_rad), np.bool_), np.empty((3, 4))
    placed, moved_m = np.empty((_RUN, len(spheres), 4)), np.empty((len(firsts), len(spheres)))
    for pose in range(_RUN):
        for b in range(len(spheres)):
            for column in range(4):
                placed[pose, b, column] = spheres[b, column]
    for first in range(0, len(joints_rad), _RUN):
        count = min(_RUN, len(joints_rad) - first)
        for pose in range(count):
            _place(joints_rad[first + pose], origins, spheres, firsts, frame, placed[pose])
        middle = placed[count // 2]
        _measure_moves(placed[:count], middle, firsts, moved_m)
        for pair in range(len(pairs)):
            link, other = pairs[pair, 0], pairs[pair, 1]
            if _room(link, other, middle, moved_m, 1.0, firsts, meets, obstacles, spared) < 1:
                for pose in range(count):
                    if _room(link, other, placed[pose], moved_m, 0.0, firsts, meets, obstacles, spared) < 0:
                        free[first + pose] = False
    return free


@_compiled
def free_line(ends_rad: Array, levers_m: Array, tables: Tables) -> bool:
    """Proves every pose of the line free, not just samples of it.

    A sphere cannot close a gap faster than the joints' turns times its levers, so one pose clears a stretch about it.
    The middle of each stretch that is left is examined next, for the pairs that are not yet cleared there.
    """
    origins, spheres, firsts, meets, obstacles, spared, pairs = tables
    joints, longest_rad = len(origins), 0.0
    travel_m = np.full((joints + 1, len(spheres)), 1e-9)
    for joint in range(joints - 1, -1, -1):
        turn_rad = abs(ends_rad[1, joint] - ends_rad[0, joint])
        longest_rad = max(longest_rad, turn_rad)
        for b in range(len(spheres)):
            travel_m[joint, b] = travel_m[joint + 1, b] + turn_rad * levers_m[joint, b]
    joints_rad, frame, placed = np.empty(joints), np.empty((3, 4)), spheres.copy()
    open_pairs = list(range(len(pairs)))
    stretches, done = [(0.0, 1.0, 0, len(pairs))], 0
    while done < len(stretches):
        low, high, first, end = stretches[done]
        done += 1
        middle, half = (low + high) / 2, (high - low) / 2
        for joint in range(joints):
            joints_rad[joint] = (1 - middle) * ends_rad[0, joint] + middle * ends_rad[1, joint]
        _place(joints_rad, origins, spheres, firsts, frame, placed)
        least, still_open = half, len(open_pairs)
        for index in range(first, end):
            pair = open_pairs[index]
            room = _room(pairs[pair, 0], pairs[pair, 1], placed, travel_m, half, firsts, meets, obstacles, spared)
            if room < 0:
                return False
            if room < half:
                least = min(least, room)
                open_pairs.append(pair)
        if done == 1:  # Many lines of a search fail at an end.
            stretches.append((0.0, 0.0, still_open, len(open_pairs)))
            stretches.append((1.0, 1.0, still_open, len(open_pairs)))
        if least < half and half * longest_rad > _SHORTEST_RAD / 2:
            stretches.append((low, middle - least, still_open, len(open_pairs)))
            stretches.append((middle + least, high, still_open, len(open_pairs)))
    return True


@_inner
def _room(
    link: int,
    other: int,
    placed: Array,
    travel_m: Array,
    enough: float,
    firsts: Indices,
    meets: Flags,
    obstacles: Array,
    spared: Flags,
) -> float:
    """The share of a move, up to `enough`, for which a pair stays apart; negative if it overlaps.

    In the whole move, sphere `b` closes on link `a` by `travel_m[a, b]` at most. A link's first sphere is its hull.
    """
    hull, end = firsts[link], firsts[link + 1]
    if other < 0:
        if _obstacle_gap_m(obstacles, ~other, placed, hull) < enough * travel_m[0, hull]:
            for b in range(hull + 1, end):
                if not spared[~other, b]:
                    enough = min(enough, _obstacle_gap_m(obstacles, ~other, placed, b) / travel_m[0, b])
    elif _sphere_gap_m(placed, firsts[other], hull) < enough * travel_m[other, hull]:
        for a in range(firsts[other] + 1, firsts[other + 1]):
            if _sphere_gap_m(placed, a, hull) < enough * travel_m[other, hull]:
                for b in range(hull + 1, end):
                    if meets[a, b]:
                        enough = min(enough, _sphere_gap_m(placed, a, b) / travel_m[other, b])
    return enough


@_inner
def _measure_moves(placed: Array, middle: Array, firsts: Indices, moved_m: Array) -> None:
    """Fill `moved_m[a, b]` with how far link `a` and the link of sphere `b` stray from `middle`, together."""
    for link in range(len(firsts) - 1):
        most_m2 = 1e-18
        for pose in range(len(placed)):
            for b in range(firsts[link], firsts[link + 1]):
                x, y, z = placed[pose, b, 0] - middle[b, 0], placed[pose, b, 1] - middle[b, 1], placed[pose, b, 2]
                most_m2 = max(most_m2, x * x + y * y + (z - middle[b, 2]) ** 2)
        for b in range(firsts[link], firsts[link + 1]):
            moved_m[0, b] = sqrt(most_m2)
            for other in range(1, link):
                moved_m[other, b] = moved_m[0, b] + moved_m[0, firsts[other]]


@_inner
def _place(joints_rad: Array, origins: Array, spheres: Array, firsts: Indices, frame: Array, placed: Array) -> None:
    """Put every moving sphere's centre, in the base frame, into `placed`."""
    for row in range(3):
        for column in range(4):
            frame[row, column] = row == column
    for j in range(len(origins)):
        c, s = cos(joints_rad[j]), sin(joints_rad[j])
        for row in range(3):
            x, y, z = frame[row, 0], frame[row, 1], frame[row, 2]
            u = x * origins[j, 0, 0] + y * origins[j, 1, 0] + z * origins[j, 2, 0]
            v = x * origins[j, 0, 1] + y * origins[j, 1, 1] + z * origins[j, 2, 1]
            shift_m = frame[row, 3] + x * origins[j, 0, 3] + y * origins[j, 1, 3] + z * origins[j, 2, 3]
            z = x * origins[j, 0, 2] + y * origins[j, 1, 2] + z * origins[j, 2, 2]
            x, y = c * u + s * v, c * v - s * u
            frame[row, 0], frame[row, 1], frame[row, 2], frame[row, 3] = x, y, z, shift_m
            for b in range(firsts[j + 1], firsts[j + 2]):
                placed[b, row] = x * spheres[b, 0] + y * spheres[b, 1] + z * spheres[b, 2] + shift_m


@_inner
def _obstacle_gap_m(obstacles: Array, o: int, placed: Array, b: int) -> float:
    x, y, z = placed[b, 0], placed[b, 1], placed[b, 2]
    u = obstacles[o, 0] * x + obstacles[o, 1] * y + obstacles[o, 2] * z + obstacles[o, 3]
    v = obstacles[o, 4] * x + obstacles[o, 5] * y + obstacles[o, 6] * z + obstacles[o, 7]
    w = obstacles[o, 8] * x + obstacles[o, 9] * y + obstacles[o, 10] * z + obstacles[o, 11]
    if obstacles[o, 16]:
        u, v = sqrt(u * u + v * v), 0.0
    u = max(abs(u) - obstacles[o, 12], 0.0)
    v = max(abs(v) - obstacles[o, 13], 0.0)
    w = max(abs(w) - obstacles[o, 14], 0.0)
    return float(sqrt(u * u + v * v + w * w) - obstacles[o, 15] - placed[b, 3])


@_inner
def _sphere_gap_m(placed: Array, a: int, b: int) -> float:
    x, y, z = placed[a, 0] - placed[b, 0], placed[a, 1] - placed[b, 1], placed[a, 2] - placed[b, 2]
    return float(sqrt(x * x + y * y + z * z) - placed[a, 3] - placed[b, 3])
