"""Read a folder of photos with their labels in COCO's format."""

import statistics
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path, PureWindowsPath
from typing import NamedTuple

import cv2
import numpy as np
from pydantic import BaseModel, ConfigDict, ValidationError

from kitter.errors import BadInput
from kitter.files.text import read_text
from kitter.recipes.model import Name
from kitter.vision.detection.boxes import Box, Points, scaling
from kitter.vision.detection.card import Look
from kitter.vision.detection.framing import zoom_to_match
from kitter.vision.images import Image, Size, read_image, scaled, size_of
from kitter.vision.teaching.labels import Label, Picture
from kitter.vision.teaching.outlines import box_around, outlines_in

LABELS_FILE = "annotations.json"
MAX_LOOKS, MAX_MEGAPIXELS_IN_ALL = 100, 1000
LONGEST_SIDE_PX = 2048
_CUP_SUFFIX = " (cup)"
_OBLONG = 1.2

Bounds = tuple[float, float, float, float]
"""Left, top, width and height [px]."""


class _Entry(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False, coerce_numbers_to_str=True, str_strip_whitespace=True)


class Photo(_Entry):
    id: str
    file_name: str
    width: int | None = None
    height: int | None = None


class Category(_Entry):
    id: str
    name: Name


class Annotation(_Entry):
    image_id: str
    category_id: str
    bbox: Bounds
    segmentation: list[list[float]] | dict[str, object] | None = None
    iscrowd: bool = False


class Coco(_Entry):
    images: list[Photo]
    categories: list[Category]
    annotations: list[Annotation]


class _Outlined(NamedTuple):
    name: str
    outline_px: Points
    crowd: bool


def read_coco(folder: Path) -> Coco:
    path = folder / LABELS_FILE
    try:
        coco = Coco.model_validate_json(read_text(path, max_mb=100))
    except ValidationError as error:
        fault = error.errors()[0]
        place = "".join(f"[{key}]" if isinstance(key, int) else f".{key}" for key in fault["loc"][:3])
        raise BadInput(f"{path}: {place[1:] or 'not in the format of COCO'}: {fault['msg']}") from error
    photos, categories = {photo.id for photo in coco.images}, {category.id for category in coco.categories}
    if len(photos) < len(coco.images) or len(categories) < len(coco.categories):
        raise BadInput(f"{path}: two {'images' if len(photos) < len(coco.images) else 'categories'} have the same id")
    for index, annotation in enumerate(coco.annotations):
        if annotation.image_id not in photos:
            raise BadInput(f"{path}: annotations[{index}]: no image has the id {annotation.image_id}")
        if annotation.category_id not in categories:
            raise BadInput(f"{path}: annotations[{index}]: no category has the id {annotation.category_id}")
    used = {annotation.category_id for annotation in coco.annotations if not annotation.iscrowd}
    if not 0 < len(used) <= MAX_LOOKS:
        raise BadInput(f"{path}: labels {len(used)} kinds of part; give at least one and at most {MAX_LOOKS}")
    return coco


def read_pictures(folder: Path, heights_m: Mapping[str, float]) -> list[Picture]:
    """At the first photo's resolution. A category named `PART (cup)` is a cup of that part."""
    photos = list(_outlined_photos(folder, read_coco(folder)))
    outlines: dict[str, list[Points]] = defaultdict(list)
    for _, parts in photos:
        for part in parts:
            outlines[part.name].append(part.outline_px)
    looks = {name: _look(name, of_name, heights_m) for name, of_name in outlines.items()}
    usual_px = {name: statistics.median(box_around(each).length_px for each in outlines[name]) for name in looks}

    def label(part: _Outlined, size: Size) -> Label:
        box = box_around(part.outline_px)
        at_edge = (part.outline_px < 1).any() or (part.outline_px > np.subtract(size, 2)).any()
        cut_off = bool(at_edge) and box.length_px < 0.6 * usual_px[part.name]
        return Label(looks[part.name], box, part.outline_px, covered=part.crowd or cut_off)

    return [Picture(image, [label(part, size_of(image)) for part in parts]) for image, parts in photos]


