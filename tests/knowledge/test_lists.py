"""The lists that a screen searches and pages through."""

import csv
import io
import random
import statistics
import tarfile
from pathlib import Path

import pytest

from kitter.errors import BadInput, Refused
from kitter.knowledge.facts import ACCEPTED, PROPOSED, REJECTED, link_of, proposal, triple_of
from kitter.knowledge.graph import Graph, list_queue
from kitter.knowledge.lists import backlog, catalogue
from kitter.knowledge.sqlite import open_sqlite
from kitter.knowledge.units import keep_unit, newest_units
from kitter.v1 import graph_pb2 as pb
from kitter.v1 import orders_pb2, units_pb2
from kitter.v1.events_pb2 import PartLot, Picks
from kitter.v1.recipe_pb2 import PartCount
from support.finished_units import store_units
from support.graphs import add, decide, finished, stated


@pytest.fixture
def sqlite(tmp_path):
    with open_sqlite(tmp_path / "graph.sqlite") as store:
        yield store


def serials(graph, offset=0, count=0, **wanted):
    page = graph.GetUnitPage(units_pb2.GetUnitPageRequest(filter=wanted, offset=offset, count=count))
    return [unit.serial for unit in page.units]


def rows_of(pieces):
    return list(csv.DictReader(io.StringIO(b"".join(each.csv for each in pieces).decode("utf-8-sig"))))


def test_names_are_found_by_their_words_and_their_links_are_paged(graph):
    add(graph, *(stated("Öl 100%", "near", f"tank {n:02}") for n in range(25)), stated("pump", "holds", "Öl 100%"))
    add(graph, stated("oil", "same_as", "Öl 100%"), stated("oil", "from", "drum"), stated("tank 00", "on", "shelf"))
    add(graph, *(proposal(("oil", "near", tail), source="model:1", confidence=0.4) for tail in ("tank 00", "fire")))
    decide(graph, ("oil", "near", "fire"), REJECTED)

    def found(text, **paging):
        answer = graph.ListEntities(pb.ListEntitiesRequest(text=text, **paging))
        return [each.name for each in answer.entities], answer.total

    assert found("% öL") == (["Öl 100%"], 1)
    assert found("tank", offset=23, count=5) == (["tank 23", "tank 24"], 25)
    assert found("tank_") == ([], 0)
    assert found(" ") == (["gearbox"], 1)

    first = graph.ListNeighbours(pb.ListNeighboursRequest(name="oil", count=3))
    assert (first.entity.name, first.merged_names, first.total) == ("Öl 100%", ["oil"], 27)
    assert [(each.name, each.incoming, each.fact_count, each.fact.status) for each in first.neighbours] == [
        ("drum", False, 1, ACCEPTED),
        ("pump", True, 1, ACCEPTED),
        ("tank 00", False, 2, ACCEPTED),
    ]
    last = graph.ListNeighbours(pb.ListNeighboursRequest(name="oil", group=first.groups[2], offset=24))
    assert [each.name for each in last.neighbours] == ["tank 24"]
    around = set(map(link_of, graph.GetSurroundings(pb.GetSurroundingsRequest(name="pump")).facts))
    assert ("Öl 100%", "from", "drum") in around
    assert ("tank 00", "on", "shelf") not in around


@pytest.mark.parametrize("seed", range(3))
def test_the_paged_queue_stays_equal_to_the_whole_one(sqlite, seed):
    graph, chance, names = Graph(sqlite), random.Random(seed), ["pump", "valve", "hose", "tank"]
    for _ in range(80):
        link, source = (chance.choice(names), "near", chance.choice(names)), f"file:{chance.randrange(3)}"
        match chance.randrange(8):
            case 0:
                add(graph, stated(*link, source=source))
            case 1:
                add(graph, replacing=[source])
            case 2 if link[0] != link[2] and chance.random() < 0.3:
                add(graph, stated(link[0], "same_as", link[2], source=source))
            case 3 | 4 if waiting := list_queue(graph):
                link = link_of(chance.choice(waiting).proposals[0].triple)
                for status in chance.choice([[ACCEPTED], [REJECTED], [REJECTED, PROPOSED]]):
                    decide(graph, link, status)
            case _:
                add(graph, proposal(link, source=source, confidence=chance.random()))
        page = graph.GetQueuePage(pb.GetQueuePageRequest())
        assert ([case.item for case in page.cases], page.total) == (whole := list_queue(graph), len(whole))


