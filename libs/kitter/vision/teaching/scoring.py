"""Score a detector on labelled photos. A detection is right if its centre lies in a true box of its part."""

from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from kitter.vision.detection.detector import Detector
from kitter.vision.detection.found import Found
from kitter.vision.teaching.coco import Annotation, read_coco, read_photo


class Share(NamedTuple):
    right: int
    of: int


def score_folder(detector: Detector, folder: Path) -> dict[str, Share]:
    coco = read_coco(folder)
    names = {category.id: category.name for category in coco.categories}
    right: Counter[str] = Counter()
    total: Counter[str] = Counter()
    for photo in coco.images:
        parts = detector.detect(read_photo(folder, photo)).parts
        labels = [annotation for annotation in coco.annotations if annotation.image_id == photo.id]
        for name in sorted(set(names.values())):
            of_name = [found for found in parts if found.look.name == name]
            for figure, passed in _checks(of_name, [label for label in labels if names[label.category_id] == name]):
                right[figure] += passed
                total[figure] += 1
    return {figure: Share(right[figure], total[figure]) for figure in FIGURES}


FIGURES = {
    "best_is_right": "The best detection of a part that is present is right",
    "sure_is_right": "A sure detection is right",
    "present_is_sure": "A part that is present has a sure detection that is right",
    "absent_is_not_sure": "A part that is absent has no sure detection",
    "absent_is_not_reported": "A part that is absent has no detection at all",
    "label_is_found": "A labelled box holds a detection",
    "label_is_sure": "A labelled box holds a sure detection",
    "count_is_exact": "A part that is present is counted exactly",
}


def _checks(parts: Sequence[Found], labels: Sequence[Annotation]) -> Iterable[tuple[str, bool]]:
    """For one kind of part in one photo."""
    sure = [found for found in parts if found.sure]
    for found in sure:
        yield "sure_is_right", _any_hit([found], labels)
    if not labels:
        yield "absent_is_not_sure", not sure
        yield "absent_is_not_reported", not parts
        return
    yield "best_is_right", _any_hit(sorted(parts, key=lambda found: found.score)[-1:], labels)
    yield "present_is_sure", _any_hit(sure, labels)
    yield "count_is_exact", len(parts) == len(labels)
    for label in labels:
        yield "label_is_found", _any_hit(parts, [label])
        yield "label_is_sure", _any_hit(sure, [label])


def _any_hit(parts: Sequence[Found], labels: Sequence[Annotation]) -> bool:
    return any(
        0 <= found.box.x_px + 0.5 - left <= width and 0 <= found.box.y_px + 0.5 - top <= height
        for found in parts
        for left, top, width, height in (label.bbox for label in labels)
    )
