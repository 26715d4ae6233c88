"""Which types of entity a relation may join."""

from collections.abc import Collection, Mapping, Sequence

import numpy as np
from scipy import sparse

from kitter.links.arrays import Flags, Ints
from kitter.links.graph import Graph


class TypeRules:
    """Allows a link if some type of its head and some type of its tail are joined by that relation in a known fact.

    An entity with no type is allowed anywhere, and so is everything under a relation with no rule.
    """

    def __init__(self, memberships: Ints, rules: Ints, relation_count: int) -> None:
        """`memberships` has rows of entity and type; `rules` of head type, relation and tail type."""
        self.memberships, self.rules = memberships, rules
        entity_count, self._type_count = (memberships.max(axis=0, initial=0) + 1).tolist()
        self._untyped = entity_count
        self._members = _table(memberships, (entity_count + 1, self._type_count))
        self._is_untyped = np.diff(self._members.indptr) == 0
        self._by_type = Graph(rules, self._type_count, relation_count)
        self._allowed: dict[tuple[int, bytes], Flags] = {}

    @staticmethod
    def learn(graph: Graph, entities: Sequence[str], types: Mapping[str, Collection[str]], valid: Ints) -> "TypeRules":
        """Take the rules from the facts of `graph`. A relation whose `valid` facts break its rules gets none."""
        numbers = {name: number for number, name in enumerate(sorted({t for ts in types.values() for t in ts}))}
        rows = sorted((entity, numbers[t]) for entity, name in enumerate(entities) for t in types.get(name, ()))
        memberships = np.array(rows, dtype=np.int64).reshape(-1, 2)
        members = _table(memberships, (graph.entity_count, max(len(numbers), 1)))
        found = []
        for relation in range(graph.relation_count):
            heads, _, tails = graph.facts[graph.facts[:, 1] == relation].T
            head_types, tail_types = (members[heads].T @ members[tails]).nonzero()
            found.append(np.column_stack([head_types, np.full(len(head_types), relation), tail_types]))
        rules = np.concatenate(found, dtype=np.int64)
        broken = valid[~TypeRules(memberships, rules, graph.relation_count).allow(valid), 1]
        return TypeRules(memberships, rules[~np.isin(rules[:, 1], broken)], graph.relation_count)

    def without_rules(self) -> "TypeRules":
        return TypeRules(self.memberships, self.rules[:0], self._by_type.relation_count)

    def __bool__(self) -> bool:
        return len(self.rules) > 0

    def allowed_tails(self, heads: Ints, relations: Ints, tails: Ints) -> Flags:
        """Whether each query may have each of `tails` as its answer."""
        rows = np.stack([self._row(*query) for query in zip(heads.tolist(), relations.tolist(), strict=True)])
        return rows.take(tails, axis=1, mode="clip")

    def allow(self, facts: Ints) -> Flags:
        if not self:
            return np.ones(len(facts), bool)
        return np.array([self._row(h, r)[min(t, self._untyped)] for h, r, t in facts.tolist()], dtype=bool)

    def _row(self, head: int, relation: int) -> Flags:
        head = min(head, self._untyped)
        head_types = self._members.indices[self._members.indptr[head] : self._members.indptr[head + 1]]
        key = relation, head_types.tobytes()
        if key not in self._allowed:
            if not len(head_types):
                head_types = np.arange(self._type_count)
            _, tail_types = self._by_type.answers(head_types, np.full(len(head_types), relation))
            typed = self._members @ np.bincount(tail_types, minlength=self._type_count) > 0
            self._allowed[key] = typed | self._is_untyped | (not self._by_type.degrees[relation].any())
        return self._allowed[key]


def _table(cells: Ints, shape: tuple[int, int]) -> sparse.csr_array:
    return sparse.csr_array((np.ones(len(cells), np.int64), tuple(cells.T)), shape)