def test_a_long_queue_is_read_in_turns_and_misses_no_decision_between_them(sqlite, monkeypatch):
    monkeypatch.setattr(backlog, "_READ_AT_ONCE", 4)
    monkeypatch.setattr(backlog, "TURN_S", 0)
    graph = Graph(sqlite)
    add(graph, *(proposal((f"p{n}", "near", "q"), source="file:f", confidence=n % 3 / 3) for n in range(10)))
    assert graph.GetQueuePage(pb.GetQueuePageRequest()) == pb.GetQueuePageResponse(total=4, partial=True)
    for name in ("p9", "p0"):
        decide(graph, (name, "near", "q"), REJECTED)
    assert graph.GetQueuePage(pb.GetQueuePageRequest()).partial
    assert [case.item for case in graph.GetQueuePage(pb.GetQueuePageRequest()).cases] == list_queue(graph)


def test_a_fact_from_the_bench_comes_with_its_frames_and_is_decided_once(sqlite):
    graph = Graph(sqlite)
    assert graph.GetQueuePage(pb.GetQueuePageRequest()).total == 0
    event = finished("U1", confirmed=[Picks(step="fit-gasket", parts=[PartCount(part="cover", count=1)])], gasket=[])
    event.unit_finished.steps[0].frame_sha256.append("f" * 64)
    keep_unit(sqlite, "cell", event)
    (case,) = graph.GetQueuePage(pb.GetQueuePageRequest(text="GASKET cover", basis=pb.BASIS_PREDICTED)).cases
    assert (case.step_text, case.frame_sha256) == ("Lay the gasket over the studs", ["f" * 64])
    assert not graph.GetQueuePage(pb.GetQueuePageRequest(basis=pb.BASIS_UNSPECIFIED)).cases
    decide(graph, link := ("gearbox/fit-gasket", "picks", "cover"), REJECTED)
    late = pb.ReviewRequest(
        decisions=[{"triple": triple_of(link), "status": ACCEPTED}], reviewer="bo", only_waiting=True
    )
    with pytest.raises(Refused, match="ada has rejected"):
        graph.Review(late)


def test_units_are_read_newest_first_while_more_are_finished(store, graph, monkeypatch):
    monkeypatch.setattr(catalogue, "_READ_AT_ONCE", 40)
    store_units(store, 120)
    early = catalogue.Catalogue(store)
    assert len(early.search(units_pb2.UnitFilter(), turn_s=0)) == 80
    assert early.is_partial
    keep_unit(store, "cell", finished("new", 1))
    rework = finished("GB-000003", 2)
    rework.unit_finished.rework, rework.unit_finished.scrap_reason = 1, "Leaks"
    keep_unit(store, "cell", rework)
    lines = early.search(units_pb2.UnitFilter(), turn_s=60)
    assert [line.serial for line in lines] == ["new", *(f"GB-{n:06}" for n in reversed(range(120)))]
    assert early.reworked == {"GB-000003": (1, True)}

    while graph.GetUnitPage(units_pb2.GetUnitPageRequest()).partial:
        pass
    assert serials(graph, fate=units_pb2.UNIT_FATE_SCRAPPED) == ["GB-000099", "GB-000003"]
    assert serials(graph, 1, 2, text="wo-1001 gb") == ["GB-000098", "GB-000097"]
    assert serials(graph, order="WO-100") == serials(graph, product="valve") == []
    since = graph.GetUnit(pb.GetUnitRequest(serial="GB-000118")).unit.timeline.started_at
    assert serials(graph, since=since) == ["GB-000119", "GB-000118"]


