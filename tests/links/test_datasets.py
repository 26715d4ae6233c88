"""Reading facts as people save them, and finding leaks."""

import pytest

from kitter.errors import BadInput
from kitter.links.datasets import leak_warnings, read_facts, types_by_role

FACTS = [("step 1", "picks", "bolt, M6"), ("007", "picks", "NO")]


@pytest.mark.parametrize(
    "text",
    [
        "step 1\tpicks\tbolt, M6\n007\tpicks\tNO",
        "\ufeffstep 1\tpicks\tbolt, M6\t\r\n\r\n 007 \tpicks\tNO\r\n007\tpicks\tNO\r\n",
        'step 1,picks,"bolt, M6"\n007,picks,NO\n',
        "step 1;picks;bolt, M6\n007;picks;NO\n",
        "Facts, as of May\n\nTail;Head;Relation;Note\nbolt, M6;step 1;picks;new\nNO;007;picks\n",
        "step 1\tpicks\tbolt, M6\tstep\tpart\n007\tpicks\tNO\n",
    ],
)
def test_facts_read_alike_however_they_were_saved(tmp_path, text):
    (tmp_path / "train.tsv").write_text(text, newline="")
    assert read_facts(tmp_path / "train.tsv") == FACTS


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a\tr\tb\na\tr\n", "train.tsv:2: expected head, relation, tail, but found 2 cell"),
        ("a\tr\tb\na\tr\tb\tc\n", "train.tsv:2: .* found 4 cell"),
        ("a r b\n", "train.tsv:1: .* found 1 cell"),
        ("a\t\tb\n", "train.tsv:1: the relation is empty"),
        ("\n\n", "train.tsv: holds no facts"),
    ],
)
def test_a_bad_row_is_named(tmp_path, text, message):
    (tmp_path / "train.tsv").write_text(text)
    with pytest.raises(BadInput, match=message):
        read_facts(tmp_path / "train.tsv")


def test_an_exported_name_loses_its_guard_against_spreadsheets(tmp_path):
    (tmp_path / "train.tsv").write_text("'-20 C test\tpicks\t'=cover\n")
    assert read_facts(tmp_path / "train.tsv") == [("-20 C test", "picks", "=cover")]


def test_roles_that_share_an_entity_are_one_type(facts_of):
    types = types_by_role(facts_of("pump"))
    assert types["pump/step0"] == types["pump/step1"]
    assert len({kind for (kind,) in types.values()}) == 4


def test_repeated_and_inverse_facts_are_leaks_but_a_chance_reversal_is_not():
    train = [(f"s{number}", "next", f"s{number + 1}") for number in range(10)]
    test = [("s1", "next", "s0"), ("s2", "next", "s7"), ("s3", "next", "s9")]
    assert not list(leak_warnings(train, test, "test"))
    (repeated,) = leak_warnings([*train, test[1]], test, "test")
    assert repeated.startswith("1 of the 3 test facts are also training facts")
    (inverse,) = leak_warnings([*train, ("s7", "previous", "s2")], test, "test")
    assert inverse.startswith("the inverses of 1 of the 3 test facts")
