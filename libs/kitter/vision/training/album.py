"""The photos that a cell is taught from, and their marks, as a folder that `kitter parts teach` reads."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal, NamedTuple

from pydantic import ValidationError

from kitter.errors import BadInput, NotFound, Refused
from kitter.files.text import read_text, replacing
from kitter.vision.images import Image, Size, read_image, scaled, size_of, to_jpeg
from kitter.vision.teaching import coco

MOST_PHOTOS, MOST_MARKS = 200, 500
_QUALITY = 95


class Mark(NamedTuple):
    part: str
    bounds_px: coco.Bounds


@dataclass(frozen=True)
class Photo:
    id: str
    size_px: Size
    marks: tuple[Mark, ...] = ()

    @property
    def file_name(self) -> str:
        return f"{self.id}.jpg"


class _Labels(coco.Coco):
    """COCO, with more keys. A photo with no marks is not among the `images`, or its parts would be background."""

    kitter_format: Literal[1]
    sizes_px: dict[str, Size]
    """Of every photo by its id, oldest first."""


@dataclass(frozen=True)
class Album:
    folder: Path

    def photos(self) -> list[Photo]:
        if not (path := self.folder / coco.LABELS_FILE).exists():
            return []
        try:
            labels = _Labels.model_validate_json(read_text(path, max_mb=100))
        except ValidationError as error:
            raise BadInput(f"{path}: not an album of format 1: {error.errors()[0]['msg']}") from error
        names = {category.id: category.name for category in labels.categories}
        marks: dict[str, list[Mark]] = {}
        for each in labels.annotations:
            marks.setdefault(each.image_id, []).append(Mark(names[each.category_id], each.bbox))
        photo_marks = {Path(image.file_name).stem: tuple(marks.get(image.id, ())) for image in labels.images}
        return [Photo(photo_id, size, photo_marks.get(photo_id, ())) for photo_id, size in labels.sizes_px.items()]

    def photo(self, photo_id: str) -> Photo:
        for photo in self.photos():
            if photo.id == photo_id:
                return photo
        raise NotFound(f"the album has no photo {photo_id[:80]!r}")

    def image(self, photo_id: str) -> Image:
        return read_image(self.folder / self.photo(photo_id).file_name)

    def add(self, image: Image) -> Photo:
        """The same picture is kept once."""
        image = scaled(image, min(1, coco.LONGEST_SIDE_PX / max(size_of(image))))
        jpeg, photos = to_jpeg(image, _QUALITY), self.photos()
        photo = Photo(hashlib.sha256(jpeg).hexdigest()[:16], size_of(image))
        if photo.id in {each.id for each in photos}:
            return self.photo(photo.id)
        if len(photos) >= MOST_PHOTOS:
            raise Refused(f"the album holds {MOST_PHOTOS} photos, the limit; remove some first")
        self.folder.mkdir(exist_ok=True)
        with replacing(self.folder / photo.file_name) as file:
            file.write(jpeg)
        self._write([*photos, photo])
        return photo

    def mark(self, photo_id: str, add: Sequence[Mark], remove: Sequence[Mark] = ()) -> Photo:
        photo = self.photo(photo_id)
        marks = (
            *(mark for mark in photo.marks if mark not in remove),
            *(_checked(mark, photo.size_px) for mark in add),
        )
        photo = replace(photo, marks=tuple(dict.fromkeys(marks)))
        if len(photo.marks) > MOST_MARKS:
            raise BadInput(f"a photo takes at most {MOST_MARKS} marks")
        photos = [photo if each.id == photo_id else each for each in self.photos()]
        if len(parts_in(photos)) > coco.MAX_LOOKS:
            raise BadInput(f"an album holds at most {coco.MAX_LOOKS} kinds of part")
        self._write(photos)
        return photo

    def remove(self, photo_id: str) -> None:
        photo = self.photo(photo_id)
        self._write([each for each in self.photos() if each != photo])
        (self.folder / photo.file_name).unlink(missing_ok=True)

    def copy(self, photos: Sequence[Photo], folder: Path) -> None:
        """As an album of its own, which no later change of this one touches."""
        folder.mkdir()
        for photo in photos:
            (folder / photo.file_name).hardlink_to(self.folder / photo.file_name)
        Album(folder)._write(photos)

    def _write(self, photos: Sequence[Photo]) -> None:
        marked = dict(enumerate((photo for photo in photos if photo.marks), start=1))
        numbers = {part: number for number, part in enumerate(sorted(parts_in(photos)), start=1)}
        marks = enumerate(((image, mark) for image, photo in marked.items() for mark in photo.marks), start=1)
        labels = {
            "kitter_format": 1,
            "sizes_px": {photo.id: photo.size_px for photo in photos},
            "images": [
                {"id": image, "file_name": photo.file_name, "width": photo.size_px[0], "height": photo.size_px[1]}
                for image, photo in marked.items()
            ],
            "categories": [{"id": number, "name": part} for part, number in numbers.items()],
            "annotations": [
                {"id": number, "image_id": image, "category_id": numbers[mark.part], "bbox": mark.bounds_px}
                for number, (image, mark) in marks
            ],
        }
        with replacing(self.folder / coco.LABELS_FILE) as file:
            file.write(json.dumps(labels, ensure_ascii=False).encode())


def parts_in(photos: Sequence[Photo]) -> set[str]:
    return {mark.part for photo in photos for mark in photo.marks}


def _checked(mark: Mark, size_px: Size) -> Mark:
    try:
        part = coco.Category(id="", name=mark.part).name
        bounds_px = coco.Annotation(image_id="", category_id="", bbox=mark.bounds_px).bbox
    except ValidationError as error:
        fault = error.errors()[0]
        raise BadInput(f"a mark's {'part' if fault['loc'] == ('name',) else 'box'}: {fault['msg']}") from error
    return Mark(part, coco.bounds_in(size_px, bounds_px, f"the mark of {part!r}"))