def test_the_figures_are_those_of_the_records(sqlite):
    graph = Graph(sqlite)
    assert graph.GetUnitFigures(units_pb2.GetUnitFiguresRequest()).timed == 0
    store_units(sqlite, 101)
    keep_unit(sqlite, "cell", finished("without a timeline"))
    figures, units = graph.GetUnitFigures(units_pb2.GetUnitFiguresRequest()), newest_units(sqlite, None)
    timed = [unit.timeline for unit in units if unit.HasField("timeline") and not unit.scrap_reason]
    assert (figures.units, figures.timed, figures.right_first_time) == (102, 100, 101)
    assert figures.cycle_s == pytest.approx(statistics.median(each.cycle_s for each in timed))
    assert figures.waiting_s == pytest.approx(statistics.mean(each.waiting_s for each in timed))
    assert sum(each.failures for each in figures.stages) == sum(len(unit.timeline.failures) for unit in units) > 0
    assert sum(each.units for each in figures.stretches) == 100
    spans = [span for each in timed for span in each.operator if span.part == figures.waits[0].part]
    assert figures.waits[0].mean_s == pytest.approx(sum(span.end_s - span.start_s for span in spans) / 100)


def test_no_cell_of_a_units_table_is_a_formula(sqlite):
    graph, event = Graph(sqlite), finished("=1+1", nut=["L1", ""])
    event.unit_finished.scrap_reason = '@SUM(A1);"x"'
    event.unit_finished.steps[0].lots.insert(0, PartLot(part="nut", lot="-2"))
    keep_unit(sqlite, "cell", event)
    done, end = rows_of(graph.ExportUnit(units_pb2.ExportUnitRequest(serial="=1+1")))
    assert (done["serial"], done["part"], done["count"], done["lots"]) == ("'=1+1", "nut", "2", "'-2 or L1 or unknown")
    assert (end["line"], end["note"]) == ("scrapped", "'" + event.unit_finished.scrap_reason)
    (row,) = rows_of(graph.ExportUnits(units_pb2.ExportUnitsRequest()))
    assert (row["serial"], row["state"], row["cycle_s"]) == ("'=1+1", "scrapped", "")


def test_the_units_of_a_released_kitter_are_listed_and_exported(tmp_path):
    with tarfile.open(Path(__file__).parents[1] / "progress/released/home.tar.xz") as archive:
        for member in (each for each in archive if Path(each.name).name.startswith("graph.sqlite")):
            (tmp_path / Path(member.name).name).write_bytes(archive.extractfile(member).read())
    with open_sqlite(tmp_path / "graph.sqlite") as store:
        (serial, *_) = serials(graph := Graph(store))
        assert serials(graph, fate=units_pb2.UNIT_FATE_SCRAPPED)[0] == serial
        assert rows_of(graph.ExportUnit(units_pb2.ExportUnitRequest(serial=serial)))[-1]["line"] == "scrapped"
        assert graph.GetUnitFigures(units_pb2.GetUnitFiguresRequest()).timed == 0


def test_a_table_of_orders_is_queued_and_searched(sqlite):
    graph, table = Graph(sqlite), b"Order;Product;Quantity;Serial\nA;gearbox;2;\nA;gearbox;;GB-7\nB;gearbox;5;\n"
    assert graph.ImportOrders(orders_pb2.ImportOrdersRequest(name="o.csv", content=table)).added == 2
    with pytest.raises(BadInput, match=r"^o\.csv:5: 'quantity'"):
        graph.ImportOrders(orders_pb2.ImportOrdersRequest(name="o.csv", content=table + b"C;gearbox;x;\n"))
    (order,) = graph.GetOrderPage(orders_pb2.GetOrderPageRequest(text="gb-7")).orders
    assert (order.id, [line.quantity for line in order.lines]) == ("A", [3])
    graph.CancelOrder(orders_pb2.CancelOrderRequest(id="A"))
    pages = (graph.GetOrderPage(orders_pb2.GetOrderPageRequest(closed=closed)) for closed in (False, True))
    assert [[order.id for order in page.orders] for page in pages] == [["B"], ["A"]]
