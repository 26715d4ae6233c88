"""A fixture place that was taught from one build counts parts that lie on and under one another."""

import cv2
import pytest

from kitter.files.documents import to_yaml
from kitter.recipes.model import Part, Recipe, Step
from kitter.simulation.drawing.studio import Light
from kitter.simulation.items import Item, Shape, level_pose
from kitter.simulation.layout import FIXTURE
from kitter.vision.agreement import sure_counts
from support.commands import kitter

SEATS = {
    part: Item(Shape(part), level_pose(0.97, y_m, z_m))
    for part, y_m, z_m in (("housing", 0, 0), ("spur-gear", 0.15, 0), ("gasket", 0, 0.04), ("cover", 0, 0.046))
}


@pytest.fixture
def teach(cell, photograph, tmp_path):
    def teach(built, code=0):
        steps = [Step(id=f"fit-{part}", text="Fit it", parts={part: 1}, evidence="fixture") for part in SEATS]
        recipe = Recipe(product="stack", parts={part: Part(name=part, quantity=1) for part in SEATS}, steps=steps)
        (tmp_path / "recipe.yaml").write_text(to_yaml(recipe))
        (tmp_path / "cell.yaml").write_text(to_yaml(cell))
        frames = [tmp_path / f"{done}.png" for done in range(len(built))]
        for frame, count in zip(frames, built, strict=True):
            cv2.imwrite(str(frame), photograph(cell, list(SEATS.values())[:count]))
        files = (tmp_path / "recipe.yaml", *frames, "--config", tmp_path / "cell.yaml")
        return kitter("parts", "teach-place", FIXTURE, *files, code=code)

    return teach


def test_a_stack_is_counted_in_any_order_and_other_light(teach, cell, watching, photograph, own_home):
    teach(range(5))
    look = watching(cell, folder=own_home / "views")
    for parts in ((), ("spur-gear",), ("housing",), ("housing", "gasket"), ("housing", "gasket", "cover"), SEATS):
        image = photograph(cell, [SEATS[part] for part in parts], light=Light(0.8, (0.4, -0.3, -1)))
        look(image)
        board = look(image)[FIXTURE]
        assert (board.visible, sure_counts(board)) == (True, dict.fromkeys(parts, 1))
    wrong_gear = Item(Shape("helical-gear"), SEATS["spur-gear"].base_tform_item)
    assert "spur-gear" not in sure_counts(look(photograph(cell, [wrong_gear]))[FIXTURE])


@pytest.mark.parametrize(
    ("built", "cause"), [((0, 1, 1, 3, 4), "'fit-spur-gear' changes nothing"), ((0, 1), "give 5 frames, not 2")]
)
def test_a_build_that_teaches_nothing_is_refused(built, cause, teach, own_home):
    assert cause in teach(built, code=2).stderr
    assert not (own_home / "views").exists()
