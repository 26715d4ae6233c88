import signal
import subprocess
import sys

import pytest

from kitter.errors import BadInput, NotFound, Refused, Unavailable
from kitter.knowledge import neo4j_writer
from kitter.knowledge.backup import read_backup, write_backup
from kitter.knowledge.facts import ACCEPTED, REJECTED, proposal
from kitter.knowledge.graph import Graph, take_snapshot
from kitter.knowledge.neo4j import open_neo4j
from kitter.knowledge.opening import open_store
from kitter.knowledge.units import keep_unit
from kitter.settings import Settings
from kitter.v1 import graph_pb2 as pb
from support.graphs import add, decide, finished, holding, stated
from support.neo4j_server import cypher

AWKWARD = ["`]->() DETACH DELETE n //", "'; DROP TABLE facts; --", "$(x) \\u0060 {y}", "垫圈 🔩", "007"]

KILLED_BEFORE_COMMIT = """
import os, signal, sys
from kitter.knowledge import graph
from kitter_cli.main import main

class Fatal(dict):
    def items(self):  # Both stores read the positions last, with every fact already sent.
        os.kill(os.getpid(), signal.SIGKILL)

def changes(*arguments, real=graph.changes):
    batch = real(*arguments)
    batch.log_positions = Fatal()
    return batch

graph.changes = changes
main()
"""


def fill(store):
    graph = Graph(store)
    add(graph, *(stated(name, name, name, name) for name in AWKWARD))
    links = [("s", "picks", part) for part in "abc"]
    evidence = {"sentence": "Take\nit.", "because": links, "count": 3, "place": "m.md:1", "tail_words": "it"}
    add(graph, *(proposal(link, source="model:1", confidence=1 / 3, **evidence) for link in links))
    decide(graph, links[0], ACCEPTED)
    decide(graph, links[1], REJECTED)
    graph.ExtendOntology(pb.ExtendOntologyRequest(extension='{"types": {"oven": {}}}'))
    keep_unit(store, "cell", finished("007", 41, nut=["L1"]))
    return graph


def test_a_backup_goes_from_sqlite_to_neo4j_and_back_without_loss(tmp_path, neo4j_url):
    with open_store(Settings(neo4j_url=None)) as store:
        write_backup(tmp_path / "0", take_snapshot(fill(store)))
    for number, settings in enumerate([Settings(), Settings(neo4j_url=None, home=tmp_path / "new")]):
        with open_store(settings) as store:
            graph, request = Graph(store), pb.RestoreRequest(snapshot=read_backup(tmp_path / str(number)))
            graph.Restore(request)
            graph.Restore(request)
            write_backup(tmp_path / str(number + 1), take_snapshot(graph))
            assert store.log_positions() == {"cell": 41}
            assert {(name, name, name) for name in AWKWARD} < holding(graph)
            add(graph, stated("new", "likes", "work"))
            with pytest.raises(Refused, match="never overwrites"):
                graph.Restore(request)
    assert (tmp_path / "0").read_bytes() == (tmp_path / "1").read_bytes() == (tmp_path / "2").read_bytes()


def test_a_large_batch_that_is_decided_is_carried_out_by_whoever_opens_neo4j_next(neo4j_url, monkeypatch):
    with open_store(Settings(neo4j_url=None)) as store:
        snapshot = take_snapshot(fill(store))
    with open_store(Settings()) as store, monkeypatch.context() as crash:
        graph = Graph(store)
        crash.setattr(neo4j_writer, "FACTS_A_TRANSACTION", 0)
        crash.setattr(neo4j_writer.Writer, "settle", lambda *_: None)
        graph.Restore(pb.RestoreRequest(snapshot=snapshot))
    assert cypher(neo4j_url, "MATCH (store:_Store) RETURN store.decided") == [[True]]
    with open_store(Settings()) as store:
        assert take_snapshot(Graph(store)) == snapshot
    assert cypher(neo4j_url, "MATCH (n:Step {name: 'gearbox/fit-gear'}) RETURN count(n)") == [[1]]


def test_a_damaged_backup_is_refused(tmp_path):
    file = tmp_path / "backup"
    write_backup(file, pb.Snapshot(format=1, facts=[stated("a", "b", "c")]))
    whole = file.read_bytes()
    for damaged in (b"", b"a\tb\tc", whole[:-3], whole[:20] + bytes([whole[20] ^ 1]) + whole[21:]):
        file.write_bytes(damaged)
        with pytest.raises(BadInput, match="not a backup"):
            read_backup(file)


