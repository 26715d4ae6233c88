"""One training, as a folder. The archive service writes the order and a trainer the rest, with no call between."""

import shutil
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, Self

from filelock import FileLock, Timeout
from pydantic import BaseModel

from kitter.errors import Refused
from kitter.files.text import replacing
from kitter.home import Home
from kitter.upgrades.folders import ModelFolder
from kitter.vision.teaching.scoring import Share
from kitter.vision.training.album import Album, Photo, parts_in

State = Literal["waiting", "running", "done", "failed", "cancelled"]

_HELD_BACK_EVERY = 5
_LEAST_TAUGHT_PHOTOS = 3
_NO_WORD = "the training was cut off, by a restart or for lack of memory; start it again"


class Order(BaseModel):
    format: Literal[1] = 1
    ordered_s: float
    """Unix time."""
    effort: float
    heights_m: dict[str, float]
    taught_photos: int
    held_back_photos: int


class Report(BaseModel):
    format: Literal[1] = 1
    state: State = "waiting"
    percent: int = 0
    seconds: float = 0
    failure: str = ""
    figures: dict[str, Share] = {}


@dataclass(frozen=True)
class Job:
    folder: Path

    @classmethod
    def newest(cls, home: Home) -> Self | None:
        orders = sorted(jobs_folder(home).glob("*/order.json"))
        return cls(orders[-1].parent) if orders else None

    @classmethod
    def place(cls, home: Home, album: Album, keep: ModelFolder, effort: float, heights_m: Mapping[str, float]) -> Self:
        """With its own copy of all that it needs. It takes the place of the job before."""
        if not (marked := [photo for photo in album.photos() if photo.marks]):
            raise Refused("no photo has a mark yet; draw a box around each part first")
        if (last := cls.newest(home)) and last.report().state in ("waiting", "running"):
            raise Refused("a training is under way; wait for it, or cancel it")
        earlier, job = (
            list(jobs_folder(home).glob("*/")),
            cls(jobs_folder(home) / f"{last.number + 1 if last else 1:06}"),
        )
        for folder in earlier:
            shutil.rmtree(folder, ignore_errors=True)  # A cancelled job's process may still be writing.
        job.folder.mkdir(parents=True)
        taught, held_back = _split(marked)
        album.copy(taught, job.taught_photos)
        album.copy(held_back or taught, job.scored_photos)
        keep.copy_to(job.kept_model)
        counts = {"taught_photos": len(taught), "held_back_photos": len(held_back)}
        job._write("order.json", Order(ordered_s=time.time(), effort=effort, heights_m=dict(heights_m), **counts))
        return job

    @property
    def number(self) -> int:
        return int(self.folder.name)

    @property
    def taught_photos(self) -> Path:
        return self.folder / "taught"

    @property
    def scored_photos(self) -> Path:
        return self.folder / "scored"

    @property
    def kept_model(self) -> Path:
        return self.folder / "kept"

    @property
    def model(self) -> Path:
        return self.folder / "model"

    @property
    def lock(self) -> Path:
        """Held by whoever watches over its process."""
        return self.folder / "lock"

    def order(self) -> Order:
        return Order.model_validate_json((self.folder / "order.json").read_bytes())

    def report(self) -> Report:
        was_watched, path = is_held(self.lock), self.folder / "report.json"
        report = Report.model_validate_json(path.read_bytes()) if path.exists() else Report()
        if report.state in ("waiting", "running") and self.is_cancelled:
            report.state = "cancelled"
        elif report.state == "running" and not was_watched and not is_held(self.lock):
            report.state, report.failure = "failed", _NO_WORD
        return report

    def tell(self, report: Report) -> None:
        self._write("report.json", report)

    def cancel(self) -> None:
        (self.folder / "cancelled").touch()

    @property
    def is_cancelled(self) -> bool:
        return (self.folder / "cancelled").exists() or not (self.folder / "order.json").exists()

    def _write(self, name: str, contents: BaseModel) -> None:
        with replacing(self.folder / name) as file:
            file.write(contents.model_dump_json().encode())


def jobs_folder(home: Home) -> Path:
    return home.run / "training"


def is_held(lock: Path) -> bool:
    if not lock.exists():
        return False
    try:
        with FileLock(lock, timeout=0):
            return False
    except Timeout:
        return True


def _split(marked: Sequence[Photo]) -> tuple[list[Photo], list[Photo]]:
    """Every fifth photo is kept back for the figures, unless that leaves one of its parts with too few."""
    taught, held_back = list(marked), []
    for photo in marked[_HELD_BACK_EVERY - 1 :: _HELD_BACK_EVERY]:
        others = [each for each in taught if each != photo]
        if all(sum(part in parts_in([each]) for each in others) >= _LEAST_TAUGHT_PHOTOS for part in parts_in([photo])):
            taught = others
            held_back.append(photo)
    return taught, held_back
