import shutil

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kitter.errors import BadInput
from kitter.extraction.extractor import Extractor
from kitter.extraction.metrics import f1_scores


def facts(sentence):
    names = [sentence.words(entity) for entity in sentence.entities]
    return {(names[relation.head], relation.type, names[relation.tail]) for relation in sentence.relations}


def with_labels(extractor, model, **changes):
    card = extractor.card.model_copy(update={"labels": extractor.card.labels.model_copy(update=changes)})
    return Extractor(card, {name: (model / name).read_bytes() for name in card.files}, threads=1)


def test_it_labels_sentences_that_it_never_saw(extractor, make_sentences):
    seen = set(make_sentences(280, 1))
    true = [sentence for sentence in make_sentences(200, 3) if sentence not in seen]
    scores = f1_scores(extractor.extract([sentence.tokens for sentence in true]), true)
    assert min(scores.values()) > 0.9
    assert min(extractor.card.metrics.values()) > 0.9


def test_it_reads_plain_sentences_and_finds_an_entity_inside_another(extractor):
    tightened, wiped, waited = extractor.read(["use a wrench on stud", "wipe the spare gasket", "wait a minute"])
    assert facts(tightened) == {("wrench", "tightening", "stud")}
    assert facts(wiped) == {("spare gasket", "is a", "gasket")}
    assert waited.entities == ()


def test_entities_do_not_overlap_unless_they_did_in_training(extractor, model):
    (wiped,) = with_labels(extractor, model, overlap=False).read(["wipe the spare gasket"])
    assert len(wiped.entities) == 1


def test_a_relation_joins_only_types_that_it_joined_in_training(extractor, model):
    strict = with_labels(extractor, model, rules=(("Component", "tightening", "Tool"),))
    (sentence,) = strict.read(["use a wrench on stud"])
    assert (len(sentence.entities), sentence.relations) == (2, ())


def test_a_sentence_gets_the_same_answer_whatever_it_is_read_with(extractor, make_sentences):
    sentences = [sentence.tokens for sentence in make_sentences(40, 4)]
    for tokens, among_others in zip(sentences, extractor.extract(sentences), strict=True):
        (alone,) = extractor.extract([tokens])
        assert facts(alone) == facts(among_others)
        expected = [entity.probability for entity in among_others.entities]
        assert [entity.probability for entity in alone.entities] == pytest.approx(expected, abs=1e-3)


def test_a_sentence_too_long_for_the_encoder_is_read_to_its_end(extractor):
    filling = ["."] * ((extractor.card.max_pieces - 4) // 2)  # Two pieces each, as is the dash: exactly one window.
    (sentence,) = extractor.extract([[*filling, *filling, "use", "a", "wrench", "on", "stud"]])
    assert ("wrench", "tightening", "stud") in facts(sentence)


@settings(max_examples=40)
@given(st.lists(st.lists(st.text(max_size=40) | st.sampled_from(["<s>", "<pad>", "stud"]), max_size=30), max_size=3))
def test_any_tokens_get_one_answer_a_sentence(extractor, sentences):
    assert [list(sentence.tokens) for sentence in extractor.extract(sentences)] == sentences


def test_a_damaged_model_is_refused(model, tmp_path):
    copy = shutil.copytree(model, tmp_path / "copy")
    (copy / "relations.onnx").write_bytes(b"something else")
    with pytest.raises(BadInput, match=r"relations\.onnx: damaged"):
        Extractor.load(copy)