def test_an_import_that_is_killed_leaves_nothing(tmp_path, either_store):
    with open_store(Settings()) as store:
        graph = Graph(store)
        add(graph, stated("old", "likes", "work", source="file:many.tsv"))
        before = take_snapshot(graph)
    (tmp_path / "many.tsv").write_text("".join(f"a{n % 90}\tlikes\tb{n // 90}\n" for n in range(10_500)))
    command = [sys.executable, "-c", KILLED_BEFORE_COMMIT, "graph", "import", "--replace", tmp_path / "many.tsv"]
    assert subprocess.run(command).returncode == -signal.SIGKILL
    with open_store(Settings()) as store:
        graph = Graph(store)
        assert take_snapshot(graph) == before
        assert add(graph, stated("a1", "likes", "b1")).added == 1


def test_units_are_found_by_part_and_by_lot_and_a_recall_misses_none(store, graph):
    units = [{"nut": ["L1"], "stud": ["S"]}, {"nut": ["L1", "L2"]}, {"nut": ["L2"]}, {"nut": [""]}, {"stud": [""]}]
    for number, lots in enumerate(units, 1):
        keep_unit(store, "cell", finished(str(number), number, **lots))

    def serials(**asked):
        return [unit.serial for page in graph.ListUnits(pb.ListUnitsRequest(**asked)) for unit in page.units]

    assert serials(part="stud") == ["1", "5"]
    assert serials(lot="L1") == ["1", "2", "4"]
    assert serials(lot="S", part="nut") == ["4"]
    assert serials(lot="never recorded") == ["4", "5"]
    assert graph.GetUnit(pb.GetUnitRequest(serial="1")).unit == finished("1", **units[0]).unit_finished
    with pytest.raises(NotFound):
        graph.GetUnit(pb.GetUnitRequest(serial="6"))
    with pytest.raises(Refused):
        keep_unit(store, "cell", finished("1", 6))


def test_neo4j_reads_naturally(neo4j_url):
    with open_store(Settings()) as store:
        graph = fill(store)
        asked = "MATCH (:Product {name: 'gearbox'})-[:HAS_STEP]->(s:Step)-[p:PICKS]->(:Component {name: 'nut'})"
        assert cypher(neo4j_url, f"{asked} RETURN s.name, p.count") == [["gearbox/tighten-nuts", 8]]
        asked = "MATCH ({name: 's'})-[r]->(part) RETURN part.name, type(r) ORDER BY part.name"
        assert cypher(neo4j_url, asked) == [["a", "PICKS"], ["b", "REJECTED"], ["c", "PROPOSED"]]
        assert cypher(neo4j_url, "MATCH (u:Unit)-[:HOLDS]->({name: 'lot:L1'}) RETURN u.key") == [["007"]]
        add(graph, stated("007", "likes", "nut"), replacing=["file:f.tsv"])
        assert cypher(neo4j_url, f"MATCH (n) WHERE n.name IN {AWKWARD[3:]} RETURN labels(n)") == [[["Entity"]]]


def test_a_second_writer_to_neo4j_is_noticed(tmp_path, neo4j_url):
    with open_store(Settings()) as one:
        graph = Graph(one)
        with open_store(Settings(home=tmp_path / "other")) as other:
            add(Graph(other), stated("a", "likes", "b"))
        with pytest.raises(Unavailable, match="another kitter process"):
            add(graph, stated("a", "likes", "c"))
        assert add(graph, stated("a", "likes", "c")).added == 1


def test_a_wrong_password_is_named_and_not_shown(tmp_path, neo4j_url):
    (tmp_path / "password").write_text("hunter22")
    with pytest.raises(BadInput, match="KITTER_NEO4J_PASSWORD_FILE") as refusal:
        open_store(Settings(neo4j_password_file=tmp_path / "password")).__enter__()
    assert "hunter22" not in str(refusal.value)


def test_a_url_that_is_not_bolt_or_holds_a_password_is_refused(server):
    url = server["KITTER_NEO4J_URL"]
    for wrong in (url.replace("bolt", "http"), url.replace("//", "//neo4j:hunter22@")):
        with pytest.raises(BadInput, match="must look like bolt://HOST:7687, with no user"):
            open_neo4j(wrong, "neo4j", "").__enter__()
