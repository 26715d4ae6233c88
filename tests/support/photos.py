"""Drawn photos of a part that the example's detector does not know, and albums of them."""

import math

import cv2
import numpy as np

from kitter.vision.training.album import Album, Mark

NEW_PART = "clip"


def with_clips(image, random, count=4):
    """A copy with magenta clips drawn on it, and their boxes."""
    image, boxes = image.copy(), []
    height, width = image.shape[:2]
    for index in range(count):
        centre = np.array([width * (index + 0.5) / count, height * random.uniform(0.1, 0.9)]).astype(int)
        angle_rad = random.uniform(0, math.pi)
        half = np.round(18 * np.array([math.cos(angle_rad), math.sin(angle_rad)])).astype(int)
        cv2.line(image, centre - half, centre + half, (200, 40, 220), 16, cv2.LINE_AA)
        cv2.circle(image, centre, 4, (30, 30, 30), cv2.FILLED, cv2.LINE_AA)
        reach = np.abs(half) + 8
        boxes.append(tuple(map(float, (*(centre - reach), *(2 * reach + 1)))))
    return image, boxes


def table(random):
    return cv2.resize(random.integers(60, 90, (6, 8, 3), np.uint8), (480, 360))


def marked_album(home, photos):
    album, random = Album(home.teaching), np.random.default_rng(0)
    for _ in range(photos):
        image, boxes = with_clips(table(random), random)
        album.mark(album.add(image).id, [Mark(NEW_PART, box) for box in boxes])
    return album
