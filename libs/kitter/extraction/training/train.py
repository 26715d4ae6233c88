"""From a folder of labelled sentences to a model's folder."""

import hashlib
import random
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import torch
import transformers

from kitter.errors import BadInput
from kitter.extraction.card import Card, Labels
from kitter.extraction.extractor import ENTITIES_FILE, RELATIONS_FILE, TOKENIZER_FILE, Extractor
from kitter.extraction.metrics import f1_scores
from kitter.extraction.pieces import Cutter
from kitter.extraction.sentences import Sentence
from kitter.extraction.training.examples import Batch, examples_of, with_varied_openings
from kitter.extraction.training.fitting import fit
from kitter.extraction.training.networks import EntityNetwork, RelationNetwork
from kitter.files.models import checksums, make_room, write_model
from kitter.links.training.export import module_to_onnx

_ENCODER_KINDS = ("roberta", "xlm-roberta", "bert")
_MAX_PIECES = 256
_MOST_VALIDATED = 300
# What is kept back to export, measure and write the model.
_FINISHING_S = 60
_FINISHING_SHARE = 0.3


@dataclass(frozen=True)
class Encoder:
    network: transformers.PreTrainedModel
    tokenizer_json: str
    max_pieces: int


def train(
    sentences: Sequence[Sentence],
    valid: Sequence[Sentence],
    out: Path,
    *,
    encoder: str,
    adversarial: bool,
    minutes: float,
    seed: int,
    report: Callable[[str], None],
) -> Card:
    """`valid` only gives the card its metrics, and may be empty."""
    until_s = time.monotonic() + 60 * minutes - min(_FINISHING_S, _FINISHING_SHARE * 60 * minutes)
    make_room(out, Card, "an extractor")
    torch.manual_seed(seed)
    labels, loaded = Labels.of(sentences), load_encoder(encoder)
    cutter = Cutter(loaded.tokenizer_json, loaded.max_pieces)
    examples = [example for each in with_varied_openings(sentences) for example in examples_of(each, cutter, labels)]
    size = loaded.network.config.hidden_size
    entities = EntityNetwork(loaded.network, len(labels.entities))
    relations = RelationNetwork(size, len(labels.entities), max(len(labels.relations), 1))
    report(f"{len(sentences)} sentences, {len(labels.entities)} entity types, {len(labels.relations)} relation types")
    steps = fit(entities, relations, examples, adversarial=adversarial, seed=seed, until_s=until_s, report=report)

    batch = Batch.of(examples[:2], torch.device("cpu"))
    files = {
        TOKENIZER_FILE: loaded.tokenizer_json.encode(),
        ENTITIES_FILE: module_to_onnx(entities, [batch.pieces, batch.bounds], ["spans", "states"]),
        RELATIONS_FILE: module_to_onnx(relations, [torch.zeros(*batch.bounds.shape[:2], size), batch.spans], ["pairs"]),
    }
    sums = checksums(files)
    card = Card(
        version=_sha256("".join(sums.values()))[:12],
        encoder=Path(encoder).resolve().name if Path(encoder).is_dir() else encoder,
        adversarial=adversarial,
        seed=seed,
        steps=steps,
        data_sha256=_sha256("".join(sentence.model_dump_json() for sentence in sentences)),
        labels=labels,
        max_pieces=loaded.max_pieces,
        files=sums,
    )
    if valid:
        valid = random.Random(0).sample(valid, min(len(valid), _MOST_VALIDATED))
        found = Extractor(card, files).extract([sentence.tokens for sentence in valid])
        card = card.model_copy(update={"metrics": f1_scores(found, valid)})
    write_model(out, card, files)
    return card


def load_encoder(name: str) -> Encoder:
    """A name on the Hugging Face Hub, or a folder. Neither its code nor a pickle of its weights is ever run."""
    transformers.logging.set_verbosity_error()  # type: ignore[no-untyped-call]
    transformers.logging.disable_progress_bar()  # type: ignore[no-untyped-call]
    try:
        tokenizer = transformers.AutoTokenizer.from_pretrained(name, trust_remote_code=False)
        network = transformers.AutoModel.from_pretrained(
            name, trust_remote_code=False, use_safetensors=True, attn_implementation="eager", dtype=torch.float32
        )
    except (OSError, ValueError) as error:
        raise BadInput(f"--encoder {name}: cannot be loaded: {str(error).splitlines()[0]}") from error
    if (kind := network.config.model_type) not in _ENCODER_KINDS:
        raise BadInput(f"--encoder {name}: is of the kind {kind}, and not one of {', '.join(_ENCODER_KINDS)}")
    # RoBERTa numbers its positions from 2.
    max_pieces = min(_MAX_PIECES, network.config.max_position_embeddings - 2)
    return Encoder(network, tokenizer.backend_tokenizer.to_str(), max_pieces)


def _sha256(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()
