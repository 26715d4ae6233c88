"""An object's first neighbours in outside knowledge: what it is a kind of, is made of, and has in it."""

import http.client
import json
import re
import urllib.parse
import urllib.request
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from rdflib import RDFS, SKOS, BNode, Literal, URIRef
from rdflib.term import Node

from kitter.errors import BadInput, Unavailable
from kitter.knowledge.facts import statement
from kitter.knowledge.turtle import last_part, parse_rdf
from kitter.v1.graph_pb2 import Fact

MAX_ANSWER_MB = 10
MOST_NEIGHBOURS = 1_000
ANSWER_WITHIN_S = 30
_NAMES_A_QUERY = 10

_RELATIONS = {
    **dict.fromkeys(("hypernym", "subclassof", "broader", "p279"), "has_hypernym"),
    **dict.fromkeys(("material", "madeof", "p186"), "has_material"),
    **dict.fromkeys(("ingredient", "mainingredient", "recipeingredient"), "has_ingredient"),
}
"""By a predicate's last part, so that any vocabulary will do. The numbers are Wikidata's."""

_QUERY = """SELECT ?name ?relation ?neighbour ?label WHERE {{
  VALUES ?name {{ {names} }}
  VALUES ?named {{ {named} }}
  ?thing ?named ?name ; ?relation ?neighbour .
  FILTER REGEX(STR(?relation), "[/#:](has)?_?({relations})$", "i")
  OPTIONAL {{ ?neighbour ?named ?label FILTER (LANG(?label) IN ("", "en")) }}
}} LIMIT {limit}"""
_LABELS = (RDFS.label, SKOS.prefLabel)

_Row = tuple[str, str, Node, str]
"""A name, a predicate, the neighbour, and its label if it has one."""


def from_file(path: Path, names: Sequence[str]) -> list[Fact]:
    """An object is found by its label or by the last part of its IRI."""
    graph, wanted = parse_rdf(path), set(map(_plain, names))

    def labels(node: Node) -> list[str]:
        found = (each for named in _LABELS for each in graph.objects(node, named) if isinstance(each, Literal))
        return sorted(str(each) for each in found if (each.language or "en").startswith("en"))

    rows = (
        (name, str(relation), neighbour, next(iter(labels(neighbour)), ""))
        for thing in graph.subjects(unique=True)
        for name in [*labels(thing), last_part(str(thing))]
        if _plain(name) in wanted
        for relation, neighbour in graph.predicate_objects(thing)
    )
    return _facts(rows, names, f"rdf:{path.name}")


def from_endpoint(url: str, names: Sequence[str]) -> list[Fact]:
    """An object is found by its label. The objects' names are sent to `url`, and to nowhere else."""
    try:
        address = urllib.parse.urlsplit(url)
        is_valid = address.scheme in ("http", "https") and address.hostname and address.port != 0
    except ValueError:
        is_valid = False
    if not is_valid or address.username:
        raise BadInput("a SPARQL endpoint is an http:// or https:// address, without a user or a password")
    batches = (names[start : start + _NAMES_A_QUERY] for start in range(0, len(names), _NAMES_A_QUERY))
    return _facts([row for batch in batches for row in _ask(url, batch)], names, f"sparql:{address.netloc}")


class _StayThere(urllib.request.HTTPRedirectHandler):
    def redirect_request(self, *_: object, **__: object) -> None:
        return None


def _ask(url: str, names: Sequence[str]) -> Iterator[_Row]:
    spellings = {form for name in names for words in [_plain(name)] for form in (name, words, words.capitalize())}
    query = _QUERY.format(
        names=" ".join(Literal(form, lang=language).n3() for form in sorted(spellings) for language in (None, "en")),
        named=" ".join(each.n3() for each in _LABELS),
        relations="|".join("_?".join(word) for word in _RELATIONS),
        limit=MOST_NEIGHBOURS * len(names),
    )
    body, accepted = urllib.parse.urlencode({"query": query}).encode(), {"Accept": "application/sparql-results+json"}
    try:
        request = urllib.request.Request(url, body, accepted)
        with urllib.request.build_opener(_StayThere).open(request, timeout=ANSWER_WITHIN_S) as response:
            answer = response.read(MAX_ANSWER_MB * 1_000_000)
    except (OSError, ValueError, http.client.HTTPException) as error:
        raise Unavailable(f"{url}: the endpoint did not answer: {error}") from error
    try:
        for row in json.loads(answer)["results"]["bindings"]:
            name, relation, value = (str(row[key]["value"]) for key in ("name", "relation", "neighbour"))
            kind = {"uri": URIRef, "bnode": BNode}.get(row["neighbour"]["type"], Literal)
            yield name, relation, kind(value), str(row.get("label", {}).get("value", ""))
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise Unavailable(f"{url}: the answer is not SPARQL results in JSON of at most {MAX_ANSWER_MB} MB") from error


def _facts(rows: Iterable[_Row], names: Sequence[str], source: str) -> list[Fact]:
    own, labels = {_plain(name): name for name in names}, dict[tuple[str, str, Node], str]()
    for name, predicate, neighbour, label in rows:
        relation = _RELATIONS.get(re.sub("^has|_", "", last_part(predicate).casefold()))
        if relation and _plain(name) in own and not isinstance(neighbour, BNode):
            key = own[_plain(name)], relation, neighbour
            labels[key] = labels.get(key) or label
    links = {
        (head, relation, f"concept:{words[:200]}")
        for (head, relation, neighbour), label in labels.items()
        if (words := _plain(label or (last_part(neighbour) if isinstance(neighbour, URIRef) else str(neighbour))))
    }
    return [statement(link, source=source) for link in sorted(links)]


def _plain(name: str) -> str:
    return " ".join(re.sub(r"[-_\x00-\x1f\x7f-\x9f]", " ", name).casefold().split())
