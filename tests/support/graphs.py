"""Short ways to tell a graph things, and to ask it."""

from kitter.knowledge.facts import link_of, statement, triple_of
from kitter.knowledge.graph import export_facts, list_queue
from kitter.recipes.wire import to_message
from kitter.v1.events_pb2 import Event, PartLot, StepCompleted, UnitFinished
from kitter.v1.graph_pb2 import AddFactsRequest, Decision, ReleaseRecipeRequest, ReviewRequest
from kitter.v1.recipe_pb2 import EVIDENCE_FIXTURE, PartCount


def stated(head, relation, tail, head_type="", tail_type="", source="file:f.tsv"):
    return statement((head, relation, tail), source=source, head_type=head_type, tail_type=tail_type)


def add(graph, *facts, replacing=()):
    return graph.AddFacts(AddFactsRequest(facts=facts, replaced_sources=replacing))


def release(graph, recipe):
    return graph.ReleaseRecipe(ReleaseRecipeRequest(recipe=to_message(recipe))).version


def decide(graph, link, status, right=None, count=0):
    decision = Decision(triple=triple_of(link), status=status, correction=right and triple_of(right), count=count)
    graph.Review(ReviewRequest(decisions=[decision], reviewer="ada"))


def holding(graph, source=""):
    return {link_of(fact.triple) for fact in export_facts(graph, source)}


def waiting(graph):
    return [link_of(item.proposals[0].triple) for item in list_queue(graph)]


def finished(serial, position=1, product="gearbox", confirmed=(), **lots):
    """A unit with a step for each part, which may be from these lots."""
    steps = [
        StepCompleted(
            step=f"fit-{part}",
            evidence=EVIDENCE_FIXTURE,
            parts=[PartCount(part=part, count=2)],
            lots=[PartLot(part=part, lot=lot) for lot in own],
        )
        for part, own in lots.items()
    ]
    unit = UnitFinished(serial=serial, product=product, recipe_version=1, steps=steps, confirmed=confirmed)
    return Event(position=position, unit_finished=unit)
