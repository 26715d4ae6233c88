"""Measure perception on rendered frames, on real photos of parts, and on real photos of hands."""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TypeVar

import numpy as np
import typer

from kitter.cell.camera import Camera, Transform
from kitter.cell.places import Place
from kitter.example import gearbox
from kitter.files.tables import read_table
from kitter.simulation.exams import measure
from kitter.simulation.layout import CAMERA, simulated_cell
from kitter.simulation.samples import labelled_frames
from kitter.v1.observations_pb2 import Unseen
from kitter.vision.bench.change import coarse
from kitter.vision.detection.detector import Detector
from kitter.vision.images import Image, read_image, size_of
from kitter.vision.stream import Frame
from kitter.vision.teaching.scoring import score_folder
from kitter.vision.view import View

Item = TypeVar("Item")
app = typer.Typer()


@app.command()
def renders(model: Path, seed: int = 9001, frames: int = 150) -> None:
    """Single frames, and the time of a frame in which everything is new and in which nothing is."""
    detector, samples = Detector(model), list(labelled_frames(seed, frames))
    accuracy, view = measure(detector, samples), _view_of(samples[0].cell, samples[0].empty)

    def look(image: Image) -> None:
        view.look(Frame(image, 0, 0), [], detector)

    _print(
        passed={name: f"{sum(passed)} of {len(passed)}" for name, passed in sorted(accuracy.checks.items())},
        errors={name: figure for name, figure in accuracy.summary().items() if name not in accuracy.checks},
        new_frame_ms=_median_ms(look, [sample.image for sample in samples[:25]]),
        same_frame_ms=_median_ms(look, [samples[0].image] * 25),
    )


@app.command()
def photos(data: Path, effort: float = 1.0, out: Path | None = None) -> None:
    """Teach from DATA/teach with the command, and score DATA/test."""
    kitter = Path(sys.executable).with_name("kitter")
    with tempfile.TemporaryDirectory() as scratch:
        model, files = out or Path(scratch), sorted((data / "test").glob("*.jpg"))
        teach_s = _run_s(kitter, "parts", "teach", data / "teach", "--out", model, "--effort", effort)
        teach_cpu_s = os.times().children_user + os.times().children_system
        detect_s = [_run_s(kitter, "parts", "detect", model, *given) for given in (files[:1], files)]
        images, detectors = [read_image(file) for file in files], [Detector(model, threads) for threads in (1, 2)]
        _print(
            teach_s=round(teach_s, 1),
            teach_cpu_s=round(teach_cpu_s, 1),
            frame_px=size_of(images[0]),
            frame_ms_on_one_and_two_threads=[_median_ms(detector.detect, images) for detector in detectors],
            command_s_for_one_file=round(detect_s[0], 2),
            command_ms_for_each_further=round(1000 * (detect_s[1] - detect_s[0]) / (len(files) - 1), 1),
            problems=detectors[0].card.problems,
            **{figure: f"{right} of {of}" for figure, (right, of) in score_folder(detectors[1], data / "test").items()},
        )


@app.command()
def hands(data: Path, model: Path, bench_width_m: float = 0.7) -> None:
    """One slot fills the middle of the frames of DATA/labels.csv. The one without a hand is the reference.

    Another lies in the top left corner, where no hand comes, and counts false alarms.
    """
    rows, detector = read_table(data / "labels.csv", ["file", "hand"]), Detector(model)
    images, (bench,) = (
        [read_image(data / r["file"]) for r in rows if r["hand"] == hand] for hand in ("present", "absent")
    )
    (width, height), side_m = size_of(bench), bench_width_m
    camera = Camera(
        source="",
        size_px=(width, height),
        focal_px=(width / bench_width_m,) * 2,
        centre_px=(width / 2, height / 2),
        base_tform_camera=Transform(translation_m=(0, 0, 1), quaternion_xyzw=(1, 0, 0, 0)),
    )
    slots = {
        "middle": Place(kind="slot", centre_m=(0, 0, 0), size_m=(0.6 * side_m, 0.45 * side_m), camera=CAMERA),
        "corner": Place(
            kind="slot", centre_m=(-0.4 * side_m, 0.2 * side_m, 0), size_m=(0.12 * side_m, 0.25 * side_m), camera=CAMERA
        ),
    }
    cell = simulated_cell([gearbox()], "localhost", 1).model_copy(update={"cameras": {CAMERA: camera}, "places": slots})
    causes = {name: Counter() for name in slots}
    for image in images:
        view = _view_of(cell, bench)
        view.look(Frame(image, 0, 0), [], detector)  # The second time nothing moves, so only a reach is a hand.
        for name, scene in view.look(Frame(image, 0, 0), [], detector).places.items():
            causes[name]["clear" if scene.visible else Unseen.Name(scene.unseen)] += 1
    _print(**causes)


def _view_of(cell, bench: Image) -> View:
    view = View(cell, CAMERA)
    view.trust.learn(bench, np.zeros(coarse(bench).shape[:2], bool))
    return view


def _median_ms(work: Callable[[Item], object], items: Iterable[Item]) -> float:
    times_ms = []
    for item in items:
        started_s = time.perf_counter()
        work(item)
        times_ms.append(1000 * (time.perf_counter() - started_s))
    return round(statistics.median(times_ms), 1)


def _run_s(*command: object) -> float:
    started_s = time.perf_counter()
    subprocess.run([str(word) for word in command], check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - started_s


def _print(**figures: object) -> None:
    print(json.dumps(figures, indent=2))


if __name__ == "__main__":
    app()
