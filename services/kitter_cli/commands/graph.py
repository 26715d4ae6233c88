"""`kitter graph`: move facts in and out, extend the ontology, and back the store up."""

import io
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from kitter.errors import BadInput, NotFound, needing_extra
from kitter_cli.commands import align, graph_merges, graph_queries
from kitter_cli.output import JsonOption, print_json, print_result, tell

if TYPE_CHECKING:
    from kitter.knowledge.graph import Graph
    from kitter.v1.graph_pb2 import Fact, Snapshot

app = typer.Typer(help="Import, export, query, align and back up the knowledge graph.", no_args_is_help=True)
for commands in (graph_queries, align, graph_merges):
    app.add_typer(commands.app)


@app.command("import")
def import_facts(
    files: Annotated[list[Path], typer.Argument(help="TSV or CSV: head, relation, tail, and perhaps types. Or .ttl.")],
    propose: Annotated[bool, typer.Option("--propose", help="Send the facts to review.")] = False,
    replace: Annotated[bool, typer.Option("--replace", help="Drop what earlier files of these names stated.")] = False,
    as_json: JsonOption = False,
) -> None:
    """Store the facts of all these files, or of none."""
    from kitter.knowledge.facts import PROPOSED
    from kitter.v1.graph_pb2 import AddFactsRequest
    from kitter_cli.fact_output import report_added
    from kitter_cli.recipe_store import open_graph

    request = AddFactsRequest(replaced_sources=[_source(file) for file in files if replace])
    with open_graph() as graph:
        for file in files:
            request.facts.extend(_facts_in(file, graph))
        for fact in request.facts if propose else ():
            fact.status = PROPOSED
        report_added(graph.AddFacts(request), "proposed" if propose else "added", as_json=as_json)


@app.command()
def export(
    out: Annotated[Path | None, typer.Option(help="A file, instead of standard output.")] = None,
    form: Annotated[
        Literal["tsv", "csv", "turtle", "ttl"] | None,
        typer.Option("--format", help="By default as --out ends, or tsv."),
    ] = None,
    source: Annotated[str, typer.Option(help="Only what this source states, such as file:facts.tsv.")] = "",
    as_json: JsonOption = False,
) -> None:
    """Print the accepted facts, with merged names replaced. Turtle also holds the ontology, as OWL."""
    import json

    from kitter.files.text import replacing
    from kitter.knowledge import tables
    from kitter.knowledge.facts import link_of
    from kitter.knowledge.graph import export_facts, ontology_of
    from kitter_cli.recipe_store import open_graph

    with open_graph() as graph:
        facts, ontology = export_facts(graph, source), ontology_of(graph)
    if source and not facts:
        raise _unknown_source(source)
    text, chosen = io.StringIO(), form or (out.suffix.lower()[1:] if out else "tsv")
    if as_json:
        rows = ((*link_of(fact.triple), fact.head_type, fact.tail_type) for fact in facts)
        print(json.dumps({"facts": [dict(zip(tables.COLUMNS, row, strict=True)) for row in rows]}), file=text)
    elif chosen in ("turtle", "ttl"):
        with needing_extra("graph"):
            from kitter.knowledge.turtle import write_turtle

        write_turtle(facts, ontology, text)
    else:
        (tables.write_csv if chosen == "csv" else tables.write_tsv)(facts, text)
    if out:
        with replacing(out) as file:
            file.write(text.getvalue().encode())
        tell(f"{out}: {len(facts):,} facts")
    else:
        sys.stdout.write(text.getvalue())


@app.command()
def forget(source: Annotated[str, typer.Argument(help="Such as file:facts.tsv.")], as_json: JsonOption = False) -> None:
    """Remove what a source has stated, except what has been reviewed."""
    from kitter.v1.graph_pb2 import AddFactsRequest
    from kitter_cli.recipe_store import open_graph

    with open_graph() as graph:
        removed = graph.AddFacts(AddFactsRequest(replaced_sources=[source])).removed
    if not removed:
        raise _unknown_source(source)
    print_json({"removed": removed}) if as_json else print_result(f"{removed:,} removed")


