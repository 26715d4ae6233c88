"""What holds for every command: it imports only what it uses, says that it is working, and ends cleanly."""

import os
import signal
import subprocess
import sys

import pytest
from pydantic import BaseModel

from kitter.example import EXAMPLE_FOLDER
from kitter.files.models import write_model
from support.commands import KITTER

HEAVY = {
    *("bs4", "cv2", "docx", "grpc", "mujoco", "nats", "neo4j", "networkx", "nicegui", "numba", "numpy"),
    *("onnxruntime", "openpyxl", "pdfplumber", "PIL", "pydantic", "rdflib", "scipy", "sklearn", "torch"),
}


@pytest.mark.parametrize(
    ("arguments", "used"),
    [
        (["--help"], set()),
        (["orders", "list"], {"pydantic"}),
        (["recipe", "export", "gearbox"], {"pydantic"}),
        (["recipe", "import", "--bom", "bill.csv", "--out", "r.yaml"], {"pydantic"}),
        (["unit", "show"], {"pydantic", "grpc"}),
        (["model", "predict", EXAMPLE_FOLDER / "models/links", "q.tsv"], {"pydantic", "numpy", "scipy", "onnxruntime"}),
    ],
)
def test_a_command_imports_only_what_it_uses(tmp_path, arguments, used):
    (tmp_path / "bill.csv").write_text("Name,Qty\nNut,1\n")
    (tmp_path / "q.tsv").write_text("gearbox\thas_part\t?\n")
    command = [sys.executable, "-X", "importtime", KITTER, *arguments]
    lines = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True).stderr.splitlines()
    assert {line.rpartition("|")[2].strip() for line in lines} & HEAVY == used


def test_slow_work_says_so_and_ctrl_c_leaves_no_file(tmp_path):
    os.mkfifo(tmp_path / "train.tsv")  # Nobody writes to it, so reading it lasts.
    command = [KITTER, "model", "train", ".", "--out", "model"]
    with subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.PIPE, text=True) as running:
        try:
            assert running.stderr.readline().startswith("model train: still working")
        finally:
            running.send_signal(signal.SIGINT)
        assert "Traceback" not in running.communicate()[1]
    assert running.returncode == 130
    assert [path.name for path in tmp_path.iterdir()] == ["train.tsv"]


def test_ctrl_c_while_a_model_is_written_leaves_the_old_one_whole(tmp_path, monkeypatch):
    class Card(BaseModel):
        version: int

    write_model(tmp_path, Card(version=1), {"a.onnx": b"old", "b.onnx": b"old"})
    before = {path.name: path.read_bytes() for path in tmp_path.iterdir()}
    syncs = iter([None, None])
    monkeypatch.setattr(os, "fsync", lambda _: next(syncs, "third") and signal.raise_signal(signal.SIGINT))
    with pytest.raises(KeyboardInterrupt):
        write_model(tmp_path, Card(version=2), {"a.onnx": b"new", "b.onnx": b"new"})
    assert {path.name: path.read_bytes() for path in tmp_path.iterdir()} == before
