import json
import subprocess
import sys

import pytest

from kitter.tasks.samples.puzzles import puzzle
from support.commands import kitter, kitter_json

WITHOUT_TORCH = "import sys; sys.modules['torch'] = None; from kitter_cli.main import main; main()"


@pytest.fixture
def files(tmp_path):
    known, new, _ = puzzle(0, "confounded")
    (tmp_path / "known.jsonl").write_text("".join(case.model_dump_json() + "\n" for case in known))
    (tmp_path / "new.jsonl").write_text("".join(case.model_dump_json(exclude={"actions"}) + "\n" for case in new))
    return tmp_path / "known.jsonl", tmp_path / "new.jsonl", new


def without_torch(*arguments):
    command = [sys.executable, "-c", WITHOUT_TORCH, "task", "transfer", *map(str, arguments), "--json"]
    return [json.loads(line) for line in subprocess.check_output(command, text=True).splitlines()]


def test_transfer_gives_a_line_for_each_new_task_and_needs_no_torch(files):
    known_file, new_file, new = files
    lines = without_torch(known_file, new_file)
    assert [(line["task"], line["actions"]) for line in lines] == [
        (case.task, [step.model_dump() for step in case.actions]) for case in new
    ]
    assert all(line["source"] in known_file.read_text() and 0.5 < line["confidence"] <= 1 for line in lines)


def test_a_trained_gcn_answers_for_unseen_objects_without_torch(files, tmp_path):
    known_file, new_file, new = files
    assert kitter_json("task", "train", known_file, "--out", tmp_path / "model", "--steps", 30)["kind"] == "tasks"
    lines = without_torch(known_file, new_file, "--model", tmp_path / "model")
    assert [line["source"].split("/")[0] for line in lines] == [case.group for case in new]


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ('{"task": "a", "object": "b", "goal": ["c"]}', "known.jsonl:1: actions: Field required"),
        ('{"task": "a",', "known.jsonl:1: Invalid JSON"),
        ("", "known.jsonl: holds no task"),
    ],
)
def test_a_bad_file_is_named_with_its_line(files, line, words):
    files[0].write_text(line)
    assert words in kitter("task", "transfer", *files[:2], code=2).stderr


def test_a_draft_from_text_joins_its_skill_and_goes_into_the_graph(tmp_path):
    (tmp_path / "howto.md").write_text("# Bush\n\n1. Pick up the bush.\n2. Place it on the tray.\n3. Wipe the bench.\n")
    (folder := tmp_path / "templates").mkdir()
    arguments = ["bush", "--size-mm", 30, 30, 20, "--mass-g", 40, "--text", tmp_path / "howto.md"]
    drafted = kitter_json("task", "draft", *arguments, "--out", folder / "bush.yaml")
    assert (drafted["skill"], drafted["actions"]) == ("deliver", 8)
    assert "howto.md:5: the robot has no action for 'Wipe the bench.'" in drafted["notes"][0]
    assert "is there already" in kitter("task", "draft", *arguments, "--out", folder / "bush.yaml", code=2).stderr

    assert kitter_json("task", "skills", folder)["skills"][0]["templates"] == ["bush"]
    assert kitter_json("task", "import", folder)["unknown_relations"] == []
    assert "template:bush/3\ttemplateof\taction:grasp" in kitter("graph", "export").stdout