@app.command()
def ontology(
    extend: Annotated[Path | None, typer.Option(metavar="F.yaml", help="Make this the plant's additions.")] = None,
    own: Annotated[bool, typer.Option("--own", help="Print only the plant's additions.")] = False,
    as_json: JsonOption = False,
) -> None:
    """Print the ontology, or extend it."""
    from kitter.files.documents import to_yaml
    from kitter.knowledge.ontology import Ontology, OntologyFile, read_extension
    from kitter.v1.graph_pb2 import ExtendOntologyRequest, GetOntologyRequest
    from kitter_cli.recipe_store import open_graph

    with open_graph() as graph:
        if extend:
            graph.ExtendOntology(ExtendOntologyRequest(extension=read_extension(extend).model_dump_json()))
            tell("the plant's additions are now:")
        extension = OntologyFile.model_validate_json(graph.GetOntology(GetOntologyRequest()).extension)
    shown = extension if own or extend else Ontology(extension).as_file()
    print_json(shown.model_dump(mode="json")) if as_json else print_result(to_yaml(shown).rstrip())


@app.command()
def backup(file: Path, as_json: JsonOption = False) -> None:
    """Write all that the store holds to one file, also while a cell runs."""
    from kitter.files.text import require_writable
    from kitter.home import Home
    from kitter.knowledge.backup import write_backup
    from kitter.knowledge.graph import take_snapshot
    from kitter.settings import read_settings
    from kitter_cli.recipe_store import open_graph

    require_writable(file)
    with open_graph() as graph:
        snapshot = take_snapshot(graph)
    snapshot.cell_kind = Home(read_settings().home).kind() or ""
    write_backup(file, snapshot)
    _report_contents(snapshot, f"written to {file}", as_json=as_json)


@app.command()
def restore(
    file: Path,
    new_log: Annotated[bool, typer.Option("--new-log", help="The cell will start without its old log.")] = False,
    as_json: JsonOption = False,
) -> None:
    """Fill a new store, in SQLite or Neo4j, from a backup."""
    from kitter.home import Home, Kind
    from kitter.knowledge.backup import read_backup
    from kitter.settings import read_settings
    from kitter.v1.graph_pb2 import RestoreRequest
    from kitter_cli.recipe_store import open_graph

    snapshot, settings = read_backup(file), read_settings()
    home = Home(settings.home)
    kind: Kind = "real" if snapshot.cell_kind == "real" else "simulated"
    if snapshot.cell_kind:
        home.require(kind)
    if new_log:
        snapshot.log_positions.clear()
    with open_graph(settings) as graph:
        graph.Restore(RestoreRequest(snapshot=snapshot))
    if snapshot.cell_kind == "simulated" and settings.neo4j_url:
        tell("warning: these are a simulated cell's records; keep this database from a real cell")
    elif snapshot.cell_kind:
        home.claim(kind)
    if snapshot.log_positions and not home.log.exists():
        tell(f"before a cell starts here, bring its log to {home.log}, or restore again with --new-log")
    _report_contents(snapshot, "restored", as_json=as_json)


def _source(file: Path) -> str:
    return f"file:{file.name}"


def _unknown_source(source: str) -> NotFound:
    return NotFound(f"no such fact has the source {source!r}; a file's source is written file:NAME")


def _facts_in(file: Path, graph: "Graph") -> "list[Fact]":
    from kitter.knowledge.graph import ontology_of
    from kitter.knowledge.tables import read_table

    if file.suffix.lower() in (".ttl", ".nt"):
        with needing_extra("graph"):
            from kitter.knowledge.turtle import read_turtle

        facts = list(read_turtle(file, _source(file), ontology_of(graph)))
    else:
        facts = list(read_table(file, _source(file), warn=lambda warning: tell(f"warning: {warning}")))
    if not facts:
        raise BadInput(f"{file}: holds no facts")
    return facts


def _report_contents(snapshot: "Snapshot", outcome: str, *, as_json: bool) -> None:
    kinds = [record.kind for record in snapshot.records]
    counts = {"facts": len(snapshot.facts), "releases": kinds.count("recipe"), "units": kinds.count("unit")}
    words = ", ".join(f"{what} {count:,}" for what, count in counts.items())
    print_json(counts) if as_json else print_result(f"{outcome}: {words}")
