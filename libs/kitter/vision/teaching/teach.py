"""Fit both networks to labelled pictures, side by side, and write a detector's folder."""

import hashlib
import math
from collections.abc import Callable, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from itertools import islice
from pathlib import Path

import numpy as np
import torch

from kitter.files.models import checksums, make_room, write_model
from kitter.vision.detection import finder as finder_network
from kitter.vision.detection import judge as judge_network
from kitter.vision.detection.boxes import Box
from kitter.vision.detection.card import FINDER_FILE, JUDGE_FILE, KIND, Card, Judging
from kitter.vision.detection.framing import close_up, log_zoom
from kitter.vision.images import Size, size_of
from kitter.vision.teaching.close_ups import CloseUps
from kitter.vision.teaching.collage import PHOTOS, Collage, Variety
from kitter.vision.teaching.finding import SIDE_PX, fit_finder, mistakes_of
from kitter.vision.teaching.heritage import Heritage, inherit
from kitter.vision.teaching.judging import JudgeLessons
from kitter.vision.teaching.labels import Picture
from kitter.vision.teaching.networks import Finder, Judge, to_onnx
from kitter.vision.teaching.problems import problems_of

THRESHOLD, SURE_SCORE = 0.25, 0.85
_STEPS, _STEPS_A_LOOK, _MOST_STEPS = 500, 15, 1000
"""Of the finder, and one more for each label."""
_JUDGE_STEPS_A_STEP = 1.4
_MINING_PERCENTS, _MOST_MINED = (20, 45, 70), 40
_SMALL_PART_PX, _LARGE_PART_PX, _PICTURE_PX = 11, 80, 256
"""As the finder sees them: at least the first, and if that allows, at most the other two."""
_SMALLEST_PART_PX, _LARGEST_PART_PX = 7, 110
"""Where parts differ much in size, the small ones give way so far, that the large ones fit the finder's view."""


def teach(
    pictures: Sequence[Picture],
    folder: Path,
    *,
    keep: Path | None = None,
    variety: Variety = PHOTOS,
    effort: float = 1.0,
    seed: int = 0,
    show_percent: Callable[[int], None] = lambda percent: None,
) -> Card:
    """Write a detector of everything that is labelled in `pictures`. Its time is in proportion to `effort`.

    It also finds the parts of the detector in `keep`, and those need no labels.
    """
    make_room(folder, Card, KIND)
    heritage = inherit(keep, pictures) if keep else Heritage(pictures)
    pictures = heritage.pictures
    for_finder, for_judge = (Collage(pictures, variety, 2 * seed + which) for which in range(2))
    for_finder.mistakes = for_judge.mistakes = heritage.other_parts
    looks = sorted(for_finder.instances, key=lambda look: (look.part, look.cup))
    boxes = [[instance.label.box for instance in for_finder.instances[look]] for look in looks]
    picture_px = size_of(pictures[0].image)
    scale, crop_px = _scale(boxes, picture_px), _crop_px(boxes)
    torch.manual_seed(seed)
    torch.set_num_threads(max(1, torch.get_num_threads() // 2))
    usual_log_zoom = float(np.mean([log_zoom(close_up(of_look[0], crop_px)) for of_look in boxes]))
    finder, judge = Finder(), Judge(len(looks), crop_px, usual_log_zoom)
    lessons = JudgeLessons(judge, CloseUps(for_judge, looks, crop_px))
    steps = effort * min(_STEPS + _STEPS_A_LOOK * len(looks) + sum(map(len, boxes)), _MOST_STEPS)
    finder_steps, judge_steps = (math.ceil(share * steps) for share in (1, _JUDGE_STEPS_A_STEP))
    fits = [
        (fit_finder(finder, for_finder, scale, finder_steps), finder_steps),
        (lessons.fit(judge_steps), judge_steps),
    ]

    # Networks this small keep two cores busier side by side than one after the other.
    with ThreadPoolExecutor(2) as pool:
        for percent in range(1, 101):
            dues = [islice(fit, percent * total // 100 - (percent - 1) * total // 100) for fit, total in fits]
            list(pool.map(list, dues))
            if percent in _MINING_PERCENTS:
                for_finder.mistakes = for_judge.mistakes = for_judge.mistakes + _mined(pool, finder, pictures, scale)
            show_percent(percent)
    sure_distance = lessons.remember()

    files = _exported(finder, judge, crop_px)
    card = Card(
        format=2,
        kind="detector",
        files=checksums(files),
        data_sha256=_sha256(pictures),
        looks=tuple(looks),
        scale=scale,
        threshold=THRESHOLD,
        judging=Judging(picture_px=picture_px, crop_px=crop_px, sure_score=SURE_SCORE, sure_distance=sure_distance),
        problems=tuple(problems_of(looks, for_judge.instances, lessons.confusion)),
    )
    card, files = heritage.passed_to(card, files)
    write_model(folder, card, files)
    return card


def _mined(pool: Executor, finder: Finder, pictures: Sequence[Picture], scale: float) -> list[tuple[int, Box]]:
    """The finder's mistakes are what the judge will meet."""
    indices = range(0, len(pictures), math.ceil(len(pictures) / _MOST_MINED))
    finder.eval()
    mistakes = list(pool.map(lambda index: mistakes_of(finder, pictures[index], scale), indices))
    finder.train()
    return [(index, box) for index, boxes in zip(indices, mistakes, strict=True) for box in boxes]


def _scale(boxes: Sequence[Sequence[Box]], picture_px: Size) -> float:
    """A frame's time goes with the square of this."""
    small_px = min(np.median([np.sqrt(box.length_px * box.width_px) for box in of_look]) for of_look in boxes)
    large_px = max(np.median([box.length_px for box in of_look]) for of_look in boxes)
    scale = max(_SMALL_PART_PX / small_px, min(_PICTURE_PX / max(picture_px), _LARGE_PART_PX / large_px))
    return round(float(min(scale, max(_LARGEST_PART_PX / large_px, _SMALLEST_PART_PX / small_px), 1.0)), 3)


def _crop_px(boxes: Sequence[Sequence[Box]]) -> Size:
    slender = np.median([np.median([box.length_px / box.width_px for box in of_look]) for of_look in boxes]) > 2.5
    large = np.median([np.median([box.length_px for box in of_look]) for of_look in boxes]) > 64
    return (48, 48) if not large else (96, 32) if slender else (64, 64)


def _exported(finder: Finder, judge: Judge, crop_px: Size) -> dict[str, bytes]:
    image = torch.zeros(1, SIDE_PX, SIDE_PX, 3, dtype=torch.uint8)
    crops = torch.zeros(2, crop_px[1], crop_px[0], 3, dtype=torch.uint8)
    return {
        FINDER_FILE: to_onnx(finder, {"image": (image, (1, 2))}, finder_network.OUTPUTS),
        JUDGE_FILE: to_onnx(judge, {"crops": (crops, (0,)), "log_zoom": (torch.zeros(2), (0,))}, judge_network.OUTPUTS),
    }


def _sha256(pictures: Sequence[Picture]) -> str:
    data = hashlib.sha256()
    for picture in pictures:
        data.update(picture.image.tobytes())
    return data.hexdigest()
