"""From a drag on the picture to the bench, and back."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kitter.cell.setup import wire
from kitter.cell.setup.layout import Layout
from kitter.errors import BadInput
from kitter.example import gearbox
from kitter.simulation.layout import CAMERA, simulated_cell
from kitter.v1.surveying_pb2 import GetSpanRequest, Pixel
from kitter.vision import surveying

CELL = simulated_cell([gearbox()], "127.0.0.2", 1)
OPTICS = CELL.cameras[CAMERA].optics.model_copy(update={"distortion": (-0.1, 0.02, 0, 0, 0)})


@settings(derandomize=True, max_examples=30, deadline=None)
@given(st.sampled_from(sorted(CELL.places)), st.floats(-0.1, 0.3), st.integers(0, 3))
def test_a_drag_between_a_places_corners_gives_that_place(name, z_m, corner):
    layout = wire.to_message(Layout.of(CELL))
    place = next(place for place in layout.places if place.name == name)
    place.centre_m[2] = z_m
    points = next(each.points for each in surveying.outlines(layout, CAMERA, OPTICS).places if each.name == name)
    start, end = (points[len(points) // 4 * (index % 4)] for index in (corner, corner + 2))
    span = surveying.span(GetSpanRequest(start=start, end=end, z_m=z_m), OPTICS)
    assert [*span.centre_m, *span.size_m] == pytest.approx([*place.centre_m[:2], *place.size_m], abs=0.0011)
    assert np.abs(span.shift_m) == pytest.approx(span.size_m)


def test_a_zone_drawn_to_the_pictures_edge_goes_on_beyond_it():
    drag = GetSpanRequest(start=Pixel(x=3, y=630), end=Pixel(x=1149, y=893), open_at_edges=True)
    span = surveying.span(drag, CELL.cameras[CAMERA].optics)
    assert span.centre_m[0] - span.size_m[0] / 2 == pytest.approx(0.8525, abs=0.002)
    assert list(span.size_m) == pytest.approx([1.263, 3.146], abs=0.002)


@pytest.mark.parametrize("z_m", [1.6, 2.0, float("nan")])
def test_a_surface_that_the_camera_cannot_see_is_refused(z_m):
    with pytest.raises(BadInput, match="does not show the bench"):
        surveying.span(GetSpanRequest(start=Pixel(x=10, y=10), end=Pixel(x=90, y=90), z_m=z_m), OPTICS)
