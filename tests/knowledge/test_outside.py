import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qs

import pytest
import rdflib

from kitter.errors import BadInput, Unavailable
from kitter.knowledge.facts import link_of
from kitter.knowledge.outside import from_endpoint, from_file
from support.commands import kitter, kitter_json

TURTLE = """
@prefix : <urn:plant:> . @prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
:B1 rdfs:label "Ball bearing"@en ; rdfs:subClassOf :Q7 ; :material :Chrome_steel ; :maker :Acme ; :hypernym [] .
:Q7 rdfs:label "Lager"@de, "Bearing"@en ; :hypernym :Machine_element .
:G rdfs:label "gasket" ; :hasIngredient "Cork" .
"""
NAMES = ["ball-bearing", "gasket", 'x" } UNION { ?thing ?relation ?neighbour']
EXPECTED = [
    ("ball-bearing", "has_hypernym", "concept:bearing"),
    ("ball-bearing", "has_material", "concept:chrome steel"),
    ("gasket", "has_ingredient", "concept:cork"),
]


@pytest.fixture
def endpoint():
    graph = rdflib.Graph().parse(data=TURTLE, format="turtle")

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            (query,) = parse_qs(self.rfile.read(int(self.headers["Content-Length"])).decode())["query"]
            self.send_response(302 if self.path == "/moved" else 200)
            self.send_header("Location", "/sparql")
            self.end_headers()
            self.wfile.write(graph.query(query).serialize(format="json") if self.path == "/sparql" else b"<html>")

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.mark.parametrize(("name", "syntax"), [("a.ttl", "turtle"), ("a.nt", "nt"), ("a.rdf", "xml")])
def test_a_file_gives_only_the_first_neighbours(tmp_path, name, syntax):
    rdflib.Graph().parse(data=TURTLE, format="turtle").serialize(tmp_path / name, syntax, encoding="utf-8")
    assert [link_of(fact.triple) for fact in from_file(tmp_path / name, NAMES)] == EXPECTED


def test_an_endpoint_gives_the_same_and_a_name_stays_text(endpoint):
    assert [link_of(fact.triple) for fact in from_endpoint(f"{endpoint}/sparql", NAMES)] == EXPECTED


@pytest.mark.parametrize(("path", "words"), [("/page", "not SPARQL results"), ("/moved", "302")])
def test_what_is_no_endpoint_is_named(endpoint, path, words):
    with pytest.raises(Unavailable, match=words):
        from_endpoint(endpoint + path, NAMES)


def test_a_file_is_no_endpoint(tmp_path):
    with pytest.raises(BadInput, match="http"):
        from_endpoint(tmp_path.as_uri(), NAMES)


def test_the_command_enriches_the_objects_of_the_templates(endpoint):
    assert kitter_json("task", "enrich", "--sparql", f"{endpoint}/sparql")["added"] == len(EXPECTED)
    assert "gasket\thas_ingredient\tconcept:cork" in kitter("graph", "export").stdout
