"""Random poses for the parts in a bin."""

from math import pi

import numpy as np

from kitter.cell.places import Place
from kitter.robot.spots import Spot
from kitter.simulation.items import Array

GAP_M = 0.018
"""Between two parts: room for a finger and its clearance."""
_EDGE_M = 0.009
_CANDIDATES = 256


def room_for(place: Place, size_m: tuple[float, ...], most: int, boxy: bool) -> int:
    """How many parts, up to `most`, can be relied on to fit."""
    return min(len(scatter(place, size_m, most, boxy, np.random.default_rng(seed), attempts=40)) for seed in range(3))


def scatter(
    place: Place, size_m: tuple[float, ...], count: int, boxy: bool, random: np.random.Generator, attempts: int = 600
) -> list[Spot]:
    """Anywhere within the place and at any yaw, `GAP_M` apart. Fewer than `count` if they will not fit."""
    halves_m = np.array(size_m[:2]) / 2
    best: list[Spot] = []
    for _ in range(attempts):
        yaws_rad = random.uniform(-pi, pi, _CANDIDATES)
        play_m = np.array(place.size_m) / 2 - _EDGE_M - _extents_m(halves_m, yaws_rad, boxy)
        centres_m = place.centre_m[:2] + random.uniform(-1, 1, play_m.shape) * play_m
        fits = (play_m >= 0).all(axis=1)
        laid: list[Spot] = []
        while fits.any() and len(laid) < count:
            first = int(fits.argmax())
            laid.append(Spot(centres_m[first, 0], centres_m[first, 1], yaws_rad[first]))
            fits &= _gaps_m(centres_m - centres_m[first], yaws_rad, yaws_rad[first], halves_m, boxy) > GAP_M
        if len(best := max(best, laid, key=len)) == count:
            break
    return best


def _extents_m(halves_m: Array, yaws_rad: Array, boxy: bool) -> Array:
    """Half the length and the width of the upright box about each part."""
    c, s = np.abs(np.cos(yaws_rad * boxy)), np.abs(np.sin(yaws_rad * boxy))
    return np.column_stack([c * halves_m[0] + s * halves_m[1], s * halves_m[0] + c * halves_m[1]])


def _gaps_m(apart_m: Array, yaws_rad: Array, laid_yaw_rad: float, halves_m: Array, boxy: bool) -> Array:
    """From a laid part to each candidate, at least: for boxes, the widest gap along any of their four sides."""
    if not boxy:
        return np.asarray(np.linalg.norm(apart_m, axis=1) - 2 * halves_m.max())
    reach_m = halves_m + _extents_m(halves_m, yaws_rad - laid_yaw_rad, boxy)
    apart = apart_m @ (1, 1j)
    seen = (apart * np.exp(-1j * yaw_rad) for yaw_rad in (laid_yaw_rad, yaws_rad))
    return np.asarray(np.hstack([np.abs(np.c_[each.real, each.imag]) - reach_m for each in seen]).max(axis=1))
