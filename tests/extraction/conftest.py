"""A tiny RoBERTa, sentences made from templates, and one extractor trained on them."""

import json
import random

import pytest
import torch
from tokenizers import ByteLevelBPETokenizer, processors
from transformers import PreTrainedTokenizerFast, RobertaConfig, RobertaModel

from kitter.extraction.extractor import Extractor
from kitter.extraction.sentences import Entity, Relation, Sentence
from kitter.extraction.training.train import train

PARTS = ("gasket", "cover", "washer", "stud", "bearing", "shaft", "plug")
TOOLS = ("wrench", "press", "mallet")


def make_sentence(draw):
    """One form has an entity inside another, and one has its tool before its part."""
    part, other = draw.sample(PARTS, 2)
    tool, opening = draw.choice(TOOLS), ["then"] * draw.randrange(3)
    text, spans, links = draw.choice(
        [
            (f"fit the {part} to the {other}", [(2, 3, "Component"), (5, 6, "Component")], [(0, 1, "fitting")]),
            (f"tighten {part} with a {tool}", [(1, 2, "Component"), (4, 5, "Tool")], [(1, 0, "tightening")]),
            (f"use a {tool} on {part}", [(2, 3, "Tool"), (4, 5, "Component")], [(0, 1, "tightening")]),
            (f"wipe the spare {part}", [(2, 4, "Component"), (3, 4, "Component")], [(0, 1, "is a")]),
            ("wait a minute", [], []),
        ]
    )
    return Sentence(
        tokens=(*opening, *text.split()),
        entities=[Entity(start=start + len(opening), end=end + len(opening), type=kind) for start, end, kind in spans],
        relations=[Relation(head=head, tail=tail, type=kind) for head, tail, kind in links],
    )


@pytest.fixture(scope="session")
def make_sentences():
    def make(count, seed):
        draw = random.Random(seed)
        return [make_sentence(draw) for _ in range(count)]

    return make


@pytest.fixture(scope="session")
def write_lines():
    def write(path, sentences):
        path.parent.mkdir(exist_ok=True)
        unsure = {"__all__": {"probability"}}
        lines = (sentence.model_dump(exclude={"entities": unsure, "relations": unsure}) for sentence in sentences)
        path.write_text("".join(f"{json.dumps(line)}\n" for line in lines))
        return path

    return write


@pytest.fixture(scope="session")
def encoder(tmp_path_factory, make_sentences):
    folder = tmp_path_factory.mktemp("tiny-roberta")
    pieces = ByteLevelBPETokenizer()
    texts = [" " + " ".join(sentence.tokens) for sentence in make_sentences(200, 0)]
    pieces.train_from_iterator(texts, vocab_size=330, special_tokens=["<s>", "<pad>", "</s>"], show_progress=False)
    pieces.post_processor = processors.RobertaProcessing(("</s>", 2), ("<s>", 0))
    pieces.save(str(folder / "tokenizer.json"))
    PreTrainedTokenizerFast(tokenizer_file=str(folder / "tokenizer.json")).save_pretrained(folder)
    torch.manual_seed(0)
    torch.set_num_threads(1)
    sizes = {"hidden_size": 64, "intermediate_size": 64, "num_hidden_layers": 2, "num_attention_heads": 2}
    RobertaModel(RobertaConfig(vocab_size=330, max_position_embeddings=50, **sizes)).save_pretrained(folder)
    return str(folder)


@pytest.fixture(scope="session")
def model(tmp_path_factory, encoder, make_sentences):
    folder = tmp_path_factory.mktemp("extractor")
    options = {"encoder": encoder, "adversarial": True, "minutes": 60, "seed": 0, "report": print}
    train(make_sentences(280, 1), make_sentences(40, 2), folder, **options)
    return folder


@pytest.fixture(scope="session")
def extractor(model):
    return Extractor.load(model, threads=1)
