"""`kitter graph`: find and merge the things that have two names, and undo a merge."""

from typing import Annotated

import typer

from kitter.errors import BadInput, NotFound
from kitter_cli.commands.review import ReviewerOption, record_decisions, reviewer_name
from kitter_cli.output import JsonOption, print_json, print_result

app = typer.Typer()


@app.command()
def duplicates(
    least: Annotated[float, typer.Option(help="Propose the matches above this probability.")] = 0.5,
    as_json: JsonOption = False,
) -> None:
    """Align the graph with itself, and send the likely merges to review."""
    from kitter.knowledge.duplicates import SOURCE, proposed_merges
    from kitter.knowledge.graph import export_facts, ontology_of
    from kitter.v1.graph_pb2 import AddFactsRequest
    from kitter_cli.fact_output import report_added
    from kitter_cli.recipe_store import open_graph

    if not 0 <= least < 1:
        raise BadInput(f"--least must be from 0 to below 1, not {least:g}")
    with open_graph() as graph:
        facts, ontology = export_facts(graph), ontology_of(graph)
    request = AddFactsRequest(facts=proposed_merges(facts, ontology, least), replaced_sources=[SOURCE])
    with open_graph() as graph:
        report_added(graph.AddFacts(request), "proposed", as_json=as_json)


@app.command()
def merge(duplicate: str, kept: str, by: ReviewerOption = None, as_json: JsonOption = False) -> None:
    """Make DUPLICATE another name for KEPT."""
    from kitter.knowledge.facts import ACCEPTED, SAME_AS, statement, triple_of
    from kitter.knowledge.graph import list_facts
    from kitter.v1.graph_pb2 import AddFactsRequest, Decision, ListFactsRequest
    from kitter_cli.recipe_store import open_graph

    fact = statement((duplicate, SAME_AS, kept), source=f"person:{reviewer_name(by)}")
    with open_graph() as graph:
        for name in (duplicate, kept):
            patterns = (triple_of((name, "", "")), triple_of(("", "", name)))
            if not any(list_facts(graph, ListFactsRequest(pattern=pattern)) for pattern in patterns):
                raise NotFound(f"no fact names {name!r}")
        graph.AddFacts(AddFactsRequest(facts=[fact]))
        record_decisions(graph, [Decision(triple=fact.triple, status=ACCEPTED)], by)
    print_json({"merged": duplicate, "into": kept}) if as_json else print_result(
        f"{duplicate!r} is merged into {kept!r}"
    )


@app.command()
def unmerge(name: str, by: ReviewerOption = None, as_json: JsonOption = False) -> None:
    """Undo the merge of NAME into another name. It is not proposed again."""
    from kitter.knowledge.facts import ACCEPTED, REJECTED, SAME_AS, triple_of
    from kitter.knowledge.graph import list_facts
    from kitter.v1.graph_pb2 import Decision, ListFactsRequest
    from kitter_cli.recipe_store import open_graph

    with open_graph() as graph:
        merges = list_facts(graph, ListFactsRequest(pattern=triple_of((name, SAME_AS, "")), status=ACCEPTED))
        own = [fact.triple for fact in merges if fact.triple.head == name]
        if not own:
            others = ", ".join(sorted({repr(fact.triple.head) for fact in merges}))
            raise NotFound(
                f"{name!r} is not merged into another name" + (f"; merged into it: {others}" if others else "")
            )
        record_decisions(graph, [Decision(triple=triple, status=REJECTED) for triple in own], by)
    kept = sorted({triple.tail for triple in own})
    words = f"{name!r} is no longer merged into {' or '.join(map(repr, kept))}"
    print_json({"unmerged": name, "from": kept}) if as_json else print_result(words)
