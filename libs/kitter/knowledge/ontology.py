"""The types of entity, the relations, and which types each relation may join."""

import re
import unicodedata
from collections.abc import Iterator, Mapping
from functools import cache
from pathlib import Path
from typing import Annotated, TypeVar

from pydantic import AfterValidator, Field

from kitter.errors import BadInput, unknown_name
from kitter.files.documents import Document, YamlFile
from kitter.recipes.model import Name, Text


def term(name: str) -> str:
    """One spelling for `Has Part`, `has-part`, `hasPart` and `HAS_PART`."""
    plain = unicodedata.normalize("NFKC", name).strip().removesuffix(".")
    return re.sub(r"(?<=[a-z])(?=[A-Z])|[-_\s]+", "_", plain).casefold()


Term = Annotated[Name, AfterValidator(term)]


class EntityType(Document):
    is_a: Term | None = None
    also: tuple[Term, ...] = ()
    """Other names for it."""
    about: Text | None = None


class Relation(Document):
    heads: tuple[Term, ...] = Field(default=(), alias="from")
    tails: tuple[Term, ...] = Field(default=(), alias="to")
    """The types, with their subtypes, that may stand at each end. Empty: any."""
    also: tuple[Term, ...] = ()
    about: Text | None = None

    model_config = Document.model_config | {"serialize_by_alias": True}


Entry = TypeVar("Entry", bound=EntityType | Relation)


class OntologyFile(Document):
    format: Annotated[int, Field(ge=1, le=1)] = 1
    closed: bool = False
    """Refuse facts with a relation or type that is not listed, which otherwise pass unchecked."""
    types: dict[Term, EntityType] = Field(default_factory=dict)
    relations: dict[Term, Relation] = Field(default_factory=dict)


class Ontology:
    """kitter's own ontology with a plant's additions. These can widen a rule but never narrow it."""

    def __init__(self, extension: OntologyFile) -> None:
        base = _read("ontology.yaml")
        if repeated := sorted(extension.types.keys() & base.types.keys()):
            raise BadInput(f"types.{repeated[0]}: kitter defines this type; give yours another name, with 'is_a'")
        optional = _read("manipulation.yaml")
        self.closed = extension.closed
        self.types = base.types | _not_taken(optional.types, extension.types) | extension.types
        self.relations = base.relations | _not_taken(optional.relations, extension.relations)
        self.relations |= {
            name: _widened(base.relations[name], added) if name in base.relations else added
            for name, added in extension.relations.items()
        }
        self._type_names = _names("types", self.types)
        self._relation_names = _names("relations", self.relations)
        self._lineages = {name: tuple(self._ancestors(name)) for name in self.types}
        for name, relation in extension.relations.items():
            for kind in (*relation.heads, *relation.tails):
                self._require_type(kind, f"relations.{name}")

    def relation(self, name: str) -> Relation | None:
        return self.relations.get(self._relation_names.get(term(name), ""))

    def lineage(self, kind: str) -> tuple[str, ...]:
        """The type and what it is a kind of, from the nearest up. Empty for a type that is not known."""
        return self._lineages.get(self._type_names.get(term(kind), ""), ())

    def allows(self, kind: str, allowed: tuple[str, ...]) -> bool:
        lineage = self.lineage(kind)
        return not allowed or not lineage or any(each in lineage for each in allowed)

    def exclude_each_other(self, one: str, other: str) -> bool:
        """Nothing is both a tool and a component, but a product is a component too."""
        ones, others = self.lineage(one), self.lineage(other)
        return bool(ones and others) and ones[0] not in others and others[0] not in ones

    def as_file(self) -> OntologyFile:
        return OntologyFile(closed=self.closed, types=self.types, relations=self.relations)

    def _ancestors(self, name: str) -> Iterator[str]:
        seen = [name]
        while parent := self.types[seen[-1]].is_a:
            self._require_type(parent, f"types.{seen[-1]}")
            if parent in seen:
                raise BadInput(f"types.{name}: 'is_a' goes round in a circle: {' -> '.join([*seen, parent])}")
            seen.append(parent)
        yield from seen

    def _require_type(self, kind: str, place: str) -> None:
        if kind not in self.types:
            raise BadInput(f"{place}: {unknown_name('type', kind, self.types)}")


def read_extension(path: Path) -> OntologyFile:
    extension = YamlFile(path).as_model(OntologyFile)
    try:
        Ontology(extension)
    except BadInput as error:
        raise BadInput(f"{path}: {error}") from error
    return extension


@cache
def _read(name: str) -> OntologyFile:
    return YamlFile(Path(__file__).with_name(name)).as_model(OntologyFile)


def _not_taken(entries: Mapping[str, Entry], plants: Mapping[str, Entry]) -> dict[str, Entry]:
    taken = {each for name, entry in plants.items() for each in (name, *entry.also)}
    return {name: entry for name, entry in entries.items() if name not in taken}


def _widened(relation: Relation, added: Relation) -> Relation:
    def joined(own: tuple[str, ...], more: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(dict.fromkeys(own + more))

    ends = {
        "heads": relation.heads and joined(relation.heads, added.heads),
        "tails": relation.tails and joined(relation.tails, added.tails),
    }
    return relation.model_copy(update={**ends, "also": joined(relation.also, added.also)})


def _names(section: str, entries: Mapping[str, EntityType | Relation]) -> dict[str, str]:
    names = {name: name for name in entries}
    for name, entry in entries.items():
        for other in entry.also:
            if names.setdefault(other, name) != name:
                raise BadInput(f"{section}.{name}: the name {other!r} already stands for {names[other]!r}")
    return names
