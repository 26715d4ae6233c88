"""Read and write facts as RDF in Turtle, with the ontology as OWL."""

import logging
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TextIO
from urllib.parse import quote, unquote

import rdflib
from rdflib import OWL, RDF, RDFS, BNode, Literal, Namespace, URIRef
from rdflib.collection import Collection
from rdflib.plugins.parsers.notation3 import BadSyntax
from rdflib.term import Node

from kitter.errors import BadInput
from kitter.files.text import read_text
from kitter.knowledge.facts import SAME_AS, link_of, statement
from kitter.knowledge.ontology import Ontology
from kitter.v1.graph_pb2 import Fact

MAX_MB = 50

ENTITY, RELATION, TYPE = (Namespace(f"urn:kitter:{kind}:") for kind in ("entity", "relation", "type"))
_SCHEMA_NAMESPACES = (str(OWL), str(RDF), str(RDFS))
_SYNTAXES = dict.fromkeys((".rdf", ".owl", ".xml"), ("xml", "RDF/XML"))
_OF_INDIVIDUALS = {OWL.NamedIndividual, OWL.Thing, RDFS.Resource}

rdflib.NORMALIZE_LITERALS = False  # "007"^^xsd:integer is a name here.
logging.getLogger("rdflib.term").setLevel(logging.ERROR)  # So a value that does not fit its type is no matter.


def write_turtle(facts: Sequence[Fact], ontology: Ontology, out: TextIO) -> None:
    schema = _owl(ontology)
    types = set()
    for fact in facts:
        types |= {(fact.triple.head, fact.head_type), (fact.triple.tail, fact.tail_type)}
    for kind in {kind for _, kind in types if kind}:
        schema.add((_iri(TYPE, kind), RDF.type, OWL.Class))
    for relation in {fact.triple.relation for fact in facts}:
        schema.add((_iri(RELATION, relation), RDF.type, OWL.ObjectProperty))
    out.write(schema.serialize(format="turtle"))
    # A line each: rdflib's own writer is many times slower over a large graph.
    out.writelines(f"<{_iri(ENTITY, name)}> a <{_iri(TYPE, kind)}> .\n" for name, kind in sorted(types) if kind)
    for head, relation, tail in (link_of(fact.triple) for fact in facts):
        out.write(f"<{_iri(ENTITY, head)}> <{_iri(RELATION, relation)}> <{_iri(ENTITY, tail)}> .\n")


def parse_rdf(path: Path) -> rdflib.Graph:
    """Turtle, of which N-Triples is a part; or RDF/XML if the file's name says so."""
    graph = rdflib.Graph()
    syntax, name = _SYNTAXES.get(path.suffix.lower(), ("turtle", "Turtle"))
    text = read_text(path, max_mb=MAX_MB)
    try:
        graph.parse(data=text + "\n", format=syntax, publicID="file:///")
    except BadSyntax as error:
        cause = re.search(r"Bad syntax \((.*)\) at \^", str(error))
        raise BadInput(f"{path}:{error.lines + 1}: not valid Turtle{f': {cause[1]}' if cause else ''}") from error
    except Exception as error:  # The parser's other faults, as at a sudden end, have no class of their own.
        raise BadInput(f"{path}: not valid {name}; is it cut short?") from error
    return graph


def last_part(iri: str) -> str:
    return unquote(re.split("[#/:]", iri)[-1])


def read_turtle(path: Path, source: str, ontology: Ontology) -> Iterator[Fact]:
    """The statements about individuals. `a` gives types, and what describes classes and properties is passed over."""
    graph = parse_rdf(path)
    typed = [(thing, kind) for thing, kind in graph.subject_objects(RDF.type) if kind not in _OF_INDIVIDUALS]
    schema = {thing for thing, kind in typed if str(kind).startswith(_SCHEMA_NAMESPACES)}
    triples = [triple for triple in graph if triple[0] not in schema and not _is_schema_property(triple[1])]
    if blank := next((r for h, r, t in triples if isinstance(h, BNode) or isinstance(t, BNode)), None):
        raise BadInput(f"{path}: <{blank}> joins a blank node; every entity needs a name")
    entities = _names({end for head, _, tail in triples for end in (head, tail)})
    relations = _names({relation for _, relation, _ in triples}) | {OWL.sameAs: SAME_AS}
    kinds, types = _names({kind for _, kind in typed}), defaultdict(list)
    for thing, kind in typed:
        if isinstance(kind, URIRef):
            types[thing].append(kinds[kind])
    deepest = {thing: max(sorted(own), key=lambda kind: len(ontology.lineage(kind))) for thing, own in types.items()}
    for head, relation, tail in sorted(triples, key=lambda triple: tuple(map(str, triple))):
        if entities[tail]:
            link = entities[head], relations[relation], entities[tail]
            yield statement(link, source=source, head_type=deepest.get(head), tail_type=deepest.get(tail))


def _is_schema_property(relation: Node) -> bool:
    return str(relation).startswith(_SCHEMA_NAMESPACES) and relation not in (OWL.sameAs, RDFS.label, RDFS.comment)


def _iri(namespace: Namespace, name: str) -> URIRef:
    return namespace[quote(name, safe="")]


def _names(nodes: set[Node]) -> dict[Node, str]:
    """An IRI's last part, or all of it where two would share that. A literal's text."""
    short = {node: last_part(node) for node in nodes if isinstance(node, URIRef)}
    sharing = Counter(short.values())
    names: dict[Node, str] = {node: " ".join(node.split()) for node in nodes if isinstance(node, Literal)}
    return names | {node: name if name and sharing[name] == 1 else str(node) for node, name in short.items()}


def _owl(ontology: Ontology) -> rdflib.Graph:
    graph = rdflib.Graph()
    graph.bind("relation", RELATION)
    graph.bind("type", TYPE)
    graph.add((URIRef("urn:kitter:ontology"), RDF.type, OWL.Ontology))

    def declare(namespace: Namespace, name: str, kind: URIRef, about: str | None, also: Sequence[str]) -> URIRef:
        iri = _iri(namespace, name)
        graph.add((iri, RDF.type, kind))
        if about:
            graph.add((iri, RDFS.comment, Literal(about)))
        for other in also:
            graph.add((_iri(namespace, other), RDF.type, kind))
            graph.add(
                (iri, OWL.equivalentClass if kind == OWL.Class else OWL.equivalentProperty, _iri(namespace, other))
            )
        return iri

    def any_of(kinds: Sequence[str], label: str) -> Node:
        if len(kinds) == 1:
            return _iri(TYPE, kinds[0])
        union, members = BNode(label), BNode(f"{label}members")
        Collection(graph, members, [_iri(TYPE, kind) for kind in kinds])
        graph.add((union, RDF.type, OWL.Class))
        graph.add((union, OWL.unionOf, members))
        return union

    for name, kind in ontology.types.items():
        iri = declare(TYPE, name, OWL.Class, kind.about, kind.also)
        if kind.is_a:
            graph.add((iri, RDFS.subClassOf, _iri(TYPE, kind.is_a)))
    for number, (name, relation) in enumerate(ontology.relations.items()):
        iri = declare(RELATION, name, OWL.ObjectProperty, relation.about, relation.also)
        for end, kinds in (("domain", relation.heads), ("range", relation.tails)):
            if kinds:
                graph.add((iri, RDFS[end], any_of(kinds, f"{end}{number}")))
    return graph
