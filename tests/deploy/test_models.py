"""Models in the deployed cell: Helm's gate and swap, the training Job, and the trainer's pod."""

from pathlib import Path

import numpy as np
import psutil
import pytest
from ruamel.yaml import YAML

from kitter.client import Client
from kitter.errors import Refused
from kitter.settings import Settings
from kitter.upgrades.folders import model_folder
from kitter.v1 import teaching_pb2 as pb
from kitter.vision.images import to_jpeg
from support.commands import eventually, kitter, kitter_json
from support.history import habits_model, shuffled_model, twin_model
from support.kubernetes import CHART, ROOT
from support.photos import NEW_PART, table, with_clips


def test_an_upgrade_gates_what_has_changed_and_a_rollback_brings_the_old_back(deployed, engineer, tmp_path):
    def upgrade(model, code=0):
        image = kitter("model", "pack", model, "--out", tmp_path / "model.tar").stdout.strip()
        deployed.node.import_image(tmp_path / "model.tar")
        return deployed.cluster.helm("upgrade", "a", CHART, "--reuse-values", f"--set=models.links={image}", code=code)

    def serving():
        return {kind: each["id"] for kind, each in kitter_json("model", "serving", "--cell", engineer).items()}

    def what_must_not_change():
        secrets = [deployed.cluster.call(f"secrets/a-{name}")["data"] for name in ("authority", "neo4j", "metrics")]
        return secrets, [each["metadata"]["generation"] for each in deployed.cluster.call("statefulsets")["items"]]

    by_hand = habits_model(tmp_path / "by hand", ada=["place-housing"])
    kitter("model", "swap", by_hand, "--ungated", "--cell", engineer)
    first, before = serving(), what_must_not_change()
    assert (first["links"], first["habits"]) == (model_folder(Settings().link_model).id, model_folder(by_hand).id)
    assert "pre-upgrade" in upgrade(shuffled_model(tmp_path / "shuffled"), code=1).stderr
    assert "it is worse" in deployed.node.outputs["a-links-gate"].read_text()
    assert serving() == first

    upgrade(twin := twin_model(tmp_path / "twin"))
    assert serving() == first | {"links": model_folder(twin).id}
    deployed.cluster.helm("rollback", "a", 1)
    assert serving() == first
    assert what_must_not_change() == before
    assert "neither kind nor id" in deployed.cluster.helm("upgrade", "a", CHART, "--set", "cell.id=c", code=1).stderr


def test_the_training_job_leaves_a_packed_model_on_the_volume(deployed):
    text = (ROOT / "deploy" / "train-job.yaml").read_text()
    job = YAML(typ="safe").load(text.replace("--minutes 5", "--method paths --steps 2").replace("cell-data", "a-data"))
    profile = deployed.admin("access", "add", "train", "--role", "viewer")
    secret = {"metadata": {"name": "kitter-train"}, "stringData": {"profile.pem": profile}}
    deployed.cluster.call("secrets", "POST", secret)
    deployed.cluster.call("jobs", "POST", job)
    conditions = eventually(lambda: deployed.cluster.call("jobs/kitter-train")["status"].get("conditions"), 240)
    assert conditions[-1]["type"] == "Complete", deployed.node.outputs["kitter-train"].read_text()
    deployed.node.import_image(Path(deployed.node.environment_of("a-admin")["KITTER_HOME"]).with_name("links.tar"))


def test_the_trainers_pod_takes_up_a_job_and_ends_it_when_it_is_cancelled(deployed, engineer):
    random, trainer = np.random.default_rng(0), psutil.Process(deployed.node.processes["a-train"].pid)
    image, boxes = with_clips(table(random), random)
    marks = [pb.Mark(part=NEW_PART, left_px=x, top_px=y, width_px=w, height_px=h) for x, y, w, h in boxes]
    with Client.remote(engineer) as cell:
        assert cell.archive.TakePhoto(pb.TakePhotoRequest()).photo.width_px > 1000
        photo = cell.archive.AddPhoto(iter([pb.AddPhotoRequest(piece=to_jpeg(image))])).photo
        cell.archive.MarkPhoto(pb.MarkPhotoRequest(id=photo.id, add=marks))
        number = cell.archive.StartTraining(pb.StartTrainingRequest()).training.number
        eventually(trainer.children)
        assert cell.archive.GetTraining(pb.GetTrainingRequest()).training.state == pb.TRAINING_STATE_RUNNING
        cell.archive.CancelTraining(pb.CancelTrainingRequest(number=number))
        eventually(lambda: not trainer.children())

        deployed.node.stop("a-train")
        with pytest.raises(Refused, match="trainer is not running"):
            cell.archive.StartTraining(pb.StartTrainingRequest())
        deployed.node.start("a-train")
