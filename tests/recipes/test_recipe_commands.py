import pytest
from ruamel.yaml import YAML

from kitter.errors import BadInput
from kitter.example import gearbox, training_variants, unseen_variants
from kitter.recipes.check import find_problems
from kitter.recipes.file import read_recipe
from kitter.recipes.wire import from_message, to_message
from support.commands import kitter, kitter_json

GOOD = """\
product: hinge
parts:
  leaf: {name: Leaf, quantity: 2}
  007: {name: NO, quantity: 1}
steps:
  - {id: lay, text: Lay the leaves, parts: {leaf: 2}}
  - id: pin
    text: Drive the pin
    after: [lay]
    parts: {007: 1}
"""


@pytest.fixture
def file(tmp_path):
    return tmp_path / "hinge.yaml"


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("id: lay,", "id: lay, after: [pin],", "6: the steps form a cycle: lay -> pin -> lay"),
        ("after: [lay]", "after: [pin]", "9: the steps form a cycle: pin -> pin"),
        ("after: [lay]", "after: [lai]", "9: step 'pin' comes after an unknown step 'lai' (did you mean 'lay'?)"),
        ("{leaf: 2}", "{leef: 2}", "6: step 'lay' uses an unknown part 'leef' (did you mean 'leaf'?)"),
        ("    after:", "    afterr:", "9: steps[2]: unknown key 'afterr' (did you mean 'after'"),
        ("    after: [lay]", "    text: Again", "9: repeated key 'text', first on line 8"),
        ("id: pin", "id: lay", "7: repeated step id 'lay'"),
        ("{007: 1}", "{007: 1, leaf: 1}", "10: more of 'leaf' used than listed: the steps use 3 and its quantity is 2"),
        ("{007: 1}", "{007: 0}", "10: step 'pin' works on '007', which no step takes"),
        ("    after: [lay]", "    works_on: [leef]", "10: step 'pin' uses an unknown part 'leef'"),
        ("quantity: 2", "quantity: two", "3: parts.leaf.quantity: should be a valid integer"),
        ("    text: Drive the pin\n", "", "7: steps[2]: the key 'text' is missing"),
        ("parts: {007: 1}", "parts:", "10: 'parts' has no value"),
    ],
)
def test_a_faulty_recipe_is_refused_with_the_place_and_the_cause(file, old, new, message):
    file.write_text(GOOD.replace(old, new))
    with pytest.raises(BadInput) as refusal:
        read_recipe(file)
    assert f"{file}:{message}" in str(refusal.value)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "is empty"),
        (b"just words", "holds no YAML keys"),
        (b"product: [", "not valid YAML"),
        (b"product: caf\xe9", "not UTF-8"),
        (b"a: " + b"[" * 5000, "nested deeper"),
        (b"a: &a [*a]", "too large"),
        (b"#" * 3_000_000, "larger than the limit"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_that_is_no_recipe_is_refused(file, content, cause):
    file.write_bytes(content)
    with pytest.raises(BadInput, match=cause):
        read_recipe(file)


def test_check_reports_problems_and_release_refuses_them(file):
    file.write_text(GOOD.replace("[lay]", "[lai]"))
    assert [problem["kind"] for problem in kitter_json("recipe", "check", file, code=1)["problems"]] == ["unknown_step"]
    assert f"{file}:9" in kitter("recipe", "release", file, code=2).stderr
    assert "unknown product 'hinge'" in kitter("recipe", "export", "hinge", code=2).stderr


def test_releases_are_frozen_and_export_reads_alike_under_yaml_1_1(file):
    versions = []
    for text in (GOOD, "\ufeff" + GOOD.replace("\n", "\r\n"), GOOD.replace("Drive", "Tap")):
        file.write_bytes(text.encode())
        versions.append(kitter_json("recipe", "release", file)["version"])
    assert versions == [1, 1, 2]
    exported = YAML(typ="safe").load("%YAML 1.1\n---\n" + kitter("recipe", "export", "hinge", "--version", 1).stdout)
    assert exported["parts"]["007"] == {"name": "NO", "quantity": 1}
    assert exported["steps"][1]["text"] == "Drive the pin"


def test_the_gearbox_is_always_there(file):
    file.write_text(kitter("recipe", "export", "gearbox").stdout)
    assert read_recipe(file) == gearbox()


def test_the_example_variants_are_sound_and_the_unseen_ones_are_unseen():
    seen, unseen = training_variants(), unseen_variants(seed=1, count=40)
    assert not {recipe.product for recipe in seen} & {recipe.product for recipe in unseen}
    for recipe in (*seen, *unseen):
        assert find_problems(recipe) == []
        assert from_message(to_message(recipe)) == recipe
