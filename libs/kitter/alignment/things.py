"""One graph as alignment sees it: each thing's values, neighbours and marks, and each relation's functionality."""

import random
import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from itertools import combinations

from kitter.alignment.marks import Marks, clash, fine_marks, plain, sizes_in, split_name
from kitter.alignment.values import Likeness, Value, likeness

Triple = tuple[str, str, str]
"""Head, relation and tail. A tail in double quotes is a value; any other is a thing."""

NAME = "name"
_TYPE = "type"
_PART_NUMBER = "part number"
_SYNONYMS = {
    NAME: re.compile(r"((part|item|pref|rdfs) )?(name|label|title|designation)"),
    _TYPE: re.compile(r"(rdf )?type|class|kind|is a"),
    _PART_NUMBER: re.compile(r"(.* )?((part|article|catalog|catalogue|drawing) ?(number|num|no|nr)|m?p ?n|sku)|number"),
}
_MEASURE = re.compile(r"\b(size|dimensions?|thread|pitch|diameter|bore|length|width|height|depth|thickness)\b")
_CODE = re.compile(r"(?=.*[a-z])(?=.*\d{3})[a-z\d./-]+")
_SAMPLED_PAIRS = 600


@dataclass
class Thing:
    values: dict[str, list[Value]] = field(default_factory=dict)
    neighbours: dict[str, list[str]] = field(default_factory=dict)
    """By relation; `^r` is `r` read from tail to head."""
    marks: dict[str, Marks] = field(default_factory=dict)
    """By the relation that they stand under, all its threads under `thread`, and its `fine_marks`."""

    @cached_property
    def spellings(self) -> set[str]:
        return {value.letters for values in self.values.values() for value in values}

    def clashes_with(self, other: "Thing") -> bool:
        return any(clash(marks, other.marks.get(kind, ())) for kind, marks in self.marks.items())


class Relation:
    """How the objects of one relation, values or things, are spread over its subjects."""

    def __init__(self, objects_by_subject: list[list[Value]] | list[list[str]]) -> None:
        self.subjects = len(objects_by_subject)
        self.holders: Counter[Value | str] = Counter(item for objects in objects_by_subject for item in objects)
        self.functionality = self.subjects / self.holders.total()
        """1 if no subject has two objects."""
        self.inverse_functionality = len(self.holders) / self.holders.total()
        """1 if no object has two subjects."""

    @cached_property
    def chance(self) -> dict[Likeness, float]:
        """How often the values of two subjects are this alike by chance. A few values show little, and count so."""
        values = [value for value in self.holders.elements() if isinstance(value, Value)]
        pairs: Iterable[Iterable[Value]] = combinations(values, 2)
        if len(values) * (len(values) - 1) > 2 * _SAMPLED_PAIRS:
            draw = random.Random(0)
            pairs = (draw.sample(values, 2) for _ in range(_SAMPLED_PAIRS))
        found = Counter(likeness(*pair) for pair in pairs)
        return {level: max(found[level] - 1, 0) / _SAMPLED_PAIRS for level in Likeness}


class Side:
    """A graph. The order of its facts, and repeats among them, make no difference."""

    def __init__(self, triples: Iterable[Triple]) -> None:
        texts: dict[str, list[tuple[str, str]]] = defaultdict(list)
        links = []
        self.things: dict[str, Thing] = defaultdict(Thing)
        for head, relation, tail in sorted({(head, _plain_relation(name), tail) for head, name, tail in triples}):
            thing = self.things[head]
            if is_value(tail) or relation == NAME:
                texts[head].append((relation, tail[1:-1] if is_value(tail) else tail))
            else:
                thing.neighbours.setdefault(relation, []).append(tail)
                self.things[tail].neighbours.setdefault(f"^{relation}", []).append(head)
                links.append((head, relation, tail))
        for name, thing in self.things.items():
            if _name_describes(name, texts[name]):
                texts[name].append((NAME, name))
            for relation, text in texts[name]:
                _add_value(thing, relation, text)
        for head, relation, tail in links:
            # What one graph gives as a value, another may give as a thing that has only a name.
            own = [(kind, text) for kind, text in texts[tail] if kind != _TYPE]
            if len(own) == 1 and own[0][0] == NAME and (own[0][1] != tail or _is_strict(relation)):
                _add_value(self.things[head], relation, own[0][1])
        self.value_relations = _relations(thing.values for thing in self.things.values())
        self.link_relations = _relations(thing.neighbours for thing in self.things.values())


def is_value(tail: str) -> bool:
    return len(tail) >= 2 and tail[0] == tail[-1] == '"'


def _plain_relation(name: str) -> str:
    words = " ".join(re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold())).removeprefix("has ")
    return next((usual for usual, pattern in _SYNONYMS.items() if pattern.fullmatch(words)), words)


def _is_strict(relation: str) -> bool:
    return relation == _PART_NUMBER or bool(_MEASURE.search(relation))


def _name_describes(name: str, texts: list[tuple[str, str]]) -> bool:
    """`M6 washer` says what a thing is. `L0042` does so only if nothing else does."""
    relations = {relation for relation, _ in texts} - {_TYPE}
    if NAME in relations:
        return False
    words, marks = split_name(plain(name))
    is_numbered = any(character.isdigit() for mark in marks for character in mark)
    return not relations or bool(words and (not is_numbered or " " in name or sizes_in(plain(name))))


def _add_value(thing: Thing, relation: str, text: str) -> None:
    is_name = relation in (NAME, "description") or _is_strict(relation)
    value = Value.of(text, is_name=is_name)
    if not value.letters:
        return
    if value not in thing.values.setdefault(relation, []):
        thing.values[relation].append(value)
    marks = {relation: value.marks, "thread": tuple(mark for mark in sizes_in(plain(text)) if mark[0] == "m")}
    if relation == _PART_NUMBER:
        marks[relation] = (value.letters,)
    elif _is_strict(relation):
        marks[relation] = value.marks or value.words
    elif relation != NAME and not value.marks and _CODE.fullmatch(plain(text)):
        marks[relation] = (value.letters,)
    if is_name:
        marks |= fine_marks(plain(text))
    for kind, found in marks.items():
        if found:
            thing.marks[kind] = tuple(sorted((Counter(thing.marks.get(kind, ())) | Counter(found)).elements()))


def _relations(tables: Iterable[dict[str, list[Value]]] | Iterable[dict[str, list[str]]]) -> dict[str, Relation]:
    columns = defaultdict(list)
    for table in tables:
        for relation, objects in table.items():
            columns[relation].append(objects)
    return {relation: Relation(column) for relation, column in columns.items()}  # type: ignore[arg-type]
