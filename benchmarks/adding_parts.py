"""Teach the valve's parts to a running demo, as the console does: what it learns, forgets, and takes from the cell."""

import json
import os
import subprocess
import tempfile
import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from pathlib import Path

import numpy as np
import typer

from benchmarks.cell import KITTER
from kitter.client import Client
from kitter.example import EXAMPLE_FOLDER, all_parts, gearbox
from kitter.home import Home
from kitter.recipes.file import read_recipe
from kitter.settings import Settings
from kitter.simulation.lessons import marks_in
from kitter.simulation.samples import Sample, labelled_frames
from kitter.v1 import teaching_pb2 as pb
from kitter.v1.perception_pb2 import GetSceneRequest
from kitter.vision.detection.detector import Detector
from kitter.vision.images import to_jpeg
from kitter.vision.training.job import Job

VALVE = read_recipe(EXAMPLE_FOLDER / "valve.yaml")


def main(photos: int = 12, frames: int = 20, effort: float = 1.0, seed: int = 0) -> None:
    taught, unseen = (
        list(labelled_frames(2 * seed + n, count, [gearbox(), VALVE])) for n, count in enumerate((photos, frames))
    )
    with ExitStack() as stack:
        home = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        environment = os.environ | {"KITTER_HOME": str(home)}
        demo = stack.enter_context(
            subprocess.Popen(
                [KITTER, "demo", "--json"], env=environment, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
            )
        )
        stack.callback(demo.terminate)
        next(line for line in demo.stderr if "is ready" in line)
        with Client.local(home) as cell:
            figures = _teach(cell, taught, effort)
        model = Job.newest(Home(home)).model
        gate = subprocess.run([KITTER, "model", "gate", model, "--json"], env=environment, stdout=subprocess.PIPE)
        demo.terminate()
        figures |= {"gate": json.loads(gate.stdout)["reason"], "demo": json.loads(demo.communicate()[0])}
        for name, folder in (("before", Settings().detector_model), ("after", model)):
            figures[name] = _score(Detector(folder), unseen)
    print(json.dumps(figures, indent=2))


def _teach(cell: Client, samples: Sequence[Sample], effort: float) -> dict[str, object]:
    def training() -> pb.Training:
        return cell.archive.GetTraining(pb.GetTrainingRequest()).training

    for sample in samples:
        photo = cell.archive.AddPhoto(iter([pb.AddPhotoRequest(piece=to_jpeg(sample.image, 100))])).photo
        cell.archive.MarkPhoto(pb.MarkPhotoRequest(id=photo.id, add=marks_in(sample, VALVE.parts)))
    until_s = time.monotonic() + 15
    alone = _pace(cell, lambda: time.monotonic() < until_s)
    cell.archive.StartTraining(pb.StartTrainingRequest(effort=effort))
    beside = _pace(cell, lambda: training().state <= pb.TRAINING_STATE_RUNNING)
    return {
        "training_s": round(training().seconds),
        "problems": training().problems[:],
        "alone": alone,
        "beside": beside,
    }


def _pace(cell: Client, goes_on: Callable[[], bool]) -> dict[str, float]:
    """How old the newest frame that perception has looked at is. The cell's clock is the monotonic one."""
    ages_s = []
    while goes_on():
        for _ in range(10):
            places = cell.perception.GetScene(GetSceneRequest()).scene.places.values()
            ages_s.append(time.monotonic() - max(place.frame_time_s for place in places))
            time.sleep(0.093)
    return {f"frame_age_ms_p{share}": round(1000 * np.percentile(ages_s, share)) for share in (50, 95, 100)}


def _score(detector: Detector, samples: Sequence[Sample]) -> dict[str, str]:
    started_s = time.perf_counter()
    sure = [[found for found in detector.detect(sample.image).parts if found.sure] for sample in samples]
    figures = {"frame": f"{1000 * (time.perf_counter() - started_s) / len(samples):.0f} ms"}
    for group, parts in (("old", all_parts()), ("new", VALVE.parts)):
        hits = [
            any(found.look.name == mark.part and _holds(mark, *found.box.centre_px) for found in of_frame)
            for sample, of_frame in zip(samples, sure, strict=True)
            for mark in marks_in(sample, parts)
        ]
        figures[f"{group} parts that are sure"] = f"{sum(hits)} of {len(hits)}"
    misnamed = sum(
        found.look.name != mark.part and _holds(mark, *found.box.centre_px, share=0.3)
        for sample, of_frame in zip(samples, sure, strict=True)
        for mark in marks_in(sample, {*all_parts(), *VALVE.parts})
        for found in of_frame
    )
    return figures | {"parts that are sure to be another": str(misnamed)}


def _holds(mark: pb.Mark, x_px: float, y_px: float, share: float = 1.0) -> bool:
    across, down = (x_px - mark.left_px) / mark.width_px, (y_px - mark.top_px) / mark.height_px
    return max(abs(across - 0.5), abs(down - 0.5)) <= share / 2


if __name__ == "__main__":
    typer.run(main)
