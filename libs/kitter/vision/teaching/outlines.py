"""Estimate how a part lies from the upright box that a person drew around it."""

import math
from collections.abc import Sequence
from itertools import product

import cv2
import numpy as np

from kitter.vision.detection.boxes import Box, Points
from kitter.vision.detection.framing import Pyramid
from kitter.vision.images import Image

_SIDE_PX, _MARGIN_PX = 32, 6
"""The box is stretched to a square of this side, so one set of trial outlines serves all."""
_PATCH_PX = _SIDE_PX + 2 * _MARGIN_PX


def _trial_outlines() -> list[Points]:
    """In the unit square, whose four sides each one touches: an ellipse, diagonal bands and parallelograms."""
    outlines = [Box(0.5, 0.5, 0, 1, 1).outline(rounded=True), Box(0.5, 0.5, 0, 1, 1).outline()]
    for x, y in product((0.05, 0.12, 0.2, 0.3, 0.45, 0.65), repeat=2):
        band = np.array([(0, 0), (x, 0), (1, 1 - y), (1, 1), (1 - x, 1), (0, y)])
        outlines += [band, band * (-1, 1) + (1, 0)]
    for top, right in product((0.15, 0.3, 0.5, 0.7, 0.85), repeat=2):
        outlines.append(np.array([(top, 0), (1, right), (1 - top, 1), (0, 1 - right)]))
    return outlines


def _filled(outline: Points) -> Points:
    corners = np.round(16 * (outline * _SIDE_PX + _MARGIN_PX - 0.5)).astype(np.int32)
    inside = cv2.fillPoly(np.zeros((_PATCH_PX, _PATCH_PX), np.uint8), [corners], 1, shift=4).ravel().astype(float)
    return np.asarray((inside - inside.mean()) / inside.std())


_OUTLINES = _trial_outlines()
_TEMPLATES = np.array([_filled(outline) for outline in _OUTLINES])
_AROUND = np.pad(np.zeros((_SIDE_PX, _SIDE_PX), bool), _MARGIN_PX, constant_values=True)


def outlines_in(image: Image, boxes: Sequence[Sequence[float]]) -> list[Points]:
    """For each box (left, top, width, height), the trial outline that best holds what differs from its surroundings."""
    picture, outlines = Pyramid(image), []
    for left, top, width, height in boxes:
        x_scale, y_scale = _SIDE_PX / width, _SIDE_PX / height
        to_patch = np.array([[x_scale, 0, _MARGIN_PX - x_scale * left], [0, y_scale, _MARGIN_PX - y_scale * top]])
        to_patch[:, 2] += (x_scale - 1) / 2, (y_scale - 1) / 2
        fit = _TEMPLATES @ _strangeness(picture.warp(to_patch, (_PATCH_PX, _PATCH_PX))).ravel()
        outlines.append(_OUTLINES[fit.argmax()] * (width, height) + (left - 0.5, top - 0.5))
    return outlines


def box_around(outline_px: Points) -> Box:
    (x_px, y_px), (first_px, second_px), degrees = cv2.minAreaRect(outline_px.astype(np.float32))
    angle_rad = math.radians(degrees + 90 * (second_px > first_px))
    return Box(x_px, y_px, angle_rad, max(first_px, second_px, 1), max(min(first_px, second_px), 1))


def _strangeness(patch: Image) -> Points:
    """From 0 to 1. It is measured against how the surroundings vary, so their grain and soft shadows count little."""
    colours = patch.astype(float)
    around = colours[_AROUND]
    usual = np.median(around, axis=0)
    distances = np.linalg.norm(around - usual, axis=1)
    spread = np.cov(around[distances <= np.percentile(distances, 85)].T) + 4 * np.eye(3)
    deviations = np.sqrt(np.einsum("...i,ij,...j", colours - usual, np.linalg.inv(spread), colours - usual))
    return np.asarray(np.minimum(deviations / max(np.percentile(deviations[~_AROUND], 90), 1), 1))
