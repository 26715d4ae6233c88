"""Read facts and entity types from files, and a folder of them as a data set."""

import hashlib
import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from kitter.errors import BadInput
from kitter.files.fact_tables import Layout, read_rows
from kitter.links.graph import Fact

_TYPES = Layout(required=("entity", "type"), optional=())


@dataclass(frozen=True)
class Dataset:
    """What a model learns from. Without `valid`, training holds some of `train` back."""

    train: Sequence[Fact]
    valid: Sequence[Fact] = ()
    valid_negatives: Sequence[Fact] = ()
    types: Mapping[str, Sequence[str]] = field(default_factory=dict)

    @staticmethod
    def read(folder: Path) -> "Dataset":
        types = defaultdict(list)
        if (folder / "entity_types.tsv").exists():
            for _, (entity, kind) in read_rows(folder / "entity_types.tsv", _TYPES):
                types[entity].append(kind)
        return Dataset(
            read_facts(folder / "train.tsv"),
            read_facts_if_there(folder / "valid.tsv"),
            read_facts_if_there(folder / "valid_negatives.tsv"),
            dict(types),
        )

    def sha256(self) -> str:
        return hashlib.sha256(json.dumps(vars(self), sort_keys=True).encode()).hexdigest()


def read_facts(path: Path) -> list[Fact]:
    """Each fact once, in the file's order."""
    if facts := _facts(path):
        return facts
    raise BadInput(f"{path}: holds no facts")


def read_facts_if_there(path: Path) -> list[Fact]:
    return _facts(path) if path.exists() else []


def _facts(path: Path) -> list[Fact]:
    return list(dict.fromkeys((row[0], row[1], row[2]) for _, row in read_rows(path)))


def types_by_role(facts: Iterable[Fact]) -> dict[str, list[str]]:
    """Types for a graph with a schema: roles, such as the tail of `picks`, are one type if an entity has both."""
    from scipy.cluster.hierarchy import DisjointSet

    roles, first_roles = DisjointSet(), dict[str, str]()
    for head, relation, tail in facts:
        for entity, role in ((head, f"head of {relation}"), (tail, f"tail of {relation}")):
            roles.add(role)
            roles.merge(first_roles.setdefault(entity, role), role)
    return {entity: [roles[role]] for entity, role in first_roles.items()}


def leak_warnings(train: Sequence[Fact], held_out: Sequence[Fact], name: str) -> Iterator[str]:
    """Say how many of the held-out facts the training facts give away, as they are or the other way round."""
    if repeated := len(set(held_out) & set(train)):
        yield f"{repeated} of the {len(held_out)} {name} facts are also training facts, so figures on them mislead"
    wanted = {(tail, head) for head, _, tail in held_out if head != tail}
    relations_back = defaultdict(list)
    for head, relation, tail in train:
        if (head, tail) in wanted:
            relations_back[tail, head].append(relation)
    mirrored = [(fact, (fact[1], back)) for fact in held_out for back in relations_back.get((fact[0], fact[2]), ())]
    held_counts, train_counts = (Counter(relation for _, relation, _ in facts) for facts in (held_out, train))
    # A pair that is joined both ways now and then is chance. Mostly so, it is one relation under two names.
    inverses = {
        (relation, back)
        for (relation, back), count in Counter(pair for _, pair in mirrored).items()
        if 2 * count > min(held_counts[relation], train_counts[back])
    }
    if leaked := {fact for fact, pair in mirrored if pair in inverses}:
        yield (
            f"the inverses of {len(leaked)} of the {len(held_out)} {name} facts are training facts, which makes them "
            f"easy; one is {' '.join(min(leaked))}"
        )
