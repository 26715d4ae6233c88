"""Propose merges for the things that the graph has under two names."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from kitter.alignment import find_duplicates
from kitter.knowledge.facts import SAME_AS, Link, link_of, proposal
from kitter.knowledge.ontology import Ontology
from kitter.recipes.facts import HAS_NAME, HAS_NUMBER, bare_name
from kitter.v1.graph_pb2 import Fact

SOURCE = "model:alignment"
_REASONS_A_NAME = 3
_NAMED_BY_RECIPES = {"process", "product", "step_kind", "designation"}


def proposed_merges(facts: Sequence[Fact], ontology: Ontology, least: float) -> Iterator[Fact]:
    """Each merges the name with fewer facts into the other.

    Links from products and steps are no evidence: the two parts that one step takes in two variants are alternatives.
    """
    types: dict[str, str] = {}
    around: dict[str, list[Link]] = defaultdict(list)
    for fact in facts:
        for name, kind in ((fact.triple.head, fact.head_type), (fact.triple.tail, fact.tail_type)):
            types[name] = kind or types.get(name, "")
            around[name].append(link_of(fact.triple))
    things = {name for name, kind in types.items() if _NAMED_BY_RECIPES.isdisjoint(ontology.lineage(kind))}
    evidence = [(name, "name", _value(name.removeprefix(f"{types[name]}:"))) for name in things]
    for head, relation, tail in (link_of(fact.triple) for fact in facts):
        if head in things and relation in (HAS_NAME, HAS_NUMBER):
            evidence.append((head, relation, _value(bare_name(relation, tail))))
        elif head in things and tail in things:
            evidence.append((head, relation, tail))
    for match in find_duplicates(evidence, least=least):
        kept, duplicate = sorted((match.left, match.right), key=lambda name: -len(around[name]))
        if not ontology.exclude_each_other(types[kept], types[duplicate]):
            because = around[duplicate][:_REASONS_A_NAME] + around[kept][:_REASONS_A_NAME]
            yield proposal((duplicate, SAME_AS, kept), source=SOURCE, confidence=match.probability, because=because)


def _value(text: str) -> str:
    return f'"{text}"'
