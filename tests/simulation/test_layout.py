"""The simulated cell has room for what it accepts, and refuses the rest with the cause."""

from collections import Counter
from itertools import combinations, product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kitter.errors import BadInput
from kitter.example import all_parts, demo_variant, gearbox, training_variants
from kitter.recipes.model import Part, Recipe, Step
from kitter.robot.kinematics import pointing_down
from kitter.simulation import fixture
from kitter.simulation.items import FASTENERS
from kitter.simulation.layout import FIXTURE, simulated_cell
from kitter.simulation.scenario import Scenario, read_scenario, write_scenario
from kitter.simulation.world import World


def recipe_of(counts, **changes):
    known = all_parts() | {"flywheel": Part(name="Flywheel", quantity=1)}
    parts = {part: known[part].model_copy(update={"quantity": n, **changes}) for part, n in counts.items()}
    return Recipe(product="test", parts=parts, steps=(Step(id="all", text="Fit them", parts=counts),))


@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.fixed_dictionaries({part: st.integers(1, 16 if part in FASTENERS else 4) for part in gearbox().parts}))
def test_every_part_has_a_seat_of_its_own_on_the_board(counts):
    recipe = recipe_of(counts)
    board = simulated_cell([recipe], "localhost", 1).places[FIXTURE]
    seats = [item for items in fixture.seats(recipe).values() for item in items]
    assert Counter(item.shape.part for item in seats) == counts
    boxes = [(item.base_tform_item[:2, 3], np.array(item.shape.size_m[1::-1]) / 2) for item in seats]
    assert all(board.contains(*(centre + half)) and board.contains(*(centre - half)) for centre, half in boxes)
    assert all((abs(a - b) - half_a - half_b).max() > 0.008 for (a, half_a), (b, half_b) in combinations(boxes, 2))


def test_the_most_of_every_part_of_the_gearbox_fits():
    counts = {part: 16 if part in FASTENERS else 4 for part in gearbox().parts}
    assert fixture.board_width_m(recipe_of(counts)) <= fixture.MAX_WIDTH_M


def test_the_whole_family_has_bins_within_reach():
    cell = simulated_cell(training_variants(), "localhost", 1)
    world = World(cell, seed=0, time_s=0, placed=print)
    assert world.bins.keys() == all_parts().keys() - {"housing"}
    assert all(world.stock()[part] == world.capacity(part) >= 2 for part in world.bins)
    spots = [world.item(body).base_tform_item[:2, 3] for place in world.bins.values() for body in world.lying_in(place)]
    spots += [slot.centre_m[:2] for slot in cell.places_of("slot").values()]
    for spot, height_m in product(spots, (0.002, 0.12)):
        assert cell.robot.kinematics.nearest(pointing_down(*spot, height_m, 0), cell.robot.home_rad) is not None


def test_a_cup_holds_the_most_that_one_step_uses():
    cell = simulated_cell([recipe_of({"nut": 3}), recipe_of({"nut": 11})], "localhost", 1)
    assert cell.places["bin-nut"].cup.parts == 11


@pytest.mark.parametrize(
    ("recipe", "cause"),
    [
        (recipe_of({"flywheel": 1}, size_mm=(30, 3, 3)), "'flywheel', of 30 by 3 by 3 mm, is too few pixels across"),
        (recipe_of({"flywheel": 1}, size_mm=(120, 30, 30)), "too long or too tall for a bin"),
        (recipe_of({"flywheel": 1}, size_mm=(400, 400, 30)), "too large for the simulator's bench"),
        (recipe_of({"housing": 1}, supply="robot"), "too wide for the gripper"),
        (recipe_of({"cover": 60}), "do not fit"),
        (recipe_of({"nut": 1_000_000}), "do not fit"),
        (demo_variant()[1], "'fit-gear'"),
    ],
)
def test_what_cannot_be_simulated_is_refused(recipe, cause):
    with pytest.raises(BadInput, match=cause):
        simulated_cell([recipe], "localhost", 1)


def test_a_scenario_survives_its_file_and_a_bad_one_names_the_place(tmp_path):
    path, scenario = tmp_path / "scenario.json", Scenario(seed=3, recipes=[gearbox()], units=2)
    write_scenario(path, scenario)
    assert read_scenario(path) == scenario
    path.write_text(path.read_text().replace('"units":2', '"units":0'))
    with pytest.raises(BadInput, match=r"scenario\.json: units"):
        read_scenario(path)
