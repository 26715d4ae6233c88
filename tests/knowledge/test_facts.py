import json

import pytest

from kitter.errors import BadInput
from kitter.example import gearbox
from kitter.knowledge.facts import ACCEPTED, REJECTED, proposal, triple_of
from kitter.knowledge.graph import list_facts, take_snapshot
from kitter.knowledge.ontology import read_extension
from kitter.knowledge.uses import uses_of
from kitter.v1.graph_pb2 import ExtendOntologyRequest, ListFactsRequest
from support.graphs import add, decide, holding, release, stated, waiting


def extend(graph, **extension):
    graph.ExtendOntology(ExtendOntologyRequest(extension=json.dumps(extension)))


def test_one_fact_that_breaks_a_rule_stops_the_whole_write(graph):
    add(graph, stated("jig", "picks", "nut"))
    before = take_snapshot(graph)
    for wrong, cause in [
        (stated("a", "uses_tool", "b", "step", "Component"), "tail must have the type tool, but 'b' has"),
        (stated("housing", "PICKS", "nut"), "head must have the type process or agent"),
        (stated("nut", "likes", "b", "tool"), "'nut' has the type component, so it cannot"),
        (stated("jig", "likes", "b", "equipment"), "'jig picks nut': its head must"),
        (stated("a\tb", "likes", "b"), "holds a tab"),
        (stated("a" * 1001, "likes", "b"), "longer than the limit"),
        (stated("a", "likes", "b", source="recipe:gearbox"), "changes with a release"),
    ]:
        with pytest.raises(BadInput, match=cause):
            add(graph, stated("good", "likes", "nut"), wrong)
    assert take_snapshot(graph) == before


def test_the_papers_terms_are_known_and_others_pass_with_a_warning(graph):
    answer = add(
        graph,
        stated("Ada", "Picking", "nut", "Operator", "part"),
        stated("paint", "use_device", "compressor", "operation", "device_resource"),
        stated("line", "has_part", "gearbox", "Assembly Object", "component"),
        stated("Q7604", "P1412", "Q188", "", "language"),
        stated("00260881", "_has_part", "00260622"),
    )
    assert (answer.added, answer.unknown_relations, answer.unknown_types) == (5, ["P1412", "_has_part"], ["language"])
    assert ("Ada", "picking", "nut") in holding(graph)


def test_stating_twice_changes_nothing_and_replacing_keeps_other_sources(graph):
    facts = stated("a", "likes", "b", "tool"), stated("a", "likes", "c"), stated("a", "likes", "c", source="file:g")
    add(graph, *facts)
    before = take_snapshot(graph)
    assert add(graph, *facts, *facts).added == 0
    assert take_snapshot(graph) == before
    answer = add(graph, stated("a", "likes", "b", "material"), replacing=["file:f.tsv"])
    assert (answer.added, answer.removed) == (1, 1)
    found = list_facts(graph, ListFactsRequest(pattern=triple_of(("a", "", ""))))
    assert [(f.triple.tail, f.head_type, f.source) for f in found] == [
        ("b", "material", "file:f.tsv"),
        ("c", "", "file:g"),
    ]


def test_a_plant_extends_the_ontology(graph):
    add(graph, stated("glue", "cures_in", "nut", "material"))
    oven = {"types": {"Oven": {"is_a": "device"}}, "relations": {"cures in": {"from": ["material"], "to": ["oven"]}}}
    with pytest.raises(BadInput, match="'glue cures_in nut': its tail must have the type oven"):
        extend(graph, **oven)
    add(graph, replacing=["file:f.tsv"])
    extend(graph, **oven, closed=True)
    add(graph, stated("glue", "cures_in", "kiln", "material", "oven"), stated("bake", "uses_device", "kiln"))
    with pytest.raises(BadInput, match=r"unknown relation 'cure_in' \(did you mean 'cures_in'"):
        add(graph, stated("glue", "cure_in", "kiln"))
    assert add(graph, proposal(("kiln", "picks", "nut"), source="model:1", confidence=0.9)).dropped == 1
    assert waiting(graph) == []


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("types: {a: {is_a: b}, b: {is_a: a}}", "goes round in a circle"),
        ("types: {tool: {is_a: component}}", "kitter defines this type"),
        ("relations: {x: {to: [tol]}}", r"relations.x: unknown type 'tol' \(did you mean 'tool'"),
        ("relations: {x: {also: [picks]}}", "already stands for 'picks'"),
        ("relations:\n  x: {form: [tool]}", ":2: relations.x: unknown key 'form'"),
    ],
)
def test_a_faulty_extension_is_refused(tmp_path, text, cause):
    (tmp_path / "plant.yaml").write_text(text)
    with pytest.raises(BadInput, match=f"plant.yaml.*{cause}"):
        read_extension(tmp_path / "plant.yaml")


def test_a_merge_shows_in_every_answer_and_can_be_undone(graph):
    add(graph, stated("pump", "has_part", "hex nut"))
    before = holding(graph)
    merge = ("hex nut", "same_as", "nut")
    add(graph, proposal(merge, source="model:1", confidence=0.8))
    assert holding(graph) == before
    decide(graph, merge, ACCEPTED)
    assert holding(graph) ^ before == {("pump", "has_part", "hex nut"), ("pump", "has_part", "nut")}
    assert [use.user for use in uses_of(graph, "hex nut")] == ["gearbox", "gearbox/tighten-nuts", "pump"]
    decide(graph, merge, REJECTED)
    add(graph, proposal(merge[::-1], source="model:2", confidence=0.9))
    assert (holding(graph), waiting(graph)) == (before, [])


def test_sizes_numbers_and_types_that_differ_never_merge_not_even_through_a_third(graph):
    add(graph, stated("spacer", "same_as", "M6 spacer"), stated("a", "has_number", "007"))
    for duplicate, kept, cause in [
        ("M8 spacer", "spacer", "'M8 spacer' and 'M6 spacer' differ"),
        ("nut-m12", "nut", "'nut-m12' and 'Nut M10' differ"),
        ("tool:spanner", "nut", "the type tool"),
        ("b", "a", "different part numbers"),
    ]:
        with pytest.raises(BadInput, match=cause):
            add(graph, stated("b", "has_number", "008"), stated(duplicate, "same_as", kept))


def test_the_graph_holds_the_newest_release(graph):
    steps = tuple(step.model_copy(update={"tools": ()}) for step in gearbox().steps)
    assert [(use.user, use.quantity) for use in uses_of(graph, "scraper")] == [("gearbox/fit-gasket", 0)]
    assert release(graph, gearbox().model_copy(update={"steps": steps})) == 2
    assert uses_of(graph, "scraper") == []
    assert [use.quantity for use in uses_of(graph, "ball-bearing")] == [2, 1, 1]
