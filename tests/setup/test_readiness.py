"""Which parts keep a unit from starting, and which records a simulated cell file may reach."""

import pytest

from kitter.cell.setup.readiness import bins_and_classes, refusal
from kitter.example import gearbox
from kitter.files.documents import to_yaml
from kitter.home import Home
from kitter.recipes.wire import to_message
from kitter.simulation.layout import as_delivered, simulated_cell
from kitter.v1.recipe_pb2 import SUPPLY_ROBOT, Part, Recipe
from kitter.v1.surveying_pb2 import ListClassesResponse
from support.commands import kitter

CELL = simulated_cell([gearbox()], "127.0.0.2", 1)
ALL, CUPS = set(gearbox().parts), {"stud", "washer", "nut"}


@pytest.mark.parametrize(
    ("classes", "named"),
    [
        ({"parts": ALL, "cups": CUPS}, ""),
        ({"parts": ALL - {"cover", "gasket"}, "cups": CUPS}, "Cover gasket (gasket), cover"),
        ({"parts": ALL, "cups": CUPS - {"nut"}}, "Nut M10 (nut)"),
        ({"parts": ALL - {"housing"}, "cups": CUPS}, "housing"),
        ({"parts": ALL - {"housing"}, "cups": CUPS, "on_fixture": {"housing"}}, ""),
        ({"parts": ALL - {"cover"}, "cups": CUPS, "on_fixture": {"cover"}}, "cover"),
    ],
)
def test_a_part_needs_a_class_for_each_way_in_which_the_camera_meets_it(classes, named):
    lines = bins_and_classes(to_message(gearbox()), CELL, ListClassesResponse(**classes))
    assert refusal("gearbox", lines).splitlines()[1:] == [f"Not taught to the camera: {named}."] * bool(named)


def test_a_refusal_counts_the_parts_that_it_has_no_room_to_name():
    recipe = Recipe(parts=[Part(id=f"part-{number:03}", supply=SUPPLY_ROBOT) for number in range(500)])
    text = refusal("big", bins_and_classes(recipe, CELL, ListClassesResponse()))
    assert len(text) < 2000
    assert text.count("part-074 and 425 more.") == 2


def test_simulated_devices_reach_no_real_records_and_take_no_real_cells_file(own_home, tmp_path):
    Home(own_home).claim("real")
    (file := tmp_path / "cell.yaml").write_text(to_yaml(as_delivered(CELL)))
    assert "holds a real cell's records" in kitter("up", "--config", file, "--no-robot", code=2).stderr
    file.write_text(to_yaml(CELL))
    assert "not the cell file of simulated devices" in kitter("devices", tmp_path, code=2).stderr
