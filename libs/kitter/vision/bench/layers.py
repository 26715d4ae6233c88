"""A fixture place that was taught from one build: which steps' parts it shows, also where they hide one another."""

from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from kitter.errors import BadInput
from kitter.vision.bench.change import gain_between, grown, solid
from kitter.vision.bench.memory import Build
from kitter.vision.detection.boxes import Points
from kitter.vision.images import Image, Mask

_LEAST_CONTRAST = 22
_LEAST_AREA_PX = 30
_ABSENT_BELOW, _PRESENT_ABOVE = 0.35, 0.55
"""Shares of a layer's pixels that look as they did after its step."""
_HIDDEN_BELOW = 0.15

_Patch = NDArray[np.float32]


class Layer(NamedTuple):
    parts: dict[str, int]
    centre_px: tuple[float, float]
    pixels: NDArray[np.intp]
    """Where its step changed the place's patch, as flat indices."""
    after: _Patch
    tolerance: _Patch
    covers: Mask


class Invisible(BadInput):
    def __init__(self, step: int) -> None:
        super().__init__(f"step {step + 1} of the build changes nothing that the camera can see")
        self.step = step


class Layers:
    def __init__(self, build: Build, outline_px: Points) -> None:
        left, top, width, height = cv2.boundingRect(outline_px.clip(0).astype(np.float32))
        self._corner_px = (left, top)
        self._window = np.s_[top : top + height, left : left + width]
        self._empty = self._blurred(build.frames[0])
        self._bare = np.ones(self._empty.shape[:2], bool)
        self._layers: list[Layer] = []
        before = self._empty
        for step, (frame, parts) in enumerate(zip(build.frames[1:], build.parts, strict=True)):
            after = self._relit(self._blurred(frame), before)
            contrast = np.abs(after - before).max(axis=2)
            mask = solid(contrast > _LEAST_CONTRAST)
            if parts and mask.sum() < _LEAST_AREA_PX:
                raise Invisible(step)
            if parts:
                y_px, x_px = np.argwhere(mask).mean(axis=0).tolist()
                centre_px, tolerance = (left + x_px, top + y_px), contrast[mask] / 2
                self._layers.append(
                    Layer(parts, centre_px, np.flatnonzero(mask), after[mask], tolerance, grown(mask, 2))
                )
            self._bare &= ~grown(mask, 2)
            before = after
        self.parts = {part for layer in self._layers for part in layer.parts}

    def shown(self, image: Image) -> list[Layer] | None:
        """The layers that are there, or None if one is neither clearly there nor clearly not."""
        colours = self._relit(self._blurred(image), self._empty).reshape(-1, 3)
        covered, there = np.zeros(self._bare.size, bool), []
        for layer in reversed(self._layers):
            open_to_view = ~covered[layer.pixels]
            alike = np.abs(colours[layer.pixels] - layer.after).max(axis=1) < layer.tolerance
            share = alike[open_to_view].mean() if open_to_view.mean() > _HIDDEN_BELOW else 1.0
            if _ABSENT_BELOW <= share <= _PRESENT_ABOVE:
                return None
            if share > _PRESENT_ABOVE:
                there.append(layer)
                covered |= layer.covers.ravel()
        return there[::-1]

    def holds(self, x_px: float, y_px: float) -> bool:
        """Whether a taught step changes this pixel."""
        row, column = round(y_px) - self._corner_px[1], round(x_px) - self._corner_px[0]
        return row >= 0 and column >= 0 and not self._bare[row : row + 1, column : column + 1].all()

    def _blurred(self, image: Image) -> _Patch:
        """No two units sit in a fixture to the pixel."""
        return np.asarray(cv2.GaussianBlur(image[self._window], (5, 5), 1.2), np.float32)

    def _relit(self, patch: _Patch, like: _Patch) -> _Patch:
        bare = self._bare if self._bare.mean() > 0.05 else np.ones_like(self._bare)
        return patch / gain_between(patch[bare][:, None], like[bare][:, None])
