"""A data set in numbers, with the validation that every stage of training shares."""

from dataclasses import dataclass

import numpy as np

from kitter.links.arrays import Ints
from kitter.links.graph import Graph
from kitter.links.metrics import entity_ranks
from kitter.links.ranker import Ranker
from kitter.links.scorers import Scorer
from kitter.links.type_rules import TypeRules

FACTS_PER_CHECK = 600


@dataclass(frozen=True)
class Problem:
    graph: Graph
    """The training facts."""
    valid: Ints
    """In random order."""
    truth: Graph
    """The training and validation facts."""
    types: TypeRules

    def ranker(self, scorer: Scorer) -> Ranker:
        return Ranker(scorer, self.types, self.graph)

    def validation_score(self, scorer: Scorer) -> float:
        """The mean of one over the rank's root, which minds less than MRR that test facts cannot be filtered here."""
        edges = self.graph.both_ways(self.valid[:FACTS_PER_CHECK])
        return float(np.mean(entity_ranks(self.ranker(scorer), edges, self.truth) ** -0.5))
