import time

import pytest
import torch

from kitter.errors import BadInput
from kitter.extraction.card import Labels
from kitter.extraction.extractor import Extractor
from kitter.extraction.pieces import Cutter
from kitter.extraction.sentences import Entity, Sentence
from kitter.extraction.training import fitting
from kitter.extraction.training.examples import Batch, examples_of, with_varied_openings
from kitter.extraction.training.networks import EntityNetwork, GlobalPointer, RelationNetwork
from kitter.extraction.training.train import load_encoder, train


@pytest.fixture
def untrained(encoder, make_sentences):
    torch.manual_seed(0)
    sentences, loaded = make_sentences(12, 5), load_encoder(encoder)
    cutter, labels = Cutter(loaded.tokenizer_json, loaded.max_pieces), Labels.of(sentences)
    examples = [example for sentence in sentences for example in examples_of(sentence, cutter, labels)]
    entities = EntityNetwork(loaded.network, len(labels.entities))
    return entities.eval(), RelationNetwork(64, len(labels.entities), len(labels.relations)).eval(), examples


def test_a_replay_is_harder_than_the_clean_batch(untrained):
    entities, relations, examples = untrained
    clean, perturbed = fitting.replay(entities, relations, Batch.of(examples, torch.device("cpu")), 2)
    assert perturbed > clean


def test_a_perturbation_stays_within_its_radius():
    torch.manual_seed(0)
    gradient, radius = torch.randn(3, 5, 4), torch.tensor([0.5, 2.0, 1.0])[:, None, None]
    gradient[2] = 0
    perturbation = fitting.ascend(fitting.ascend(torch.zeros(3, 5, 4), gradient, radius), gradient, radius)
    assert perturbation.norm(dim=(1, 2)).tolist() == pytest.approx([0.5, 2, 0])


def test_the_pointer_sees_distances_and_not_places():
    torch.manual_seed(0)
    pointer, items, possible = GlobalPointer(8, 2), torch.randn(1, 3, 8), torch.ones(1, 3, 3, dtype=torch.bool)
    positions = torch.arange(3.0)[None, :, None]
    logits = pointer(items, positions, possible)
    assert torch.allclose(logits, pointer(items, positions + 7, possible), atol=1e-5)
    assert not torch.allclose(logits, pointer(items, positions * 2, possible), atol=1e-3)


def test_most_sentences_lose_their_opening_signs_but_no_word_and_no_label():
    tagged = Sentence(tokens=("<id>", "-", "fit", "cover"), entities=[Entity(start=3, end=4, type="Component")])
    numbered = Sentence(tokens=("-", "6204", "fits"), entities=[Entity(start=1, end=2, type="Component")])
    varied = with_varied_openings([tagged, tagged, numbered])
    assert [sentence.tokens for sentence in varied] == [tagged.tokens, ("fit", "cover"), ("6204", "fits")]
    assert [sentence.words(sentence.entities[0]) for sentence in varied] == ["cover", "cover", "6204"]


def test_training_ends_when_its_time_is_up(untrained):
    assert fitting.fit(*untrained, adversarial=True, seed=0, until_s=time.monotonic() - 1, report=print) == 1


def test_a_seed_fixes_the_model_and_sentences_without_relations_train(encoder, make_sentences, tmp_path, monkeypatch):
    monkeypatch.setattr(fitting, "LEAST_STEPS", 4)
    monkeypatch.setattr(fitting, "PASSES", 1)
    sentences = [sentence.model_copy(update={"relations": ()}) for sentence in make_sentences(8, 6)]

    def version(seed, adversarial=True):
        options = {"encoder": encoder, "adversarial": adversarial, "minutes": 600, "seed": seed, "report": print}
        return train(sentences, [], tmp_path, **options).version

    assert version(1) == version(1) != version(1, adversarial=False)
    assert Extractor.load(tmp_path).read(["fit the gasket to the cover"])[0].relations == ()


def test_another_kind_of_model_is_not_overwritten(encoder, make_sentences, tmp_path):
    (tmp_path / "card.json").write_text('{"format": 1, "kind": "links"}')
    with pytest.raises(BadInput, match="not the card of an extractor"):
        train(make_sentences(8, 6), [], tmp_path, encoder=encoder, adversarial=True, minutes=1, seed=0, report=print)


def test_a_folder_without_an_encoder_is_named(tmp_path):
    with pytest.raises(BadInput, match=f"--encoder {tmp_path}: cannot be loaded"):
        load_encoder(str(tmp_path))
