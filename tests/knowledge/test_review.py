import pytest

from kitter.errors import BadInput, NotFound
from kitter.example import gearbox, withhold_picks
from kitter.extraction.sentences import Entity, Relation, Sentence, tokenize
from kitter.knowledge.facts import ACCEPTED, PROPOSED, REJECTED, proposal
from kitter.knowledge.graph import Graph, list_facts, list_queue
from kitter.knowledge.sentences import proposals_from, reviewed_sentences
from kitter.knowledge.sqlite import open_sqlite
from kitter.knowledge.units import keep_unit
from kitter.recipes.model import Recipe
from kitter.recipes.wire import from_message
from kitter.v1.events_pb2 import Picks
from kitter.v1.graph_pb2 import CompleteRecipeRequest, ListFactsRequest
from kitter.v1.recipe_pb2 import PartCount
from support.graphs import add, decide, finished, holding, release, stated, waiting

GEAR = ("gearbox/fit-gear", "picks", "spur-gear")
NUTS = ("gearbox/tighten-nuts", "picks", "nut")


@pytest.fixture
def sqlite_graph(tmp_path):
    with open_sqlite(tmp_path / "graph.sqlite") as store:
        yield Graph(store)


def guess(link, confidence=0.9, source="model:1", **details):
    return proposal(link, source=source, confidence=confidence, **details)


def complete(graph, product="gearbox"):
    after = graph.CompleteRecipe(CompleteRecipeRequest(product=product)).after
    return after.version, from_message(after)


def test_the_queue_has_each_triple_once_and_the_most_doubtful_first(graph):
    read, merge, predicted = ("s", "picks", "a"), ("bolt", "same_as", "screw"), ("s", "picks", "d")
    add(
        graph,
        guess(read, 0.7, sentence="Take an a."),
        guess(read, 0.2, "model:2"),
        guess(merge, 0.9),
        guess(predicted, 0.4, because=[GEAR]),
        guess(GEAR, 0.1),
    )
    assert waiting(graph) == [predicted, read, merge]
    first, second, _ = list_queue(graph)
    assert first.proposals[0].because[0].tail == "spur-gear"
    assert (second.proposal_count, second.proposals[0].sentence) == (2, "Take an a.")
    assert not holding(graph) & {read, merge, predicted}


def test_a_rejected_fact_stays_rejected_whoever_proposes_it_until_it_is_reopened(graph):
    link = ("s", "picks", "hex nut")
    add(graph, guess(link))
    decide(graph, link, REJECTED)
    add(graph, stated("hex nut", "same_as", "nut"))
    again = add(graph, guess(link, 1), guess(("s", "picks", "nut"), source="model:2"), replacing=["model:1"])
    assert (again.added, waiting(graph)) == (0, [])
    decide(graph, link, PROPOSED)
    assert waiting(graph) == [link]


def test_a_correction_is_checked_and_is_the_persons_own_fact(graph):
    link = ("s", "uses_tool", "mallet")
    add(graph, guess(link, sentence="Tap it with a hammer.", head_type="step", tail_type="tool"))
    with pytest.raises(BadInput, match="'nut' has the type component"):
        decide(graph, link, REJECTED, ("s", "uses_tool", "nut"))
    with pytest.raises(NotFound, match="changes with a release"):
        decide(graph, GEAR, REJECTED)
    assert waiting(graph) == [link]
    decide(graph, link, REJECTED, ("s", "uses_tool", "hammer"))
    right, wrong = list_facts(graph, ListFactsRequest(heads=["s"]))
    assert (right.status, right.source, right.sentence) == (ACCEPTED, "person:ada", "Tap it with a hammer.")
    assert (wrong.status, wrong.reviewer) == (REJECTED, "ada")


def test_what_the_bench_confirmed_and_review_accepted_makes_the_next_version(store, graph):
    release(graph, withhold_picks(gearbox(), {"fit-gear", "tighten-nuts"}))
    picks = Picks(step="fit-gear", parts=[PartCount(part="spur-gear", count=1)])
    keep_unit(store, "cell", finished("1", confirmed=[picks]))
    add(graph, guess(NUTS))
    assert complete(graph)[0] == 2
    decide(graph, GEAR, ACCEPTED)
    decide(graph, NUTS, ACCEPTED)
    assert complete(graph) == complete(graph) == (3, gearbox())


