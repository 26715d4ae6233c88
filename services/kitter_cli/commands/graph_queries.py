"""`kitter graph`: ask about facts, parts and finished units."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from kitter_cli.output import JsonOption, print_json, print_result, tell

app = typer.Typer()


@app.command()
def facts(
    head: str = "",
    relation: str = "",
    tail: str = "",
    source: Annotated[str, typer.Option(help="Such as file:facts.tsv.")] = "",
    status: Literal["accepted", "proposed", "rejected"] | None = None,
    as_json: JsonOption = False,
) -> None:
    """List the facts that match, each with its id, status, confidence and evidence."""
    from kitter.knowledge.facts import id_of, link_of, status_named, status_word, triple_of
    from kitter.knowledge.graph import list_facts
    from kitter.v1.graph_pb2 import ListFactsRequest
    from kitter_cli.fact_output import evidence_lines, fact_document, fact_words
    from kitter_cli.recipe_store import open_graph

    pattern = triple_of((head, relation, tail))
    with open_graph() as graph:
        found = list_facts(
            graph, ListFactsRequest(pattern=pattern, source=source, status=status_named(status or "unspecified"))
        )
    if as_json:
        print_json({"facts": [{"id": id_of(link_of(fact.triple)), **fact_document(fact)} for fact in found]})
        return
    for fact in found:
        title = f"{id_of(link_of(fact.triple))}  {fact.confidence:.2f}  {status_word(fact.status)}  {fact_words(fact)}"
        print_result("\n    ".join([title, *evidence_lines(fact)]))
    tell(f"{len(found):,} found")


@app.command("where-used")
def where_used(name: Annotated[str, typer.Argument(metavar="PART")], as_json: JsonOption = False) -> None:
    """List the products and steps that use a part, a tool or a material, by their newest releases and by imports."""
    from kitter.knowledge.uses import uses_of
    from kitter_cli.recipe_store import open_graph

    with open_graph() as graph:
        uses = uses_of(graph, name)
    if as_json:
        print_json({"uses": [use._asdict() for use in uses]})
        return
    for use in uses:
        counted = f"{use.quantity} of " if use.quantity else ""
        print_result(f"{use.user} -{use.relation}-> {counted}{use.name}" + "  (awaits review)" * (not use.accepted))
    if not uses:
        tell(f"nothing uses {name!r}")


@app.command()
def unit(
    serial: str,
    csv: Annotated[Path | None, typer.Option(metavar="FILE.csv", help="Also write it as a table.")] = None,
    as_json: JsonOption = False,
) -> None:
    """Print a finished unit's as-built record: what went in, from which lot, and how that is known."""
    from kitter.files.text import replacing
    from kitter.knowledge.as_built import record_table
    from kitter.v1.graph_pb2 import GetUnitRequest
    from kitter_cli.recipe_store import open_graph
    from kitter_cli.unit_output import unit_document, unit_words

    with open_graph() as graph:
        answer = graph.GetUnit(GetUnitRequest(serial=serial))
    if csv:
        with replacing(csv) as file:
            file.write(record_table([answer.unit, *answer.reworks]))
    record = unit_document(answer.unit, answer.reworks)
    print_json(record) if as_json else print_result(unit_words(record))


@app.command()
def units(
    part: Annotated[str, typer.Option(help="A part's id.")] = "",
    lot: Annotated[str, typer.Option(help="Also lists the units that hold its part from an unknown lot.")] = "",
    as_json: JsonOption = False,
) -> None:
    """List the finished units that hold a part or a lot."""
    from kitter.v1.graph_pb2 import ListUnitsRequest
    from kitter_cli.recipe_store import open_graph
    from kitter_cli.unit_output import unit_document, unit_words

    with open_graph() as graph:
        pages = graph.ListUnits(ListUnitsRequest(part=part, lot=lot))
    records = [unit_document(unit) for page in pages for unit in page.units]
    if as_json:
        print_json({"units": records})
        return
    for record in records:
        print_result(unit_words(record))
    tell(f"{len(records):,} found")
