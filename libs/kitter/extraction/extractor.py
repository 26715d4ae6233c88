"""Run a trained extractor through ONNX Runtime."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from kitter.errors import BadInput
from kitter.extraction.card import Card
from kitter.extraction.pieces import Cutter, Window, encoder_inputs, padded
from kitter.extraction.sentences import Entity, Relation, Sentence, tokenize
from kitter.files.models import open_network, read_card, read_files

TOKENIZER_FILE = "tokenizer.json"
ENTITIES_FILE = "entities.onnx"
RELATIONS_FILE = "relations.onnx"

_WINDOWS_A_BATCH = 16
_MOST_ENTITIES_A_TOKEN = 2


class Extractor:
    def __init__(self, card: Card, files: Mapping[str, bytes], threads: int = 2) -> None:
        self.card = card
        self._cutter = Cutter(files[TOKENIZER_FILE].decode(), card.max_pieces)
        self._entity_network = open_network(files[ENTITIES_FILE], threads)
        self._relation_network = open_network(files[RELATIONS_FILE], threads)
        self._rules = set(card.labels.rules)

    @classmethod
    def load(cls, folder: Path, threads: int = 2) -> "Extractor":
        card = read_card(folder, Card, "an extractor")
        files = read_files(folder, card.files)
        try:
            extractor = cls(card, files, threads)
            extractor.read(["Fit the cover"])
        except Exception as error:  # The errors of ONNX Runtime and of tokenizers share no other base.
            raise BadInput(f"{folder}: the model does not run: {error}") from error
        return extractor

    def read(self, texts: Iterable[str]) -> list[Sentence]:
        """`extract` for plain sentences."""
        return self.extract([tokenize(text) for text in texts])

    def extract(self, sentences: Sequence[Sequence[str]]) -> list[Sentence]:
        """Each list of tokens with its entities, from left to right, and the relations between them."""
        windows = [(index, window) for index, tokens in enumerate(sentences) for window in self._cutter.windows(tokens)]
        by_length = sorted(range(len(windows)), key=lambda position: len(windows[position][1].pieces))
        found: dict[int, tuple[list[Entity], list[Relation]]] = {}
        for start in range(0, len(windows), _WINDOWS_A_BATCH):
            batch = by_length[start : start + _WINDOWS_A_BATCH]
            found.update(zip(batch, self._search([windows[position][1] for position in batch]), strict=True))
        entities: list[list[Entity]] = [[] for _ in sentences]
        relations: list[list[Relation]] = [[] for _ in sentences]
        for position, (index, window) in enumerate(windows):
            own_entities, own_relations = found[position]
            before = len(entities[index])
            entities[index] += [entity.moved(window.first_token) for entity in own_entities]
            relations[index] += [
                r.model_copy(update={"head": r.head + before, "tail": r.tail + before}) for r in own_relations
            ]
        return [
            Sentence(tokens=tuple(tokens), entities=tuple(entities[index]), relations=tuple(relations[index]))
            for index, tokens in enumerate(sentences)
        ]

    def _search(self, windows: Sequence[Window]) -> Iterator[tuple[list[Entity], list[Relation]]]:
        span_logits, states = self._entity_network(*encoder_inputs(windows))
        entities = [self._entities(_sigmoid(span_logits[row]), len(w.bounds)) for row, w in enumerate(windows)]
        types = self.card.labels.entities
        spans = padded([[(e.start, e.end - 1, types.index(e.type)) for e in own] for own in entities], width=3)
        (pair_logits,) = self._relation_network(states, spans)
        return ((own, self._relations(_sigmoid(pair_logits[row]), own)) for row, own in enumerate(entities))

    def _entities(self, probabilities: NDArray[np.float32], token_count: int) -> list[Entity]:
        """From [types, first token, last token]. Where two entities cannot both be there, the likelier is."""
        best = probabilities.max(axis=0)
        spans = sorted(np.argwhere(best > self.card.threshold).tolist(), key=lambda span: -best[*span])
        kept: list[Entity] = []
        for start, last in spans[: _MOST_ENTITIES_A_TOKEN * token_count]:
            if self.card.labels.overlap or not any(start < other.end and other.start <= last for other in kept):
                kind = self.card.labels.entities[probabilities[:, start, last].argmax()]
                kept.append(Entity(start=start, end=last + 1, type=kind, probability=_rounded(best[start, last])))
        return sorted(kept, key=lambda entity: (entity.start, entity.end))

    def _relations(self, probabilities: NDArray[np.float32], entities: Sequence[Entity]) -> list[Relation]:
        """From [types, head, tail]. Only entities of types that training saw so related can be."""
        types = self.card.labels.relations
        sure = np.array([entity.probability for entity in entities], np.float32)
        # The network takes the entities for granted, but a relation is only right if they are.
        probabilities = probabilities[: len(types), : len(sure), : len(sure)] * sure[:, None] * sure
        return [
            Relation(head=head, tail=tail, type=types[kind], probability=_rounded(probabilities[kind, head, tail]))
            for kind, head, tail in np.argwhere(probabilities > self.card.threshold).tolist()
            if (entities[head].type, types[kind], entities[tail].type) in self._rules
        ]


def _sigmoid(logits: NDArray[np.float32]) -> NDArray[np.float32]:
    return np.exp(-np.logaddexp(0, -logits))


def _rounded(probability: float) -> float:
    return round(float(probability), 4)
