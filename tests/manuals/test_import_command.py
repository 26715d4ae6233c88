import random

from ruamel.yaml import YAML

from extraction.conftest import encoder, make_sentences  # noqa: F401
from kitter.extraction.sentences import Entity, Relation, Sentence
from kitter.extraction.training.train import train
from kitter.recipes.file import read_recipe
from support.commands import kitter, kitter_json


def test_documents_become_a_released_recipe_and_a_revision_shows_its_difference(tmp_path, manual, bill):
    out = tmp_path / "draft.yaml"
    command = ("recipe", "import", manual, "--bom", bill, "--out", out)
    result = kitter_json(*command, "--product", "pump")
    assert (result["steps"], result["parts"], result["notes"], result["errors"]) == (5, 7, [], [])
    assert kitter_json("recipe", "release", out)["version"] == 1

    manual.write_text(manual.read_text().replace("2 M6x16", "2 M6x12"))
    report = kitter(*command).stdout
    assert f"{manual}:17: the bill lacks 'M6x12 screw'" in report
    assert "step 'attach-nameplate': now takes 2 of 'm6x12-screw'" in report
    assert read_recipe(out).product == "pump"


def test_a_bill_alone_gives_yaml_that_any_reader_takes_for_text(tmp_path, write):
    bill = write("bill.csv", "Part no;Name;Qty\n007;NO;2x\n1E3;1e3;1\n08;null;1\n")
    kitter("recipe", "import", "--bom", bill, "--out", tmp_path / "kit.yaml")
    for version in ((1, 1), (1, 2)):
        reader = YAML(typ="safe", pure=True)
        reader.version = version
        parts = reader.load(tmp_path / "kit.yaml")["parts"]
        found = [(key, part["number"], part["name"]) for key, part in parts.items()]
        assert found == [("no", "007", "NO"), ("1e3", "1E3", "1e3"), ("null", "08", "null")]


def test_bad_input_writes_nothing(tmp_path, manual, write):
    out = tmp_path / "pump.yaml"
    bill = write("bad.csv", "Part,Qty\nNut,many\n")
    assert f"{bill}:2: 'Nut'" in kitter("recipe", "import", manual, "--bom", bill, "--out", out, code=2).stderr
    assert "give a manual" in kitter("recipe", "import", "--out", out, code=2).stderr
    assert "ends in .yaml" in kitter("recipe", "import", manual, "--out", manual, "--overwrite", code=2).stderr
    assert not list(tmp_path.glob("pump*"))


def test_an_extractor_finds_what_no_list_and_no_rule_knows(tmp_path, write, encoder):  # noqa: F811
    def sentence(draw):
        words = (
            "Seat",
            "the",
            draw.choice(["flexure", "gland"]),
            "with",
            "the",
            draw.choice(["spudger", "press"]),
            ".",
        )
        entities = [Entity(start=2, end=3, type="Component"), Entity(start=5, end=6, type="Tool")]
        return Sentence(tokens=words, entities=entities, relations=[Relation(head=1, tail=0, type="pressing")])

    draw, model = random.Random(0), tmp_path / "model"
    model.mkdir()
    learned, held_out = ([sentence(draw) for _ in range(count)] for count in (96, 8))
    train(learned, held_out, model, encoder=encoder, adversarial=False, minutes=60, seed=0, report=print)
    manual, bill = write("a.md", "1. Seat the flexure with the spudger."), write("a.csv", "Part,Qty\nFrame,1")
    steps = []
    for name, options in (("plain.yaml", ()), ("helped.yaml", ("--extractor", model))):
        kitter("recipe", "import", manual, "--bom", bill, "--out", tmp_path / name, *options)
        steps += read_recipe(tmp_path / name).steps
    assert [(step.parts, step.tools) for step in steps] == [(None, ()), ({"flexure": 1}, ("spudger",))]
    doubts = steps[1].sentences[0].doubts
    assert [(doubt.name, doubt.origin) for doubt in doubts] == [("flexure", "extracted"), ("spudger", "extracted")]
