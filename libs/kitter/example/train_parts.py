"""Rebuild the example's detector from the simulator's renders: `python -m kitter.example.train_parts`."""

from pathlib import Path

import typer
from rich.console import Console
from rich.progress import Progress

from kitter.example import EXAMPLE_FOLDER, training_variants
from kitter.files.models import write_model
from kitter.simulation.exams import measure
from kitter.simulation.lessons import teach_from_renders
from kitter.simulation.samples import labelled_frames
from kitter.vision.detection.detector import Detector

TRAINING_SEED, VALIDATION_SEED = 1, 2


def rebuild(out: Path = EXAMPLE_FOLDER / "models" / "parts", frames: int = 125, effort: float = 2.5) -> None:
    """Train on rendered frames, and put the figures for other frames on the card."""
    with Progress(console=Console(stderr=True)) as bar:
        task = bar.add_task("Teaching", total=100)
        card = teach_from_renders(
            training_variants(),
            out,
            frames=frames,
            effort=effort,
            seed=TRAINING_SEED,
            show_percent=lambda percent: bar.update(task, completed=percent),
        )
    metrics = measure(Detector(out), labelled_frames(VALIDATION_SEED, frames // 6)).summary()
    write_model(out, card.model_copy(update={"metrics": metrics}), {})


if __name__ == "__main__":
    typer.run(rebuild)
