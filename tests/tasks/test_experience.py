import itertools

import pytest

from kitter.errors import BadInput, NotFound
from kitter.example import EXAMPLE_FOLDER
from kitter.knowledge import experience
from kitter.knowledge.facts import statement
from kitter.knowledge.graph import Graph, export_facts, ontology_of
from kitter.knowledge.sqlite import open_sqlite
from kitter.tasks.facts import neighbours_in, template_facts
from kitter.tasks.repertoire import Repertoire
from kitter.tasks.samples.parts import parts
from kitter.tasks.templates import read_templates
from kitter.v1 import moves_pb2 as moves
from kitter.v1 import transfer_pb2 as pb
from kitter.v1.events_pb2 import Event
from kitter.v1.graph_pb2 import AddFactsRequest, ExtendOntologyRequest

TEMPLATES = read_templates(EXAMPLE_FOLDER / "templates")
GEAR = pb.Workpiece(name="gear", size_m=[0.03, 0.03, 0.035], mass_kg=0.1)
POSITIONS = itertools.count(1)


@pytest.fixture
def store(tmp_path):
    with open_sqlite(tmp_path / "graph.sqlite") as store:
        yield store


def plan(store, workpiece=GEAR, cell="a", rehearse=lambda _: None, templates=TEMPLATES):
    return Repertoire(templates, experience.of_cell(store, cell)).task_for("deliver", workpiece, rehearse)


def run(store, task, fault=moves.FAULT_UNSPECIFIED):
    position, outcome = next(POSITIONS), moves.OUTCOME_FAILED if fault else moves.OUTCOME_DELIVERED
    ended = moves.MoveEnded(request_id=f"r{position}", task=task, started_at_s=10, outcome=outcome, fault=fault)
    event = Event(move_ended=ended, position=position, time_s=14, wall_time={"seconds": 1_000_000_004})
    experience.keep_instance(store, "a", event)
    return event


def approved(store):
    return experience.approve(store, "a", plan(store), "kim")


def test_an_approval_holds_for_one_cell_and_for_exactly_that_task(store):
    assert plan(store).standing == pb.STANDING_UNAPPROVED
    task = approved(store)
    heavier = pb.Workpiece(name="gear", size_m=GEAR.size_m, mass_kg=0.2)
    standings = [each.standing for each in (plan(store), plan(store, cell="b"), plan(store, heavier))]
    assert standings == [pb.STANDING_APPROVED, pb.STANDING_UNAPPROVED, pb.STANDING_UNAPPROVED]
    task.actions[2].force_n += 1
    with pytest.raises(BadInput, match="not as the transfer service gave it"):
        experience.approve(store, "a", task, "kim")


def test_after_successes_a_transferred_task_is_prior_knowledge(store):
    twin, task = pb.Workpiece(name="pinion", size_m=[0.031, 0.031, 0.035], mass_kg=0.1), approved(store)
    run(store, task)
    assert plan(store).standing == pb.STANDING_PROVEN
    assert plan(store, twin).template in TEMPLATES
    run(store, task), run(store, task)
    assert (plan(store, twin).template, plan(store, twin).standing) == (task.id, pb.STANDING_UNAPPROVED)


def test_failures_slow_a_task_then_end_its_approval_and_count_against_it(store):
    task = approved(store)
    run(store, task), run(store, task, moves.FAULT_ZONE_NOT_CLEAR)
    assert plan(store).standing == pb.STANDING_PROVEN
    run(store, task, moves.FAULT_PART_DROPPED)
    assert plan(store).standing == pb.STANDING_APPROVED
    run(store, task, moves.FAULT_GRASP_MISSED)
    after = plan(store)
    assert after.standing == pb.STANDING_UNAPPROVED
    assert after.template != task.template


def test_only_a_settled_own_template_goes_without_rehearsal_and_approval(store):
    cover = pb.Workpiece(name="cover")
    assert plan(store, cover, rehearse=lambda _: "it collides").standing == pb.STANDING_OWN
    with pytest.raises(NotFound, match=r"passes its rehearsal.*it collides"):
        plan(store, rehearse=lambda _: "it collides")
    drafts = {name: template.model_copy(update={"draft": True}) for name, template in TEMPLATES.items()}
    assert plan(store, cover, templates=drafts).standing == pb.STANDING_UNAPPROVED
    assert plan(store, pb.Workpiece(name="cover", size_m=[0.06, 0.04, 0.014])).standing == pb.STANDING_UNAPPROVED


def test_each_execution_is_one_instance_of_its_template_in_a_closed_ontology(store):
    graph = Graph(store)
    graph.ExtendOntology(ExtendOntologyRequest(extension='{"closed": true}'))
    graph.AddFacts(AddFactsRequest(facts=template_facts(TEMPLATES)))
    task = approved(store)
    event = run(store, task)
    experience.keep_instance(store, "a", event)
    (instance,) = experience.instances(store, task.id, 5)
    assert (instance.task, instance.duration_s, instance.started.seconds) == (task, 4, 1_000_000_000)
    assert store.log_positions() == {"a": event.position}
    links = {(f.triple.head, f.triple.relation, f.triple.tail) for f in export_facts(graph)}
    assert {
        (f"instance:{instance.id}", "instanceof", f"template:{task.id}"),
        (f"template:{task.id}", "transferred_from", f"template:{task.template}"),
        (f"template:{task.id}/6", "templateof", "action:insert"),
        ("action:insert", "has_property", "force_direction:inward"),
        ("skill:deliver", "has_property", "complexity:complex"),
    } <= links
    graph.ExtendOntology(ExtendOntologyRequest(extension='{"closed": true}'))  # It checks every fact anew.


def test_a_plant_keeps_a_term_that_the_ontology_has_too(store):
    own = '{"types": {"asset": {"is_a": "device"}}, "relations": {"owns": {"to": ["asset"], "also": ["has_photo"]}}}'
    graph = Graph(store)
    graph.ExtendOntology(ExtendOntologyRequest(extension=own))
    assert "device" in ontology_of(graph).lineage("asset")
    assert ontology_of(graph).relation("has_photo") == ontology_of(graph).relation("owns")


def test_a_neighbour_in_the_graph_can_decide_the_template():
    templates, new = parts(0)
    things = [*(template.object for template in templates.values()), *(thing for _, thing in new)]
    facts = [statement((t.name, "has_material", f"concept:{t.properties['material']}"), source="rdf:a") for t in things]
    bare = {
        name: template.model_copy(update={"object": template.object.model_copy(update={"properties": {}})})
        for name, template in templates.items()
    }
    repertoire = Repertoire(bare, (), neighbours_in(facts))
    for thing in (thing for skill, thing in new if skill == "press"):
        task = repertoire.task_for("press", thing.model_copy(update={"properties": {}}).workpiece(), lambda _: None)
        assert templates[task.template].object.properties["material"] == thing.properties["material"]
        assert "material" in task.decided_by
        assert not task.workpiece.properties
