"""The graph's API over a store. It takes the requests of graph.proto, so a caller cannot tell it from the service."""

import math
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from typing import TypeVar

from google.protobuf.message import Message
from pydantic import ValidationError

from kitter.errors import BadInput
from kitter.example import gearbox
from kitter.knowledge import backup, briefings, experience, orders, releases, review, units
from kitter.knowledge.additions import changes
from kitter.knowledge.admission import MOST_SHOWN, admit, describe, faults, respell, unknown_terms
from kitter.knowledge.as_built import record_table, summary_table
from kitter.knowledge.facts import ACCEPTED, PROPOSED, RECIPE_SOURCE, SAME_AS, Link, key_of, link_of, triple_of
from kitter.knowledge.lists import browsing
from kitter.knowledge.lists.backlog import Backlog
from kitter.knowledge.lists.catalogue import Catalogue
from kitter.knowledge.merges import Merges
from kitter.knowledge.ontology import Ontology, OntologyFile, term
from kitter.knowledge.order_files import read_given_orders
from kitter.knowledge.pieces import PAGE_BYTES, cut
from kitter.knowledge.recipe_calls import RecipeCalls
from kitter.knowledge.store import Batch, Pattern, Store
from kitter.v1 import experience_pb2, orders_pb2, units_pb2
from kitter.v1 import graph_pb2 as pb

_ONTOLOGY = "ontology"

Item = TypeVar("Item", bound=Message)


