"""Facts as numbers: a vocabulary of names, and a graph that can be walked in both directions."""

from collections.abc import Iterable
from functools import cached_property

import numpy as np
from scipy import sparse

from kitter.errors import BadInput, NotFound, unknown_name
from kitter.links.arrays import Flags, Floats, Ints, spans

Fact = tuple[str, str, str]

MAX_ENTITIES_TIMES_RELATIONS = 50_000_000
SCORES_PER_BATCH = 2_000_000


class Vocabulary:
    """Numbers for the names of entities and relations, in order of first mention."""

    def __init__(self, entities: Iterable[str], relations: Iterable[str]) -> None:
        self.entities = list(dict.fromkeys(entities))
        self.relations = list(dict.fromkeys(relations))
        self.entity_ids = dict(zip(self.entities, range(len(self.entities)), strict=True))
        self.relation_ids = dict(zip(self.relations, range(len(self.relations)), strict=True))

    def with_entities_of(self, facts: Iterable[Fact]) -> "Vocabulary":
        """A vocabulary in which the present names keep their numbers."""
        return Vocabulary([*self.entities, *(name for head, _, tail in facts for name in (head, tail))], self.relations)

    def entity(self, name: str) -> int:
        if name not in self.entity_ids:
            raise NotFound(unknown_name("entity", name, self.entities))
        return self.entity_ids[name]

    def relation(self, name: str) -> int:
        if name not in self.relation_ids:
            raise NotFound(unknown_name("relation", name, self.relations))
        return self.relation_ids[name]

    def encode(self, facts: Iterable[Fact]) -> Ints:
        """Rows of head, relation and tail. A fact of an unknown relation can tell a model nothing, and is left out."""
        entities, relations = self.entity_ids, self.relation_ids
        rows = [(entities[h], relations[r], entities[t]) for h, r, t in facts if r in relations]
        return np.array(rows, dtype=np.int64).reshape(-1, 3)

    def decode(self, head: int, relation: int, tail: int) -> Fact:
        """The fact as it was stated, also for an edge that runs against it."""
        if relation >= len(self.relations):
            head, relation, tail = tail, relation - len(self.relations), head
        return self.entities[head], self.relations[relation], self.entities[tail]


class Graph:
    """Each fact as two edges. Of R relations, `r + R` is the inverse of `r`, so every query asks for a tail."""

    def __init__(self, facts: Ints, entity_count: int, relation_count: int) -> None:
        if entity_count * relation_count > MAX_ENTITIES_TIMES_RELATIONS:
            raise BadInput(
                f"{entity_count:,} entities times {relation_count:,} relations is over the limit of "
                f"{MAX_ENTITIES_TIMES_RELATIONS:,}"
            )
        self.facts = facts
        self.entity_count = entity_count
        self.relation_count = relation_count
        heads, relations, tails = self.both_ways(facts).T
        keys = np.sort((relations * entity_count + heads) * entity_count + tails)
        self._rows, tails = np.divmod(keys[np.diff(keys, prepend=-1) > 0], entity_count)
        degrees = np.bincount(self._rows, minlength=2 * relation_count * entity_count).astype(np.int32)
        self.degrees = degrees.reshape(-1, entity_count)
        """How many edges of each relation leave each entity."""
        starts = np.zeros(len(degrees) + 1, dtype=np.int32)
        np.cumsum(degrees, out=starts[1:])
        self.steps = sparse.csr_array(
            (1 / degrees[self._rows].astype(np.float32), tails.astype(np.int32), starts),
            shape=(len(degrees), entity_count),
        )
        """Row `relation * entity_count + head`: where one random step along that relation ends."""

    def __deepcopy__(self, _: object) -> "Graph":
        """A graph never changes, so the copies of a network share theirs."""
        return self

    @property
    def batch_size(self) -> int:
        """How many queries to score against every entity at once."""
        return min(max(SCORES_PER_BATCH // self.entity_count, 1), 256)

    def with_facts(self, facts: Ints) -> "Graph":
        """Other facts between the same entities."""
        return Graph(facts, self.entity_count, self.relation_count)

    def inverse(self, relations: Ints) -> Ints:
        return (relations + self.relation_count) % (2 * self.relation_count)

    def both_ways(self, facts: Ints) -> Ints:
        """Each fact, followed by its inverse."""
        inverses = facts[:, ::-1] + np.array([0, self.relation_count, 0])
        return np.stack([facts, inverses], axis=1).reshape(-1, 3)

    def tails(self, head: int, relation: int) -> Ints:
        row = relation * self.entity_count + head
        tails: Ints = self.steps.indices[self.steps.indptr[row] : self.steps.indptr[row + 1]]
        return tails

    def answers(self, heads: Ints, relations: Ints) -> tuple[Ints, Ints]:
        """The known answers to a batch of queries, as an index into its table of scores."""
        queries, edges = spans(self.steps.indptr[relations * self.entity_count + heads], self.degrees[relations, heads])
        return queries, self.steps.indices[edges]

    def holds(self, facts: Ints) -> Flags:
        heads, relations, tails = facts.T
        queries, known = self.answers(heads, relations)
        return np.bincount(queries[known == tails[queries]], minlength=len(facts)) > 0

    @cached_property
    def edges(self) -> Ints:
        """Every edge as head, relation and tail, sorted in that order."""
        relations, heads = np.divmod(self._rows, self.entity_count)
        return np.column_stack([heads, relations, self.steps.indices])[np.argsort(heads, kind="stable")]

    @cached_property
    def edge_starts(self) -> Ints:
        """Where each entity's rows of `edges` begin, and where the last ones end."""
        return np.concatenate([[0], np.cumsum(np.bincount(self.steps.indices, minlength=self.entity_count))])

    @cached_property
    def irreflexive(self) -> Flags:
        """Whether each directed relation hardly ever joins an entity to itself."""
        heads, relations, tails = self.facts.T
        loops, facts = (
            np.bincount(each, minlength=self.relation_count) for each in (relations[heads == tails], relations)
        )
        return np.tile(1000 * loops <= facts, 2)

    @cached_property
    def log_degrees(self) -> Floats:
        """Of each entity, over all relations."""
        return np.log1p(np.diff(self.edge_starts), dtype=np.float32)

    def edges_from(self, heads: Ints) -> tuple[Ints, Ints]:
        """The position in `heads` and the row of `edges`, for each edge that leaves one of them."""
        starts = self.edge_starts[heads]
        return spans(starts, self.edge_starts[heads + 1] - starts)

    @cached_property
    def profiles(self) -> sparse.csr_array:
        """An entity without its name: which relations it has, and then how often. Shape [entities, 4 R]."""
        relations, heads = np.divmod(self._rows[np.diff(self._rows, prepend=-1) > 0], self.entity_count)
        values = np.concatenate([np.ones(len(heads)), np.log(self.degrees[relations, heads]) / 2], dtype=np.float32)
        columns = np.concatenate([relations, relations + 2 * self.relation_count])
        return sparse.csr_array(
            (values, (np.tile(heads, 2), columns)), shape=(self.entity_count, 4 * self.relation_count)
        )
