import pytest

from kitter.knowledge.graph import Graph
from kitter.knowledge.opening import open_store
from kitter.settings import Settings
from support.neo4j_server import cypher, neo4j_server


@pytest.fixture(scope="package")
def server(tmp_path_factory):
    """Java's quick compiler alone suits a short run."""
    with neo4j_server(tmp_path_factory.mktemp("neo4j"), "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC") as variables:
        yield variables


@pytest.fixture
def neo4j_url(server, monkeypatch):
    """An empty database, which this test's kitter uses."""
    cypher(server["KITTER_NEO4J_URL"], "MATCH (n) DETACH DELETE n")
    for name, value in server.items():
        monkeypatch.setenv(name, value)
    return server["KITTER_NEO4J_URL"]


@pytest.fixture(params=["sqlite", "neo4j"])
def either_store(request):
    if request.param == "neo4j":
        request.getfixturevalue("neo4j_url")


@pytest.fixture
def store(either_store):
    with open_store(Settings()) as store:
        yield store


@pytest.fixture
def graph(store):
    return Graph(store)
