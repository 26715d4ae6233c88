"""Between what a person draws on a camera's picture and where things are on the bench."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from kitter.cell.camera import Optics
from kitter.cell.file import Cell
from kitter.errors import BadInput
from kitter.v1 import surveying_pb2 as pb
from kitter.v1.layout_pb2 import Box, Layout, Place
from kitter.vision.bench.layers import Invisible, Layers
from kitter.vision.bench.memory import Memory
from kitter.vision.pinhole import Floats, Pinhole

_POINTS_A_SIDE = 12
"""A lens bends a long side."""
_EDGE_SHARE = 0.02
_BEYOND_AN_EDGE_M = 1.0
_FARTHEST_M = 10.0


def view_problems(cell: Cell, views_folder: Path) -> Iterator[str]:
    for name, place in cell.places.items():
        camera = cell.cameras[place.camera]
        try:
            outline_px = Pinhole(camera).outline_in_picture(name, place)
            if place.kind == "fixture" and (build := Memory(views_folder, place.camera, camera).build(name)):
                Layers(build, outline_px)
        except Invisible:
            yield f"{name} was taught parts that now lie outside it; draw it round them, or give it another name"
        except BadInput as error:
            yield str(error)


def outlines(layout: Layout, camera: str, optics: Optics) -> pb.GetOutlinesResponse:
    """Of a draft, which may be wrong in any way: what has no proper extent is left out."""
    pinhole = Pinhole(optics)
    places = [place for place in layout.places if place.camera == camera and _is_whole(place, 2)]
    bench_z_m = min((place.centre_m[2] for place in places), default=0.0)

    def of_box(box: Box) -> pb.Outline:
        bottom_m, top_m = (box.centre_m[2] + side * box.size_m[2] / 2 for side in (-1, 1))
        return _outline(pinhole, box, min(max(bench_z_m, bottom_m), top_m))

    return pb.GetOutlinesResponse(
        places=[_outline(pinhole, place, place.centre_m[2]) for place in places],
        obstacles=[of_box(box) for box in layout.obstacles if _is_whole(box, 3)],
        operator_zone=of_box(layout.operator_zone) if _is_whole(layout.operator_zone, 3) else None,
    )


def span(drag: pb.GetSpanRequest, optics: Optics) -> pb.GetSpanResponse:
    pinhole, ends_px = Pinhole(optics), np.array([(end.x, end.y) for end in (drag.start, drag.end)])
    with np.errstate(all="ignore"):
        ends_m = pinhole.to_plane(ends_px, drag.z_m)
        # A ray that points away from the plane meets it behind the camera, and that point has other pixels.
        meets = (np.abs(ends_m) < _FARTHEST_M).all() and np.allclose(pinhole.to_pixels(ends_m), ends_px, atol=2)
    if not meets:
        raise BadInput("that part of the picture does not show the bench; check the height and the calibration")
    corners_m = ends_m[:, :2].copy()
    for corner_m, end_px in zip(corners_m, ends_px, strict=True) if drag.open_at_edges else ():
        corner_m += _past_the_edges(pinhole, end_px, optics.size_px, drag.z_m)
    return pb.GetSpanResponse(
        centre_m=corners_m.mean(axis=0).round(3),
        size_m=np.ptp(corners_m, axis=0).round(3),
        shift_m=(ends_m[1] - ends_m[0])[:2].round(3),
    )


def _past_the_edges(pinhole: Pinhole, point_px: Floats, size_px: tuple[int, int], z_m: float) -> Floats:
    """For each edge that the point lies at, a step along the base's axis that leaves the picture there."""
    step_m, shares = np.zeros(2), point_px / size_px
    for outward_px in np.diag((shares > 1 - _EDGE_SHARE) * 1.0 - (shares < _EDGE_SHARE)):
        outward_m = (pinhole.to_plane(point_px + outward_px, z_m) - pinhole.to_plane(point_px, z_m))[:2]
        axis = np.abs(outward_m).argmax()
        step_m[axis] += _BEYOND_AN_EDGE_M * np.sign(outward_m[axis])
    return step_m


def _is_whole(thing: Place | Box, sides: int) -> bool:
    lengths_m = [*thing.centre_m, *thing.size_m]
    return (len(thing.centre_m), len(thing.size_m)) == (3, sides) and bool(np.isfinite(lengths_m).all())


def _outline(pinhole: Pinhole, thing: Place | Box, z_m: float) -> pb.Outline:
    corners = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)]) / 2
    ring = np.linspace(corners, np.roll(corners, -1, axis=0), _POINTS_A_SIDE, endpoint=False, axis=1).reshape(-1, 2)
    points_m = np.column_stack([ring * thing.size_m[:2] + thing.centre_m[:2], np.full(len(ring), z_m)])
    points = [pb.Pixel(x=x_px, y=y_px) for x_px, y_px in pinhole.to_pixels(points_m).round(1).tolist()]
    return pb.Outline(name=thing.name, points=points)
