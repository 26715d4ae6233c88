"""Ask `(h, r, ?)`: what the graph holds, and what the link model adds, with the paths behind each answer."""

from functools import partial

from nicegui import ui

from kitter.errors import BadInput, Unavailable
from kitter.knowledge.facts import ACCEPTED, link_of, proposal, triple_of
from kitter.v1 import graph_pb2 as pb
from kitter.v1.fact_pb2 import Triple
from kitter.v1.inference_pb2 import Candidate, Query, RankRequest, RankResponse
from kitter_console.engineer.drawing.evidence import entity_address, triple
from kitter_console.shell.screen import Screen, sentence, show_success
from kitter_console.shell.tables import ROWS
from kitter_console.shell.widgets import button, notice, on_enter

_OPEN = "?"
_ANSWERS = 5


async def draw_question(screen: Screen, about: pb.ListNeighboursResponse, place: ui.element) -> None:
    async def ask() -> None:
        head, relation, tail = ("" if field.value.strip() == _OPEN else field.value.strip() for field in fields)
        question = triple_of((head, relation, tail))
        if link_of(question).count("") != 1:
            raise BadInput(f"give two of head, relation and tail, and {_OPEN} for the third")
        with answers.clear():
            await _draw_known(screen, question)
            await _draw_predicted(screen, question)

    around = await screen.client.graph.GetSurroundings(pb.GetSurroundingsRequest(name=about.entity.name), timeout=60)
    if place.is_deleted:
        return
    first = next((group.relation for group in about.groups if not group.incoming), "")
    with place:
        with ui.row().classes("no-wrap items-center gap-2") as row:
            fields = [
                ui.input("Head", value=about.entity.name),
                ui.input("Relation", value=first, autocomplete=sorted({fact.relation for fact in around.facts})),
                ui.input("Tail", value=_OPEN),
            ]
            for field in fields:
                field.classes("grow")
            asking = button("Ask", ask, kind="primary")
        on_enter(row, asking)
        with ui.element().classes("grid gap-2 grid-cols-1") as answers:
            ui.label(f"Put {_OPEN} where the answer belongs.").classes("quiet")


async def _draw_known(screen: Screen, question: Triple) -> None:
    if not question.relation:
        pages = screen.client.graph.ListFacts(pb.ListFactsRequest(pattern=question, status=ACCEPTED))
        relations = sorted({fact.triple.relation async for each in pages for fact in each.facts})
        ui.label("In the graph").classes("eyebrow")
        ui.label(", ".join(relations) or "Nothing")
        return
    group = pb.LinkGroup(relation=question.relation, incoming=not question.head)
    request = pb.ListNeighboursRequest(name=question.head or question.tail, group=group, count=ROWS)
    found = await screen.client.graph.ListNeighbours(request, timeout=60)
    ui.label("In the graph").classes("eyebrow")
    with ui.element().classes("triple"):
        for each in found.neighbours:
            ui.link(each.name + " (awaits review)" * (each.fact.status != ACCEPTED), entity_address(each.name)).classes(
                "end"
            )
        if found.total > len(found.neighbours) or not found.total:
            ui.label(f"and {found.total - len(found.neighbours):,} more" if found.total else "Nothing").classes("quiet")


async def _draw_predicted(screen: Screen, question: Triple) -> None:
    request = RankRequest(queries=[Query(triple=question)], top=_ANSWERS)
    around = pb.GetSurroundingsRequest(name=question.head or question.tail)
    request.facts.extend((await screen.client.graph.GetSurroundings(around, timeout=60)).facts)
    ui.label("Predicted, supposing that there is a further answer").classes("eyebrow mt-2")
    try:
        ranked = await screen.client.inference.Rank(request, timeout=60)
    except (BadInput, Unavailable) as error:
        notice(sentence(f"the link model has no answer: {str(error).removeprefix('query 1: ')}"), "note")
        return
    candidates = ranked.rankings[0].candidates
    if not any(each.probability >= ranked.threshold for each in candidates):
        ui.label(f"The model is sure of nothing more: its threshold is {ranked.threshold:.0%}.").classes("quiet")
    for rank, candidate in enumerate(candidates):
        title = f"{candidate.name} · {candidate.probability:.0%}"
        with (
            ui.expansion(title, icon="auto_awesome", value=not rank)
            .props("dense header-class=predicted")
            .classes("answer")
        ):
            for reason in candidate.because:
                triple(reason).classes("small -my-1")
            if not candidate.because:
                ui.label("No path of facts stands behind it.").classes("quiet small")
            button("Send to review", partial(_propose, screen, question, candidate, ranked), kind="quiet").props(
                "dense"
            )


async def _propose(screen: Screen, question: Triple, answer: Candidate, ranked: RankResponse) -> None:
    head, relation, tail = (name or answer.name for name in link_of(question))
    because, source = map(link_of, answer.because), f"model:{ranked.model_version}"
    fact = proposal((head, relation, tail), source=source, confidence=answer.probability, because=because)
    added = await screen.client.graph.AddFacts(pb.AddFactsRequest(facts=[fact]))
    if added.drop_causes:
        raise BadInput(added.drop_causes[0])
    show_success("It waits in review" if added.added else "Review has had it already")
