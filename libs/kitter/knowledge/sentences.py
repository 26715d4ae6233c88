"""Turn an extractor's findings into proposals, and reviewed facts back into sentences to train it on."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby, product

from kitter.extraction.sentences import Entity, Relation, Sentence, tokenize
from kitter.knowledge.facts import ACCEPTED, PROPOSED, link_of, proposal
from kitter.recipes.facts import bare_name
from kitter.v1.graph_pb2 import Fact

UNTYPED = "entity"

_Span = tuple[int, int]


def proposals_from(sentence: Sentence, source: str, place: str) -> Iterator[Fact]:
    for relation in sentence.relations:
        head, tail = sentence.entities[relation.head], sentence.entities[relation.tail]
        yield proposal(
            (sentence.words(head), relation.type, sentence.words(tail)),
            source=source,
            confidence=min(relation.probability, head.probability, tail.probability),
            head_type=head.type,
            tail_type=tail.type,
            place=place,
            sentence=" ".join(sentence.tokens),
        )


def reviewed_sentences(facts: Sequence[Fact]) -> tuple[list[Sentence], int]:
    """Also returns how many sentences are left out, since a label that is open or missing would teach an error."""
    true = {link_of(fact.triple) for fact in facts if fact.status == ACCEPTED}
    cited = defaultdict(list)
    for fact in facts:
        if fact.sentence:
            cited[tokenize(fact.sentence)].append(fact)
    sentences = []
    for tokens, own in sorted(cited.items(), key=lambda item: item[0]):
        is_open = any(fact.status == PROPOSED and link_of(fact.triple) not in true for fact in own)
        if not is_open and (sentence := _labelled(tokens, (fact for fact in own if link_of(fact.triple) in true))):
            sentences.append(sentence)
    return sentences, len(cited) - len(sentences)


def _labelled(tokens: tuple[str, ...], facts: Iterable[Fact]) -> Sentence | None:
    """A sentence does not name the step that it describes, so a step's fact labels its tail alone."""
    entities: dict[Entity, int] = {}
    relations: dict[Relation, None] = {}

    def number(span: _Span, kind: str) -> int:
        return entities.setdefault(Entity(start=span[0], end=span[1], type=kind or UNTYPED), len(entities))

    best_worded = {link_of(fact.triple): fact for fact in sorted(facts, key=lambda f: len(f.head_words + f.tail_words))}
    for (head, relation, tail), fact in best_worded.items():
        heads = _spans(tokens, fact.head_words or head)
        tails = _spans(tokens, fact.tail_words or bare_name(relation, tail))
        pairs = [(one, other) for one, other in product(heads, tails) if one != other]
        if pairs:
            one, other = min(pairs, key=lambda pair: abs(pair[0][0] - pair[1][0]))
            ends = number(one, fact.head_type), number(other, fact.tail_type)
            relations[Relation(head=ends[0], tail=ends[1], type=relation)] = None
        elif fact.head_type == "step" and (spans := tails or _shortened(tokens, bare_name(relation, tail))):
            for span in spans:
                number(span, fact.tail_type)
        else:
            return None
    return Sentence(tokens=tokens, entities=tuple(entities), relations=tuple(relations))


def _spans(tokens: Sequence[str], name: str) -> list[_Span]:
    """Where the tokens spell `name`, whatever their case, hyphens and plural."""
    letters = [re.sub(r"[\W_]", "", token.casefold()) for token in tokens]
    wanted = re.sub(r"[\W_]", "", name.casefold())
    spans = []
    for start in (start for start in range(len(tokens)) if letters[start]):
        spelt = ""
        for end in range(start, len(tokens)):
            spelt += letters[end]
            if spelt in (wanted, f"{wanted}s", f"{wanted}es"):
                spans.append((start, end + 1))
            if len(spelt) >= len(wanted):
                break
    return spans


def _shortened(tokens: Sequence[str], name: str) -> list[_Span]:
    """The longest run of the name's own words: a manual says `mono cable` for `3.5 mm mono cable, 6 foot`."""
    words = {word.removesuffix("s") for word in tokenize(name.casefold()) if word[0].isalnum()}
    runs = groupby(range(len(tokens)), key=lambda index: tokens[index].casefold().removesuffix("s") in words)
    spans = [(run[0], run[-1] + 1) for run in (list(indices) for is_named, indices in runs if is_named)]
    worded = [span for span in spans if any(token.isalpha() and len(token) > 3 for token in tokens[slice(*span)])]
    return sorted(worded, key=lambda span: span[0] - span[1])[:1]
