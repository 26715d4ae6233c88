import pytest

from kitter.errors import BadInput
from kitter.extraction.metrics import f1_scores
from kitter.extraction.sentences import Entity, Relation, Sentence, read_labelled, read_tokens, tokenize

GOOD = '{"tokens": ["fit", "cover"], "entities": [{"start": 1, "end": 2, "type": "Component"}], "relations": []}'


def test_sizes_stay_whole_and_signs_stand_alone():
    assert tokenize("Fit 4 M2.5x10 screws (3/8).") == ("Fit", "4", "M2.5x10", "screws", "(", "3/8", ")", ".")


def test_a_file_from_windows_with_empty_lines_reads_like_a_clean_one(tmp_path):
    path = tmp_path / "train.jsonl"
    path.write_bytes(f"\ufeff{GOOD}\r\n\r\n{GOOD}".encode())
    assert read_labelled(path) == [Sentence.model_validate_json(GOOD)] * 2


def test_lines_to_label_have_tokens_or_a_text_and_their_labels_are_ignored(tmp_path):
    path = tmp_path / "new.jsonl"
    path.write_text('{"tokens": ["a b"], "entities": 3}\n{"text": "Fit\u2028it."}\n{"tokens": []}\n')
    assert read_tokens(path) == [("a b",), ("Fit", "it", "."), ()]
    path.write_text('{"words": []}')
    with pytest.raises(BadInput, match=r"new\.jsonl:1: has neither"):
        read_tokens(path)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (GOOD[:-1], "Invalid JSON"),
        ("[" * 100_000, "Invalid JSON"),
        (GOOD.replace('"end": 2', '"end": 3'), "no entity can run from 1 to 3 in 2 tokens"),
        (GOOD.replace('"end": 2', '"end": 1'), "no entity can run from 1 to 1"),
        (GOOD.replace('"start": 1', '"start": -1'), r"entities\[0\]\.start"),
        (GOOD.replace("[]", '[{"head": 0, "tail": 1, "type": "fitting"}]'), "a relation names entity 1"),
        ('{"tokens": ["fit"]}', "entities: Field required"),
    ],
    ids=lambda value: value[:30],
)
def test_a_bad_line_is_named_with_its_cause(tmp_path, line, cause):
    path = tmp_path / "train.jsonl"
    path.write_text(f"{GOOD}\n\n{line}\n")
    with pytest.raises(BadInput, match=rf"train\.jsonl:3: {cause}"):
        read_labelled(path)


def test_a_relation_counts_only_with_both_entities_right():
    def labelled(*kinds, head, tail):
        entities = [Entity(start=start, end=start + 1, type=kind) for start, kind in kinds]
        return Sentence(tokens=("a", "b"), entities=entities, relations=[Relation(head=head, tail=tail, type="on")])

    true = [labelled((0, "Tool"), (1, "Component"), head=0, tail=1)]
    reordered = [labelled((1, "Component"), (0, "Tool"), head=1, tail=0)]
    assert f1_scores(reordered, true) == {"entity_f1": 1, "relation_f1": 1}
    assert f1_scores([labelled((0, "Tool"), (1, "Tool"), head=0, tail=1)], true) == {"entity_f1": 0.5, "relation_f1": 0}