def test_accepted_facts_that_do_not_fit_release_nothing(sqlite_graph):
    graph, washers = sqlite_graph, ("gearbox/place-washers", "picks", "nut")
    release(graph, withhold_picks(gearbox(), {"place-washers", "tighten-nuts"}))
    add(graph, guess(NUTS, count=8), guess(washers))
    decide(graph, NUTS, ACCEPTED)
    decide(graph, washers, ACCEPTED)
    with pytest.raises(BadInput, match="does not settle how many of 'nut'"):
        complete(graph)
    decide(graph, washers, ACCEPTED, count=8)
    with pytest.raises(BadInput, match="more of 'nut' used than listed"):
        complete(graph)
    decide(graph, washers, REJECTED, (*washers[:2], "washer"))
    assert complete(graph) == (3, gearbox())


def test_a_later_release_overrules_review_and_ends_pointless_questions(sqlite_graph):
    graph, tool = sqlite_graph, ("gearbox/fit-cover", "uses_tool", "tool:hoist")
    release(graph, withhold_picks(gearbox(), {"fit-gear"}))
    add(graph, guess(tool), guess(("gearbox/fit-cover", "picks", "spur-gear")))
    decide(graph, tool, ACCEPTED)
    assert complete(graph)[1].steps[8].tools == ("hoist",)
    assert release(graph, gearbox()) == 4
    assert (complete(graph)[0], waiting(graph)) == (4, [])
    assert tool not in holding(graph)


def test_an_imports_doubts_are_reviewed_and_then_teach_the_extractor(sqlite_graph):
    def doubt(name, wording, origin):
        return {"name": name, "wording": wording, "origin": origin, "confidence": 0.6}

    doubts = [doubt("pin", "dowel", "aligned"), doubt("care", "care", "extracted")]
    sentence = {"text": "Tap the dowel into both leaves with care.", "source": "hinge.md:7", "doubts": doubts}
    step = {"id": "a", "text": "Tap", "parts": {"pin": 1, "steel-leave": 2}, "tools": ["care"]}
    step["sentences"] = [sentence | {"names": ["pin", "steel-leave", "care"]}]
    parts = {"pin": {"name": "Pin", "quantity": 1}, "steel-leave": {"name": "Leaf", "quantity": 2}}
    graph = sqlite_graph
    release(graph, Recipe.model_validate({"product": "hinge", "parts": parts, "steps": [step]}))
    pin, care = waiting(graph)
    decide(graph, pin, ACCEPTED)
    assert reviewed_sentences(list_facts(graph, ListFactsRequest())) == ([], 1)
    decide(graph, care, REJECTED)
    (done,) = complete(graph, "hinge")[1].steps
    assert (done.parts, done.tools, done.sentences[0].doubts) == ({"pin": 1, "steel-leave": 2}, (), ())
    (labelled,), _ = reviewed_sentences(list_facts(graph, ListFactsRequest()))
    assert {(labelled.words(e), e.type) for e in labelled.entities} == {("dowel", "component"), ("leaves", "component")}


def test_a_corrected_match_keeps_its_count_and_frees_the_other_part(sqlite_graph):
    doubt = {"name": "pin", "wording": "dowels", "origin": "aligned", "confidence": 0.5}
    sentence = {"text": "Fit two dowels.", "source": "hinge.md:7", "names": ["pin"], "doubts": [doubt]}
    steps = [
        {"id": "a", "text": "Fit", "parts": {"pin": 2}, "sentences": [sentence]},
        {"id": "b", "text": "Oil the pins", "parts": {"pin": 0}},
    ]
    parts = {"pin": {"name": "Pin", "quantity": 2}, "peg": {"name": "Peg", "quantity": 6}}
    release(sqlite_graph, Recipe.model_validate({"product": "hinge", "parts": parts, "steps": steps}))
    decide(sqlite_graph, ("hinge/a", "picks", "pin"), REJECTED, ("hinge/a", "picks", "peg"))
    assert [step.parts for step in complete(sqlite_graph, "hinge")[1].steps] == [{"peg": 2}, {"pin": 2}]


def test_accepted_extractions_come_back_as_they_were_found(sqlite_graph):
    entities = Entity(start=0, end=1, type="Activity"), Entity(start=1, end=3, type="PhysicalObject")
    found = Sentence(
        tokens=tokenize("replace oil pump"), entities=entities, relations=(Relation(head=0, tail=1, type="hasPatient"),)
    )
    add(sqlite_graph, *proposals_from(found, "model:1", "orders.jsonl:1"))
    decide(sqlite_graph, *waiting(sqlite_graph), ACCEPTED)
    assert reviewed_sentences(list_facts(sqlite_graph, ListFactsRequest())) == ([found], 0)
