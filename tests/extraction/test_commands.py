import json
import os
import subprocess
import sys

import pytest


def kitter(*arguments, without=()):
    """Runs the command as if the modules in `without` were not installed."""
    program = f"import sys; sys.modules.update(dict.fromkeys({without!r})); from kitter_cli.main import main; main()"
    command = [sys.executable, "-c", program, "extractor", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, env=os.environ | {"OMP_NUM_THREADS": "1"})


def test_a_few_dozen_lines_train_a_model_that_runs_without_torch(encoder, make_sentences, write_lines, tmp_path):
    lines, model = write_lines(tmp_path / "facts" / "train.jsonl", make_sentences(36, 7)), tmp_path / "new" / "model"
    trained = kitter("train", lines.parent, "--out", model, "--encoder", encoder, "--no-adversarial")
    assert trained.returncode == 0, trained.stderr
    assert "not measured" in trained.stdout

    measured = kitter("evaluate", model, lines, "--json", without=("torch", "transformers", "scipy"))
    assert min(json.loads(measured.stdout).values()) > 0.8


def test_run_answers_each_line_in_order(model, tmp_path):
    path = tmp_path / "new.jsonl"
    path.write_text('{"text": "use a wrench on stud"}\n{"tokens": []}\n')
    first, second = map(json.loads, kitter("run", model, path, "--json").stdout.splitlines())
    assert [(e["start"], e["end"], e["type"]) for e in first["entities"]] == [(2, 3, "Tool"), (4, 5, "Component")]
    assert [(r["head"], r["tail"], r["type"]) for r in first["relations"]] == [(0, 1, "tightening")]
    assert (second["entities"], second["relations"]) == ([], [])
    assert "wrench -tightening-> stud" in kitter("run", model, path).stdout


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ('{"tokens": ["wait"], "entities": []}', (), "train.jsonl: holds no entity"),
        ("tokens", (), "train.jsonl:1: Invalid JSON"),
        ("", ("--minutes", "nan"), "--minutes must be more than 0"),
    ],
)
def test_bad_input_exits_with_2_and_writes_nothing(tmp_path, text, options, message):
    (tmp_path / "train.jsonl").write_text(text)
    result = kitter("train", tmp_path, "--out", tmp_path / "model", *options)
    assert (result.returncode, result.stdout) == (2, "")
    assert message in result.stderr
    assert not (tmp_path / "model").exists()


def test_a_missing_extra_is_named(model, tmp_path):
    (tmp_path / "new.jsonl").write_text('{"text": "wait"}')
    assert "[text]'" in kitter("run", model, tmp_path / "new.jsonl", without=("tokenizers",)).stderr
