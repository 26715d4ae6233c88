import json

import pytest
from typer.testing import CliRunner

from kitter.alignment import files
from kitter.alignment.files import read_triples
from kitter.errors import BadInput
from kitter_cli.commands.align import app

CLEAN = 'P1\tname\t"M6 washer"\nP1\tfits\t007\n'


def saved(path, text):
    path.write_bytes(text.encode())
    return path


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n\t\t\r\n"),
        f"Parts, March\n\nHead\tRelation\tTail\n{CLEAN}",
        f"Parts, March\t\t\n{CLEAN}",
        CLEAN.replace('"', '"""'),
        CLEAN.replace('"', '"""').replace("\t", ";"),
        'relation\ttail\thead\nname\t"M6 washer"\tP1\nfits\t007\tP1\n',
    ],
)
def test_a_file_as_people_save_it_reads_like_the_clean_one(tmp_path, text):
    assert read_triples(saved(tmp_path / "left.tsv", text), print) == [
        ("P1", "name", '"M6 washer"'),
        ("P1", "fits", "007"),
    ]


def test_type_columns_become_facts(tmp_path):
    assert ("cover", "type", '"Part"') in read_triples(saved(tmp_path / "left.tsv", "fit\tpicks\tcover\tStep\tPart"))


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("a,b,c", "expected head, relation, tail, but found 1"),
        ("a\tb\t", "the tail is empty"),
        ("a\tb\tc\td", "expected head, relation, tail, but found 4"),
        ('"a"\tb\tc', "the head is in quotes"),
    ],
)
def test_a_bad_row_is_named_with_its_cause(tmp_path, line, cause):
    with pytest.raises(BadInput, match=rf"left\.tsv:4: {cause}"):
        read_triples(saved(tmp_path / "left.tsv", f"{CLEAN}\n{line}"))


def test_no_facts_and_too_many_are_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(files, "MAX_FACTS", 1)
    for text, cause in (("\n", "holds no facts"), (CLEAN, "more than the limit")):
        with pytest.raises(BadInput, match=cause):
            read_triples(saved(tmp_path / "left.tsv", text))


def test_the_command_prints_a_line_for_each_match(tmp_path):
    left = saved(tmp_path / "left.tsv", 'P1\tname\t"M6 washer"\nP2\tname\t"M8 washer"\n')
    right = saved(tmp_path / "right.tsv", "Q1\tlabel\tWashers, M8\n")
    (match,) = map(json.loads, CliRunner().invoke(app, [str(left), str(right), "--json"]).stdout.splitlines())
    assert (match["left"], match["right"]) == ("P2", "Q1")
    assert 0.5 < match["probability"] <= 1
