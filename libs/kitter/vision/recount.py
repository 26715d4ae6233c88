"""Run a detector's folder on stored frames, with no camera and no arm."""

from pathlib import Path

from kitter.cell.file import Cell
from kitter.vision.agreement import sure_counts
from kitter.vision.bench.memory import Memory
from kitter.vision.detection.detector import Detector
from kitter.vision.images import from_jpeg
from kitter.vision.placing import Placing


class Recount:
    def __init__(self, model_folder: Path, cell: Cell, views_folder: Path | None = None) -> None:
        self._detector = Detector(model_folder)
        self.parts = {look.part for look in self._detector.card.looks}
        self._placings = {
            name: Placing(cell, name, Memory(views_folder, name, camera) if views_folder else None)
            for name, camera in cell.cameras.items()
        }

    def counts(self, camera: str, jpeg: bytes) -> dict[str, dict[str, int]]:
        """The sure parts in each of the camera's places, whether or not a hand or the arm was over it."""
        image = from_jpeg(jpeg)
        scenes = self._placings[camera].scenes(image, self._detector.detect(image).parts)
        return {name: sure_counts(scene) for name, scene in scenes.items()}
