"""From parts in a picture to parts in places, with their poses in the robot's base frame."""

import math
from collections.abc import Iterator, Sequence
from functools import lru_cache

import numpy as np

from kitter.cell.file import Cell
from kitter.cell.places import Place
from kitter.v1.observations_pb2 import Unseen
from kitter.v1.perception_pb2 import Detection, PlaceScene
from kitter.vision.bench.layers import Layers
from kitter.vision.bench.memory import Memory
from kitter.vision.bench.room import Footprint, grasp_yaw_rad
from kitter.vision.detection.found import Found
from kitter.vision.images import Image
from kitter.vision.pinhole import Pinhole


class Placing:
    def __init__(self, cell: Cell, camera_name: str, memory: Memory | None) -> None:
        camera = cell.cameras[camera_name]
        self.places = {name: place for name, place in cell.places.items() if place.camera == camera_name}
        self._pinhole = Pinhole(camera)
        self._layers: dict[str, Layers] = {}
        for name, place in self.places.items():
            outline_px = self._pinhole.outline_in_picture(name, place)
            if memory and place.kind == "fixture" and (build := memory.build(name)):
                self._layers[name] = Layers(build, outline_px)
        self.taught_parts = {part for layers in self._layers.values() for part in layers.parts}

    def scenes(self, image: Image, parts: Sequence[Found]) -> dict[str, PlaceScene]:
        """What each place holds, as if nothing were in the way."""
        scenes = {}
        for name, lying in self._sorted(parts).items():
            place, layers = self.places[name], self._layers.get(name)
            if layers:
                lying = [
                    x for x in lying if x[0].look.part not in layers.parts and not layers.holds(*x[0].box.centre_px)
                ]
            detections = list(_detections(place, lying))
            unsure = bool(detections) and not any(detection.sure for detection in detections)
            if layers:
                taught = self._taught(place, layers, image)
                detections, unsure = (taught or []) + detections, taught is None
            scenes[name] = PlaceScene(
                detections=detections, unseen=Unseen.UNSEEN_UNSURE if unsure else Unseen.UNSEEN_UNSPECIFIED
            )
        return scenes

    def _sorted(self, parts: Sequence[Found]) -> dict[str, list[tuple[Found, Footprint]]]:
        lying: dict[str, list[tuple[Found, Footprint]]] = {name: [] for name in self.places}
        for surface_m in {place.centre_m[2] for place in self.places.values()} if parts else ():
            footprints = list(self._footprints(parts, surface_m))
            centres_m = np.array([footprint[:2] for footprint in footprints])
            for name, place in self.places.items():
                inside = (np.abs(centres_m - place.centre_m[:2]) <= np.divide(place.size_m, 2)).all(axis=1)
                for index in np.flatnonzero(inside & (place.centre_m[2] == surface_m)).tolist():
                    # A cup that stands on the fixture is no installed part.
                    if not (parts[index].look.cup and place.kind == "fixture"):
                        lying[name].append((parts[index], footprints[index]))
        return lying

    def _footprints(self, parts: Sequence[Found], surface_m: float) -> Iterator[Footprint]:
        """Each is measured at half its height above the surface."""
        x_px, y_px, angles_rad, lengths_px, widths_px = np.array([found.box for found in parts]).T
        centres_px = np.column_stack([x_px, y_px])
        along_px = np.column_stack([np.cos(angles_rad), np.sin(angles_rad)])
        guesses_m = widths_px / self._pinhole.pixels_per_m(self._pinhole.to_plane(centres_px, surface_m)) / 2
        heights_m = np.array([found.look.height_m or guess_m for found, guess_m in zip(parts, guesses_m, strict=True)])
        centres_m, ahead_m, aside_m = self._pinhole.to_plane(
            [centres_px, centres_px + along_px, centres_px + along_px[:, ::-1] * (-1, 1)],
            surface_m + heights_m[:, None] / 2,
        )
        lengths_m = lengths_px * np.linalg.norm(ahead_m - centres_m, axis=1)
        widths_m = widths_px * np.linalg.norm(aside_m - centres_m, axis=1)
        rows = np.column_stack([centres_m[:, :2], (ahead_m - centres_m)[:, :2], lengths_m, widths_m]).tolist()
        for found, (x_m, y_m, dx, dy, length_m, width_m) in zip(parts, rows, strict=True):
            yaw_rad = math.remainder(math.atan2(dy, dx), math.pi) if found.look.symmetry else 0.0
            yield Footprint(x_m, y_m, yaw_rad, length_m, width_m, found.look.symmetry)

    def _taught(self, place: Place, layers: Layers, image: Image) -> list[Detection] | None:
        if (shown := layers.shown(image)) is None:
            return None
        return [
            Detection(part=part, x_m=x_m, y_m=y_m, score=1, sure=True)
            for layer in shown
            for x_m, y_m, _ in [self._pinhole.to_plane(layer.centre_px, place.centre_m[2]).tolist()]
            for part, count in layer.parts.items()
            for _ in range(count)
        ]


def _detections(place: Place, lying: Sequence[tuple[Found, Footprint]]) -> Iterator[Detection]:
    grasps_rad = _grasps_rad(place, tuple(footprint for _, footprint in lying))
    for (found, footprint), grasp_rad in zip(lying, grasps_rad, strict=True):
        yield Detection(
            part=found.look.part,
            x_m=footprint.x_m,
            y_m=footprint.y_m,
            yaw_rad=footprint.yaw_rad,
            length_m=footprint.length_m,
            width_m=footprint.width_m,
            score=found.score,
            sure=found.sure,
            grasp_yaw_rad=grasp_rad,
        )


@lru_cache(maxsize=256)  # In most frames, most places are as they were.
def _grasps_rad(place: Place, parts: tuple[Footprint, ...]) -> list[float | None]:
    return [
        None if place.kind == "fixture" else grasp_yaw_rad(part, parts[:index] + parts[index + 1 :], place)
        for index, part in enumerate(parts)
    ]
