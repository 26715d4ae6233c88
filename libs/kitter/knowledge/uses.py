"""Find where a part, a tool or a material is used."""

from typing import NamedTuple

from kitter.knowledge.facts import ACCEPTED, REJECTED, SAME_AS, link_of
from kitter.knowledge.graph import Graph, list_facts
from kitter.recipes.facts import PREFIXES, USES_MATERIAL, USES_TOOL
from kitter.v1.fact_pb2 import Triple
from kitter.v1.graph_pb2 import ListFactsRequest


class Use(NamedTuple):
    user: str
    """A product, a step, or whatever an imported fact has as its head."""
    relation: str
    name: str
    """As the user knows it, which may be a merged name."""
    quantity: int
    """0 if it is not known."""
    accepted: bool


def uses_of(graph: Graph, name: str) -> list[Use]:
    uses: dict[tuple[str, str, str], Use] = {}
    for tail in (name, PREFIXES[USES_TOOL] + name, PREFIXES[USES_MATERIAL] + name) if name else ():
        for fact in list_facts(graph, ListFactsRequest(pattern=Triple(tail=tail))):
            link = link_of(fact.triple)
            if fact.status != REJECTED and link[1] != SAME_AS:
                use = Use(*link, fact.count, fact.status == ACCEPTED)
                uses[link] = max(use, uses.get(link, use), key=lambda each: (each.accepted, each.quantity))
    return sorted(uses.values())
