"""Measure a detector on rendered frames: its accuracy, and the CPU time that one frame takes."""

import json
import statistics
import time
from pathlib import Path

import typer

from kitter.example.train_parts import measure
from kitter.simulation.layout import CAMERA
from kitter.simulation.samples import labelled_frames
from kitter.vision.detector import Detector
from kitter.vision.stream import Frame
from kitter.vision.view import View


def main(model: Path, seed: int = 9001, frames: int = 150) -> None:
    detector = Detector(model)
    accuracy = measure(detector, labelled_frames(seed, frames))
    frame_ms = []
    for sample in labelled_frames(seed, 25):
        view = View(sample.cell, CAMERA, detector)
        started_s = time.process_time()
        view.look(Frame(sample.image, 0, 0), arm=[])
        frame_ms.append(1000 * (time.process_time() - started_s))
    figures = {
        "passed": {name: f"{sum(passed)} of {len(passed)}" for name, passed in sorted(accuracy.checks.items())},
        "errors": {name: figure for name, figure in accuracy.summary().items() if name not in accuracy.checks},
        "frame_ms": round(statistics.median(frame_ms), 1),
    }
    print(json.dumps(figures, indent=2))


if __name__ == "__main__":
    typer.run(main)