class Graph(RecipeCalls):
    """One thread at a time may use it."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._backlog = Backlog(store)
        self._catalogue = Catalogue(store)
        if not store.newest_records(releases.RECIPE, gearbox().product, 1):
            releases.release(store, self._ontology(), gearbox(), {})

    def GetBriefing(self, request: pb.GetBriefingRequest) -> pb.GetBriefingResponse:
        return briefings.briefing(self._store, request)

    def GetUnit(self, request: pb.GetUnitRequest) -> pb.GetUnitResponse:
        unit, *reworks = units.as_built(self._store, request.serial)
        return pb.GetUnitResponse(unit=unit, reworks=reworks)

    def ListUnits(self, request: pb.ListUnitsRequest) -> Iterable[pb.ListUnitsResponse]:
        found = units.units_holding(self._store, request.part, request.lot)
        return [pb.ListUnitsResponse(units=page) for page in _pages(found)]

    def GetUnitPage(self, request: units_pb2.GetUnitPageRequest) -> units_pb2.GetUnitPageResponse:
        return self._catalogue.page(request)

    def GetUnitFigures(self, request: units_pb2.GetUnitFiguresRequest) -> units_pb2.GetUnitFiguresResponse:
        from kitter.knowledge.lists.unit_figures import figures  # No command is to wait for numpy that does not use it.

        return figures(self._store, self._catalogue, request.filter)

    def ExportUnit(self, request: units_pb2.ExportUnitRequest) -> Iterable[units_pb2.ExportUnitResponse]:
        table = record_table(units.as_built(self._store, request.serial))
        return [units_pb2.ExportUnitResponse(csv=piece) for piece in cut(table)]

    def ExportUnits(self, request: units_pb2.ExportUnitsRequest) -> Iterable[units_pb2.ExportUnitsResponse]:
        table = summary_table(map(self._catalogue.summary, self._catalogue.search(request.filter, math.inf)))
        return [units_pb2.ExportUnitsResponse(csv=piece) for piece in cut(table)]

    def AddOrders(self, request: orders_pb2.AddOrdersRequest) -> orders_pb2.AddOrdersResponse:
        return orders_pb2.AddOrdersResponse(added=orders.add(self._store, request.orders))

    def ListOrders(self, request: orders_pb2.ListOrdersRequest) -> Iterable[orders_pb2.ListOrdersResponse]:
        found = orders.queue(self._store, closed=request.closed)
        return [orders_pb2.ListOrdersResponse(orders=page) for page in _pages(found)]

    def GetOrderPage(self, request: orders_pb2.GetOrderPageRequest) -> orders_pb2.GetOrderPageResponse:
        return orders.page(self._store, request)

    def ImportOrders(self, request: orders_pb2.ImportOrdersRequest) -> orders_pb2.ImportOrdersResponse:
        given = read_given_orders(request.name, request.content)
        added = orders.add(self._store, given)
        return orders_pb2.ImportOrdersResponse(added=added, unchanged=len(given) - added)

    def CancelOrder(self, request: orders_pb2.CancelOrderRequest) -> orders_pb2.CancelOrderResponse:
        orders.cancel(self._store, request.id)
        return orders_pb2.CancelOrderResponse()

    def EraseHabits(self, request: pb.EraseHabitsRequest) -> pb.EraseHabitsResponse:
        return pb.EraseHabitsResponse(units=briefings.erase_habits(self._store, request.operator))

    def ListExperience(
        self, request: experience_pb2.ListExperienceRequest
    ) -> Iterable[experience_pb2.ListExperienceResponse]:
        found = experience.of_cell(self._store, request.cell)
        return [experience_pb2.ListExperienceResponse(experience=page) for page in _pages(found)]

    def ApproveTask(self, request: experience_pb2.ApproveTaskRequest) -> experience_pb2.ApproveTaskResponse:
        task = experience.approve(self._store, request.cell, request.task, request.person)
        return experience_pb2.ApproveTaskResponse(task=task)

    def ListInstances(
        self, request: experience_pb2.ListInstancesRequest
    ) -> Iterable[experience_pb2.ListInstancesResponse]:
        found = experience.instances(self._store, request.task, request.count)
        return [experience_pb2.ListInstancesResponse(instances=page) for page in _pages(found)]

    def GetLogPosition(self, request: pb.GetLogPositionRequest) -> pb.GetLogPositionResponse:
        return pb.GetLogPositionResponse(position=self._store.log_positions().get(request.cell, 0))

    def AddFacts(self, request: pb.AddFactsRequest) -> pb.AddFactsResponse:
        facts, replaced, ontology = list(request.facts), set(request.replaced_sources), self._ontology()
        for source in {fact.source for fact in facts} | replaced:
            if not source or source.startswith(RECIPE_SOURCE):
                raise BadInput(f"{source!r} cannot be a source here; what a recipe states changes with a release")
        if any(fact.status not in (ACCEPTED, PROPOSED) or fact.reviewer for fact in facts):
            raise BadInput("a new fact is accepted or proposed, and has no reviewer")
        respell(ontology, facts)
        guesses = [fact for fact in facts if fact.basis and fact.status == PROPOSED]
        unfit = {key_of(fault[0]): describe(fault) for fault in faults(self._store, ontology, guesses, replaced)}
        if unfit:
            facts = [fact for fact in facts if key_of(fact) not in unfit]
        unknown_relations, unknown_types = unknown_terms(ontology, facts)
        admit(self._store, ontology, facts, replaced)
        batch = changes(self._store, facts, replaced)
        if batch.facts or batch.removed_facts:
            self._store.write(batch)
        added = sum(not fact.reviewer for fact in batch.facts)
        return pb.AddFactsResponse(
            added=added,
            unchanged=len(facts) - added,
            removed=len(set(batch.removed_facts).difference(map(key_of, batch.facts))) if batch.removed_facts else 0,
            unknown_relations=unknown_relations,
            unknown_types=unknown_types,
            dropped=len(unfit),
            drop_causes=list(unfit.values())[:MOST_SHOWN],
        )

    def ListFacts(self, request: pb.ListFactsRequest) -> Iterable[pb.ListFactsResponse]:
        merges, (head, relation, tail) = Merges.stored(self._store), link_of(request.pattern)
        pattern = Pattern(
            heads=merges.names(filter(None, (head, *request.heads))) or None,
            relation=term(relation) if self._ontology().relation(relation) else relation,
            tails=merges.names([tail]) if tail else None,
            source=request.source,
            status=request.status,
        )
        return [pb.ListFactsResponse(facts=page) for page in _pages(sorted(self._store.facts(pattern), key=key_of))]

    def ExportFacts(self, request: pb.ExportFactsRequest) -> Iterable[pb.ExportFactsResponse]:
        merges = Merges.stored(self._store)
        types: dict[Link, tuple[str, str]] = {}
        for fact in self._store.facts(Pattern(source=request.source, status=ACCEPTED)):
            if fact.triple.relation != SAME_AS:
                link = merges.link(link_of(fact.triple))
                head_type, tail_type = types.get(link, ("", ""))
                types[link] = max(head_type, fact.head_type), max(tail_type, fact.tail_type)
        facts = (pb.Fact(triple=triple_of(link), head_type=h, tail_type=t) for link, (h, t) in sorted(types.items()))
        return [pb.ExportFactsResponse(facts=page) for page in _pages(facts)]

    def ListQueue(self, request: pb.ListQueueRequest) -> Iterable[pb.ListQueueResponse]:
        return [pb.ListQueueResponse(items=page) for page in _pages(review.queue(self._store))]

    def GetQueuePage(self, request: pb.GetQueuePageRequest) -> pb.GetQueuePageResponse:
        return self._backlog.page(request)

    def ListEntities(self, request: pb.ListEntitiesRequest) -> pb.ListEntitiesResponse:
        return browsing.entities(self._store, request)

    def ListNeighbours(self, request: pb.ListNeighboursRequest) -> pb.ListNeighboursResponse:
        return browsing.neighbours(self._store, request)

    def GetSurroundings(self, request: pb.GetSurroundingsRequest) -> pb.GetSurroundingsResponse:
        return pb.GetSurroundingsResponse(facts=map(triple_of, browsing.surroundings(self._store, request.name)))

    def Review(self, request: pb.ReviewRequest) -> pb.ReviewResponse:
        if request.only_waiting:
            review.require_waiting(self._store, request.decisions)
        now = datetime.now(UTC).isoformat(timespec="milliseconds")
        self._store.write(review.decide(self._store, self._ontology(), request.decisions, request.reviewer, now))
        return pb.ReviewResponse()

    def GetOntology(self, request: pb.GetOntologyRequest) -> pb.GetOntologyResponse:
        newest = self._store.newest_records(_ONTOLOGY, _ONTOLOGY, 1)
        return pb.GetOntologyResponse(extension=newest[0].body.decode() if newest else "{}")

    def ExtendOntology(self, request: pb.ExtendOntologyRequest) -> pb.ExtendOntologyResponse:
        try:
            extension = OntologyFile.model_validate_json(request.extension)
        except ValidationError as error:
            fault = error.errors()[0]
            raise BadInput(f"not an ontology: {'.'.join(map(str, fault['loc']))}: {fault['msg']}") from error
        admit(self._store, Ontology(extension), sorted(self._store.facts(Pattern(status=ACCEPTED)), key=key_of))
        newest, body = self._store.newest_records(_ONTOLOGY, _ONTOLOGY, 1), extension.model_dump_json().encode()
        if not newest or newest[0].body != body:
            version = int(newest[0].key) + 1 if newest else 1
            self._store.write(Batch(records=[pb.Record(kind=_ONTOLOGY, key=str(version), group=_ONTOLOGY, body=body)]))
        return pb.ExtendOntologyResponse()

    def Backup(self, request: pb.BackupRequest) -> Iterable[pb.BackupResponse]:
        whole = backup.snapshot_of(self._store)
        parts = [pb.Snapshot(format=whole.format, log_positions=whole.log_positions)]
        parts += (pb.Snapshot(records=page) for page in _pages(whole.records))
        parts += (pb.Snapshot(facts=page) for page in _pages(whole.facts))
        return [pb.BackupResponse(snapshot=part) for part in parts]

    def Restore(self, request: pb.RestoreRequest) -> pb.RestoreResponse:
        backup.restore(self._store, request.snapshot)
        return pb.RestoreResponse()

    def _ontology(self) -> Ontology:
        return ontology_of(self)


def ontology_of(graph: Graph) -> Ontology:
    return Ontology(OntologyFile.model_validate_json(graph.GetOntology(pb.GetOntologyRequest()).extension))


def list_facts(graph: Graph, request: pb.ListFactsRequest) -> list[pb.Fact]:
    return [fact for page in graph.ListFacts(request) for fact in page.facts]


def export_facts(graph: Graph, source: str = "") -> list[pb.Fact]:
    return [fact for page in graph.ExportFacts(pb.ExportFactsRequest(source=source)) for fact in page.facts]


def list_queue(graph: Graph) -> list[pb.QueueItem]:
    return [item for page in graph.ListQueue(pb.ListQueueRequest()) for item in page.items]


def take_snapshot(graph: Graph) -> pb.Snapshot:
    snapshot = pb.Snapshot()
    for page in graph.Backup(pb.BackupRequest()):
        snapshot.MergeFrom(page.snapshot)
    return snapshot


def _pages(items: Iterable[Item]) -> Iterator[list[Item]]:
    """Each is small enough for one message of gRPC."""
    page: list[Item] = []
    size = 0
    for item in items:
        page.append(item)
        size += item.ByteSize()
        if size >= PAGE_BYTES:
            yield page
            page, size = [], 0
    if page:
        yield page
