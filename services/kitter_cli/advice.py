"""Consult the link model about a recipe, and pass its answers to review."""

from collections.abc import Iterable
from pathlib import Path

from kitter.errors import needing_extra
from kitter.knowledge.facts import REJECTED, link_of
from kitter.knowledge.graph import Graph, list_facts
from kitter.recipes.model import Recipe
from kitter.settings import read_settings
from kitter.upgrades.shelf import Shelf
from kitter.v1.graph_pb2 import Fact, ListFactsRequest

with needing_extra("inference"):
    from kitter.links.predictor import Predictor
    from kitter.recipes.advice import model_source, proposals_of
    from kitter.recipes.findings import Finding, model_findings


class Adviser:
    def __init__(self, model: Path | None) -> None:
        self._predictor = Predictor.load(model or Shelf.of(read_settings(), "links").serving())
        self.source = model_source(self._predictor)

    def findings(self, recipe: Recipe) -> list[Finding]:
        return model_findings(recipe, self._predictor)

    def proposals(self, recipe: Recipe) -> list[Fact]:
        return proposals_of(recipe, self.findings(recipe), self.source)


def unrejected(graph: Graph, findings: Iterable[Finding]) -> list[Finding]:
    rejected = {link_of(fact.triple) for fact in list_facts(graph, ListFactsRequest(status=REJECTED))}
    return [finding for finding in findings if finding.fact not in rejected]