def _outlined_photos(folder: Path, coco: Coco) -> Iterator[tuple[Image, list[_Outlined]]]:
    names = {category.id: category.name for category in coco.categories}
    annotations = defaultdict(list)
    for index, annotation in enumerate(coco.annotations):
        annotations[annotation.image_id].append((f"{folder / LABELS_FILE}: annotations[{index}]", annotation))
    common_px = None
    for photo in coco.images:
        image = read_photo(folder, photo)
        size = size_of(image)
        common_px = common_px or size_of(scaled(image, min(1, LONGEST_SIDE_PX / max(size))))
        if len(coco.images) > (most := int(MAX_MEGAPIXELS_IN_ALL * 1e6 / common_px[0] / common_px[1])):
            raise BadInput(f"{folder / LABELS_FILE}: lists {len(coco.images)} photos; give at most {most} of this size")
        guesses = outlines_in(image, [bounds_in(size, each.bbox, place) for place, each in annotations[photo.id]])
        zoom = zoom_to_match(size, common_px)
        parts = [
            _Outlined(names[each.category_id], cv2.transform(_drawn(each, guess)[None], scaling(zoom))[0], each.iscrowd)
            for (_, each), guess in zip(annotations[photo.id], guesses, strict=True)
        ]
        yield scaled(image, zoom), parts


def read_photo(folder: Path, photo: Photo) -> Image:
    """Labelling tools often keep a path of their own machine, so a photo is also looked for by its name alone."""
    given = PureWindowsPath(photo.file_name)
    paths = [folder / given.as_posix(), folder / given.name, folder / "images" / given.name]
    path = next((path for path in paths if path.is_file()), paths[0])
    image = read_image(path)
    width, height = size_of(image)
    if photo.width and photo.height and (photo.width, photo.height) != (width, height):
        raise BadInput(
            f"{path}: is {width} by {height} pixels when turned upright, but {LABELS_FILE} says {photo.width} by "
            f"{photo.height}; label the photo as it is now"
        )
    return image


def bounds_in(size: Size, bbox: Bounds, place: str) -> Bounds:
    """The part of `bbox` that lies in a photo. `place` is for the message."""
    left, top, width, height = bbox
    right, bottom = min(left + width, size[0]), min(top + height, size[1])
    left, top = max(left, 0), max(top, 0)
    if min(right - left, bottom - top) < 1:
        raise BadInput(
            f"{place}: the bbox {list(bbox)} covers no pixel of its photo; give x, y, width and height in pixels"
        )
    return left, top, right - left, bottom - top


def _drawn(annotation: Annotation, otherwise: Points) -> Points:
    polygons = annotation.segmentation if isinstance(annotation.segmentation, list) else []
    points = [point for polygon in polygons for point in zip(polygon[::2], polygon[1::2], strict=False)]
    # Some tools export the box itself as an outline.
    if len(points) < 3 or len({x for x, _ in points}) < 3:
        return otherwise
    return np.asarray(cv2.convexHull(np.array(points, np.float32) - 0.5)[:, 0], float)


def _look(name: str, outlines: Sequence[Points], heights_m: Mapping[str, float]) -> Look:
    boxes: list[Box] = [box_around(outline) for outline in outlines]
    areas = [cv2.contourArea(outline.astype(np.float32)) for outline in outlines]
    oblong = statistics.median(box.length_px / box.width_px for box in boxes) > _OBLONG
    square = (
        statistics.median(area / box.length_px / box.width_px for area, box in zip(areas, boxes, strict=True)) > 0.93
    )
    part, cup = name.removesuffix(_CUP_SUFFIX), name.endswith(_CUP_SUFFIX)
    return Look(part=part, cup=cup, height_m=None if cup else heights_m.get(part), symmetry=2 if oblong else 4 * square)
