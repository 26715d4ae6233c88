"""The album and the training's job, through the archive service. The console's test trains to the end."""

import asyncio
import hashlib
import io
import json
import os
import sys
import tarfile

import cv2
import numpy as np
import psutil
import pytest

from kitter.client import Client
from kitter.errors import BadInput, NotFound, Refused, Unavailable
from kitter.home import Home
from kitter.launch.running import find_running
from kitter.v1 import teaching_pb2 as pb
from kitter.v1.archive_pb2 import ExportBackupRequest, GetFrameRequest
from kitter.vision.teaching.coco import read_pictures
from kitter.vision.training import album, trainer
from kitter.vision.training.job import Job
from support.commands import eventually
from support.history import store_frame
from support.photos import marked_album, table
from support.services import running


async def with_archive(home, work):
    def connected():
        with Client.local() as cell:
            work(cell.archive)

    async with running(home, "graph", "archive"):
        await asyncio.to_thread(connected)


def upload(archive, name, contents):
    starts = range(0, len(contents), 2**20)
    return archive.AddPhoto(pb.AddPhotoRequest(name=name, piece=contents[at : at + 2**20]) for at in starts).photo


async def test_photos_marks_and_frames_are_kept_and_bad_ones_refused(own_home):
    def work(archive):
        random = np.random.default_rng(0)
        large = cv2.imencode(".bmp", cv2.resize(table(random), (2400, 1800)))[1].tobytes()
        photo, unmarked = upload(archive, "a.bmp", large), upload(archive, "b.png", png(table(random)))
        assert (photo.width_px, photo.height_px) == (2048, 1536)
        assert upload(archive, "again.bmp", large).id == photo.id
        for contents, cause in ((b"text", "c.jpg: not a picture"), (bytes(31_000_000), "c.jpg: larger than the limit")):
            with pytest.raises(BadInput, match=cause):
                upload(archive, "c.jpg", contents)

        def mark(part, left_px=10, **options):
            box = pb.Mark(part=part, left_px=left_px, top_px=20, width_px=60, height_px=30)
            return archive.MarkPhoto(pb.MarkPhotoRequest(id=photo.id, add=[box], **options)).photo.marks

        (slip,) = mark("clap")
        (clip,) = mark(" clip ", left_px=-10, remove=[slip])
        assert clip == pb.Mark(part="clip", left_px=0, top_px=20, width_px=50, height_px=30)
        for part, left_px in ((" ", 0), ("two\nlines", 0), ("clip", 3000), ("clip", float("nan"))):
            with pytest.raises(BadInput, match="mark"):
                mark(part, left_px)
        parts = {each.part: each for each in archive.ListPhotos(pb.ListPhotosRequest()).parts}
        assert parts["clip"] == pb.TeachablePart(part="clip", photos=1)
        assert parts["nut (cup)"] == pb.TeachablePart(part="nut (cup)", known=True, has_bin=True)
        (picture,) = read_pictures(Home(own_home).teaching, {})
        assert [label.look.part for label in picture.labels] == ["clip"]

        archive.RemovePhoto(pb.RemovePhotoRequest(id=unmarked.id))
        for gone in (unmarked.id, "../secret"):
            with pytest.raises(NotFound):
                archive.GetPhoto(pb.GetPhotoRequest(id=gone))
        backup = io.BytesIO(b"".join(each.piece for each in archive.ExportBackup(ExportBackupRequest())))
        with tarfile.open(fileobj=backup) as files:
            kept = {name.removeprefix("home/teaching/") for name in files.getnames() if "teaching/" in name}
        assert kept == {"annotations.json", f"{photo.id}.jpg"}

        assert archive.GetFrame(GetFrameRequest(sha256=store_frame(Home(own_home), b"frame"))).jpeg == b"frame"
        with pytest.raises(NotFound, match="is not kept"):
            archive.GetFrame(GetFrameRequest(sha256=hashlib.sha256(b"trimmed").hexdigest()))
        with pytest.raises(BadInput, match="not a frame's"):
            archive.GetFrame(GetFrameRequest(sha256="../secret"))

    await with_archive(own_home, work)


def png(image):
    return cv2.imencode(".png", image)[1].tobytes()


async def test_a_job_gives_way_to_the_cell_can_be_cancelled_and_is_missed_when_it_dies(own_home):
    def work(archive):
        service = psutil.Process(find_running(Home(own_home)).pids["archive"])

        def start():
            training = archive.StartTraining(pb.StartTrainingRequest(effort=10)).training
            (process,) = eventually(lambda: [each for each in service.children() if each.nice() == 19])
            return training, process

        def newest():
            return archive.GetTraining(pb.GetTrainingRequest()).training

        with pytest.raises(Refused, match="no photo has a mark"):
            start()
        marked_album(Home(own_home), 5)
        with pytest.raises(BadInput, match="effort"):
            archive.StartTraining(pb.StartTrainingRequest(effort=float("nan")))
        first, process = start()
        assert (first.taught_photos, first.held_back_photos) == (4, 1)
        eventually(lambda: len(process.cpu_affinity()) == max(1, len(os.sched_getaffinity(0)) - 1))
        with pytest.raises(Refused, match="under way"):
            start()
        with pytest.raises(Refused, match="has made no detector"):
            archive.OfferTraining(pb.OfferTrainingRequest(number=first.number))
        archive.CancelTraining(pb.CancelTrainingRequest(number=first.number))
        assert newest().state == pb.TRAINING_STATE_CANCELLED
        eventually(lambda: not process.is_running())

        _, process = start()
        with pytest.raises(Refused, match="not this cell's newest"):
            archive.CancelTraining(pb.CancelTrainingRequest(number=first.number))
        process.kill()
        assert "cut off" in eventually(lambda: newest().failure)
        assert not any("torch" in each.path for each in service.memory_maps())

    await with_archive(own_home, work)


def test_without_the_extra_the_message_says_how_to_get_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    with pytest.raises(Unavailable, match=r"torch is missing.*\[train\]"):
        trainer.require_train_extra()


def test_a_full_album_and_one_of_a_later_format_are_refused_untouched(own_home, monkeypatch):
    (home := Home(own_home)).create()
    photos, another = marked_album(home, 2), table(np.random.default_rng(7))
    monkeypatch.setattr(album, "MOST_PHOTOS", 2)
    with pytest.raises(Refused, match="the limit"):
        photos.add(another)
    labels = home.teaching / "annotations.json"
    labels.write_text(later := json.dumps(json.loads(labels.read_text()) | {"kitter_format": 2}))
    with pytest.raises(BadInput, match="not an album of format 1"):
        photos.add(another)
    assert (labels.read_text(), Job.newest(home)) == (later, None)
