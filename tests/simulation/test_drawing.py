"""Pictures agree with the cell file and with the parts' sizes."""

from contextlib import closing

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from kitter.example import training_variants
from kitter.simulation.drawing.meshes import joined
from kitter.simulation.drawing.parts import looks_of
from kitter.simulation.drawing.studio import BACKGROUND, FIRST_ITEM, Studio
from kitter.simulation.items import Item, Shape, level_pose
from kitter.simulation.layout import CAMERA, simulated_cell
from kitter.simulation.samples import labelled_frames, shapes_on_bench
from kitter.simulation.snapshot import Person, Snapshot

CELL = simulated_cell(training_variants(), "localhost", 1)


def pixel_of(point_m):
    camera = CELL.cameras[CAMERA]
    pose = camera.base_tform_camera
    seen = Rotation.from_quat(pose.quaternion_xyzw).inv().apply(np.subtract(point_m, pose.translation_m))
    return seen[:2] / seen[2] * camera.focal_px + camera.centre_px


def labels_of(items):
    with closing(Studio(CELL, CELL.cameras[CAMERA])) as studio:
        return studio.label(Snapshot(CELL.robot.home_rad, 0.085, items, Person()))


@pytest.mark.parametrize("shape", shapes_on_bench(training_variants()), ids=str)
def test_a_look_has_its_parts_size(shape):
    corners = joined([mesh for _, mesh in looks_of([shape])[shape]]).corners
    assert np.ptp(corners, axis=0) == pytest.approx(shape.size_m, abs=0.0006)


def test_a_part_appears_where_the_cell_files_camera_puts_it():
    spots = [(0.3, -0.5), (0.6, 0.52), (1.05, 0.1)]
    labels = labels_of([Item(Shape("washer"), level_pose(*spot)) for spot in spots])
    for index, spot in enumerate(spots):
        assert np.argwhere(labels == FIRST_ITEM + index).mean(axis=0)[::-1] == pytest.approx(
            pixel_of((*spot, 0.0015)), abs=0.4
        )


def test_the_idle_arm_and_hand_leave_every_place_in_view():
    labels = labels_of([])
    for place in CELL.places.values():
        half_m = np.array([*place.size_m, 0]) / 2
        (left, top), (right, bottom) = (pixel_of(place.centre_m + side * half_m).astype(int) for side in (-1, 1))
        assert 0 <= left < right < labels.shape[1]
        assert 0 <= top < bottom < labels.shape[0]
        assert (labels[max(top - 40, 0) : bottom + 40, max(left - 40, 0) : right + 40] == BACKGROUND).all()


def test_labelled_frames_repeat_for_a_seed_and_say_what_is_covered():
    first, again = list(labelled_frames(5, 4)), next(labelled_frames(5, 1))
    assert np.array_equal(first[0].image, again.image)
    hidden = 0
    for sample in first:
        for label in sample.labels:
            column, row = pixel_of(label.centre_m).round().astype(int)
            if label.visible_share in (0, 1) and not label.shape.part.startswith(("gasket", "housing")):
                assert (sample.hand_mask | sample.arm_mask)[row, column] == (label.visible_share == 0)
                hidden += label.visible_share == 0
    assert hidden
