"""What a camera sees of a snapshot, with smooth edges where a calibration will measure them."""

from collections.abc import Iterable
from contextlib import ExitStack, closing
from functools import cached_property

import cv2
import numpy as np

from kitter.cell.camera import Camera
from kitter.cell.file import Cell
from kitter.simulation.drawing.board import BOARD, board_look
from kitter.simulation.drawing.parts import looks_of
from kitter.simulation.drawing.studio import Image, Light, Studio
from kitter.simulation.items import Shape
from kitter.simulation.snapshot import Snapshot


class Darkroom:
    """It belongs to the thread that made it."""

    def __init__(self, cell: Cell, camera: Camera, shapes: Iterable[Shape] = ()) -> None:
        self._cell, self._camera, self._looks = cell, camera, looks_of(shapes)
        self._open = ExitStack()
        self._studio = self._open.enter_context(closing(Studio(cell, camera, self._looks)))

    def draw(self, snapshot: Snapshot, light: Light) -> Image:
        if all(item.shape != BOARD for item in snapshot.items):
            return self._studio.draw(snapshot, light)
        fine = self._fine_studio.draw(snapshot, light)
        return np.asarray(cv2.resize(fine, self._camera.size_px, interpolation=cv2.INTER_AREA), np.uint8)

    def close(self) -> None:
        self._open.close()

    @cached_property
    def _fine_studio(self) -> Studio:
        """Of twice the size, since the renderer does not smooth edges."""
        doubled = {key: tuple(2 * value for value in getattr(self._camera, key)) for key in ("size_px", "focal_px")}
        studio = Studio(self._cell, self._camera.model_copy(update=doubled), {**self._looks, BOARD: board_look()})
        return self._open.enter_context(closing(studio))
