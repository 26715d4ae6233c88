"""A cell's album and its newest training, in the terms of teaching.proto."""

from collections import Counter
from collections.abc import Mapping
from datetime import UTC, datetime
from pathlib import Path

from kitter.cell.file import Cell
from kitter.errors import BadInput, Refused
from kitter.home import Home
from kitter.settings import Settings
from kitter.upgrades.folders import model_folder
from kitter.upgrades.shelf import Shelf
from kitter.v1 import teaching_pb2 as pb
from kitter.vision.detection.card import Look, card_in
from kitter.vision.detection.detector import Detector
from kitter.vision.drawing import draw_parts
from kitter.vision.images import from_jpeg, read_image, scaled, size_of, to_jpeg
from kitter.vision.teaching.scoring import FIGURES
from kitter.vision.training.album import Album, Mark, Photo, parts_in
from kitter.vision.training.job import Job

LEAST_EFFORT, MOST_EFFORT = 0.01, 10
_SHOWN_PX = 580


class School:
    def __init__(self, settings: Settings) -> None:
        self._home = Home(settings.home)
        self._shelf = Shelf.of(settings, "detector")
        self.album = Album(self._home.teaching)

    def listing(self, cell: Cell) -> pb.ListPhotosResponse:
        photos = self.album.photos()
        marked = Counter(part for photo in photos for part in parts_in([photo]))
        known = {look.name for look in card_in(self._shelf.serving()).looks}
        binned = {
            Look(part=each.part, cup=bool(each.cup), symmetry=0).name for each in cell.places.values() if each.part
        }
        parts = [
            pb.TeachablePart(part=part, photos=marked[part], known=part in known, has_bin=part in binned)
            for part in sorted({*marked, *known, *binned})
        ]
        return pb.ListPhotosResponse(photos=map(_message, photos), parts=parts, cameras=cell.cameras)

    def jpeg(self, request: pb.GetPhotoRequest) -> bytes:
        image = self.album.image(request.id)
        return to_jpeg(scaled(image, min(1, request.longest_side_px / max(size_of(image))) or 1))

    def add_frame(self, jpeg: bytes) -> pb.Photo:
        return _message(self.album.add(from_jpeg(jpeg)))

    def add_file(self, path: Path, name: str) -> pb.Photo:
        """`name` is the one that the person knows it by."""
        try:
            image = read_image(path)
        except BadInput as error:
            raise BadInput(str(error).replace(str(path), name or "the photo")) from error
        return _message(self.album.add(image))

    def mark(self, request: pb.MarkPhotoRequest) -> pb.Photo:
        add, remove = (
            [Mark(each.part, (each.left_px, each.top_px, each.width_px, each.height_px)) for each in marks]
            for marks in (request.add, request.remove)
        )
        return _message(self.album.mark(request.id, add, remove))

    def place_job(self, effort: float, heights_m: Mapping[str, float]) -> Job:
        if not LEAST_EFFORT <= effort <= MOST_EFFORT:
            raise BadInput(f"the effort must be from {LEAST_EFFORT:g} to {MOST_EFFORT:g}")
        return Job.place(self._home, self.album, model_folder(self._shelf.serving()), effort, heights_m)

    def job(self, number: int) -> Job:
        if (job := Job.newest(self._home)) is None or job.number != number:
            raise Refused(f"training {number} is not this cell's newest")
        return job

    def trained_model(self, number: int) -> Path:
        if (job := self.job(number)).report().state != "done":
            raise Refused(f"training {number} has made no detector")
        return job.model

    def training(self) -> pb.Training:
        if (job := Job.newest(self._home)) is None:
            return pb.Training()
        order, report = job.order(), job.report()
        training = pb.Training(
            number=job.number,
            state=f"TRAINING_STATE_{report.state.upper()}",  # type: ignore[arg-type]
            percent=report.percent,
            seconds=report.seconds,
            failure=report.failure,
            taught_photos=order.taught_photos,
            held_back_photos=order.held_back_photos,
            figures=[
                pb.TrainingFigure(claim=FIGURES[name], right=r, of=n) for name, (r, n) in report.figures.items() if n
            ],
        )
        training.started.FromDatetime(datetime.fromtimestamp(order.ordered_s, UTC))
        if report.state == "done":
            card, training.model_id = card_in(job.model), model_folder(job.model).id
            names, taught = [look.name for look in card.looks], len(card.layers[0].looks)
            training.taught_parts[:], training.kept_parts[:] = names[:taught], names[taught:]
            training.problems[:] = card.problems
            training.serving = training.model_id == model_folder(self._shelf.serving()).id
        return training

    def try_out(self, request: pb.GetTrainingPictureRequest, frame: bytes | None) -> pb.GetTrainingPictureResponse:
        detector, scored = Detector(self.trained_model(request.number)), Album(self.job(request.number).scored_photos)
        if frame:
            image = from_jpeg(frame)
        else:
            image = self.album.image(request.photo_id) if request.photo_id else scored.image(scored.photos()[-1].id)
        parts = [found for found in detector.detect(image).parts if found.look in detector.card.layers[0].looks]
        sure, unsure = (Counter(each.look.name for each in parts if each.sure == is_sure) for is_sure in (True, False))
        return pb.GetTrainingPictureResponse(
            jpeg=to_jpeg(draw_parts(image, parts, _SHOWN_PX)), sure=sure, unsure=unsure
        )


def _message(photo: Photo) -> pb.Photo:
    marks = [
        pb.Mark(part=part, left_px=left, top_px=top, width_px=width, height_px=height)
        for part, (left, top, width, height) in photo.marks
    ]
    return pb.Photo(id=photo.id, width_px=photo.size_px[0], height_px=photo.size_px[1], marks=marks)
