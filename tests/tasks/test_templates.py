import math
from pathlib import Path

import pytest
from scipy.spatial.transform import Rotation

from kitter.errors import BadInput
from kitter.example import EXAMPLE_FOLDER, gearbox
from kitter.manuals.blocks import Paragraph, Place
from kitter.robot.planning import Planner
from kitter.robot.rehearsal import rehearse
from kitter.simulation.layout import simulated_cell
from kitter.tasks.drafting import draft_of
from kitter.tasks.guided import guided_actions
from kitter.tasks.howto import read_howto
from kitter.tasks.templates import KnownObject, TemplateFolder, read_templates, template_yaml
from kitter.v1.motion_pb2 import Pose, RecordedPlace

TEMPLATES = read_templates(EXAMPLE_FOLDER / "templates")
BUSH = KnownObject(name="007", size_mm=(30, 30, 20), mass_g=40)
CARRY = "move surround grasp lift move insert"
FIRST_FORMAT = """skill: deliver
object: {name: cover, size_mm: [84, 56, 14], mass_g: 160}
actions:
  - {do: move, at: source, height_mm: 100}
  - {do: surround, at: source, height_mm: 2, opening_mm: 74}
  - {do: grasp, at: source, force_n: 60}
  - {do: lift, at: source, height_mm: 100}
  - {do: move, at: target, height_mm: 100}
  - {do: insert, at: target, height_mm: 3}
  - {do: release, at: target, opening_mm: 74}
  - {do: lift, at: target, height_mm: 100}
"""


def drafted(text):
    drafting, notes = read_howto([Paragraph(text, Place(Path("howto.md"), "1"))], BUSH)
    return draft_of(BUSH, drafting.actions, TEMPLATES, seated_mm=drafting.seated_mm), notes


def verbs(template):
    return " ".join(action.do for action in template.actions)


def test_a_template_without_states_has_those_that_its_actions_imply(tmp_path):
    (tmp_path / "a.yaml").write_text(FIRST_FORMAT)
    assert read_templates(tmp_path)["a"].task("x") == TEMPLATES["deliver-cover"].task("x")


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("do: grasp, at: source, force_n: 60", "do: press, at: source", r"a.yaml:6: .*'press' needs 'force_n'"),
        ("mass_g: 160", "mass_g: 160, mesh: cover.stl", "a.yaml:2: object.mesh: there is no file 'cover.stl'"),
        ("actions:", "final: [seated]\nactions:", "'seated' needs a 'press'"),
    ],
)
def test_a_faulty_template_is_named_with_its_line(tmp_path, old, new, words):
    (tmp_path / "a.yaml").write_text(FIRST_FORMAT.replace(old, new))
    with pytest.raises(BadInput, match=words):
        read_templates(tmp_path)


def test_templates_with_like_actions_group_into_skills(tmp_path):
    texts = {
        "named": FIRST_FORMAT,
        "staged": FIRST_FORMAT.replace(
            "  - {do: insert", "  - {do: insert, at: target, height_mm: 9}\n  - {do: insert"
        ),
        "pressed": FIRST_FORMAT + "  - {do: press, at: target, force_n: 30}\n",
        "pressed-twice": FIRST_FORMAT + "  - {do: press, at: target, force_n: 30}\n  - {do: lift, at: target}\n",
    }
    for name, text in texts.items():
        (tmp_path / f"{name}.yaml").write_text(text if name == "named" else text.replace("skill: deliver\n", ""))
    skills = {name: template.skill for name, template in read_templates(tmp_path).items()}
    assert skills == {"named": "deliver", "staged": "deliver", "pressed": "press", "pressed-twice": "press"}


def test_a_folder_is_read_again_only_when_it_has_changed(tmp_path):
    (tmp_path / "a.yaml").write_text(FIRST_FORMAT)
    folder = TemplateFolder(tmp_path)
    assert folder.templates() is folder.templates()
    (tmp_path / "b.yml").write_text(FIRST_FORMAT)
    assert list(folder.templates()) == ["a", "b"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Put the bush on the tray.", f"{CARRY} release lift"),
        ("First, pick up the bush and carry it to the tray, then lower it gently. Let go.", f"{CARRY} release lift"),
        ("Insert the bush. Do not turn it. Wiggle it twice.", f"{CARRY} rotate release lift"),
        ("Seat the bush in the bore and press it home, with 55 N.", f"{CARRY} release lift move press lift"),
        ("Slide the bush 15 mm along the rail.", "move surround push lift"),
        ("Pull the bush out and lay it on the tray.", "move surround grasp pull lift move insert release lift"),
    ],
)
def test_how_to_text_becomes_a_template_that_reads_back(tmp_path, text, expected):
    template, _ = drafted(text)
    assert verbs(template) == expected
    (tmp_path / "a.yaml").write_text(template_yaml(template))
    assert read_templates(tmp_path)["a"] == template


def test_a_draft_takes_the_numbers_that_the_text_gives_and_tells_of_the_others():
    template, notes = drafted("Seat the bush, turn it a quarter turn anticlockwise, and press it home with 55 N.")
    by_verb = {action.do: action for action in template.actions}
    assert (by_verb["rotate"].angle_deg, by_verb["press"].force_n, template.final[-1]) == (90, 55, "seated")
    assert notes == ["howto.md:1: 20 N assumed for 'Seat the bush'"]


CELL = simulated_cell([gearbox()], "127.0.0.2", 1)


def pose(place, height_mm, opening_mm, yaw_deg=0):
    x_m, y_m, _ = CELL.places[place].centre_m
    turn = Rotation.from_euler("xz", (math.pi, math.radians(yaw_deg))).as_quat()
    tool = Pose(translation_m=(x_m, y_m, height_mm / 1000), quaternion_xyzw=turn)
    return RecordedPlace(name=place, base_tform_tool=tool, opening_m=opening_mm / 1000)


def test_guided_poses_become_a_template():
    poses = [pose("slot-1", 60, 50), pose("slot-1", 3, 31), pose("slot-2", 4, 30), pose("slot-2", 5, 30, 45)]
    with pytest.raises(BadInput, match="still hold the object"):
        guided_actions(poses, CELL, BUSH)
    template = draft_of(BUSH, guided_actions([*poses, pose("slot-2", 70, 50, 45)], CELL, BUSH), TEMPLATES)
    assert verbs(template).replace("surround surround", "surround") == f"{CARRY} rotate release lift lift"
    assert {action.do: action.angle_deg for action in template.actions}["rotate"] == 45
    assert rehearse(Planner(CELL), template.task("a"), "slot-1", "slot-2") > 1
