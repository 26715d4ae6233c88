"""`kitter review`: fill the queue of doubtful facts, and accept, correct or reject them."""

import getpass
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from kitter.errors import BadInput, NotFound, needing_extra
from kitter_cli.commands.recipe import ModelOption, RecipeFile, optional_adviser
from kitter_cli.output import JsonOption, print_json, print_result, tell

if TYPE_CHECKING:
    from kitter.knowledge.graph import Graph
    from kitter.v1.fact_pb2 import Triple
    from kitter.v1.graph_pb2 import Decision, QueueItem

app = typer.Typer(help="Accept, correct or reject extracted, aligned and predicted facts.", no_args_is_help=True)

Ids = Annotated[list[str], typer.Argument(metavar="ID...", help="As `review list` or `graph facts` shows them.")]
ReviewerOption = Annotated[str | None, typer.Option("--by", help="Who decides. By default, your login name.")]
ProductOption = Annotated[str | None, typer.Option(help="Only what is about this product's steps.")]
CountOption = Annotated[
    int, typer.Option(min=0, max=1_000_000, help="How many of the part the step takes.", show_default=False)
]


@app.command("list")
def list_items(
    product: ProductOption = None,
    basis: Literal["extracted", "aligned", "predicted", "stated"] | None = None,
    limit: Annotated[int | None, typer.Option(min=1, help="The most to show.")] = None,
    as_json: JsonOption = False,
) -> None:
    """List what awaits review, the most doubtful first, with its evidence."""
    from kitter.knowledge.facts import basis_word
    from kitter_cli.fact_output import evidence_lines, fact_document, fact_words
    from kitter_cli.recipe_store import open_graph

    with open_graph() as graph:
        items = [item for item in _waiting(graph, product) if basis in (None, basis_word(item.proposals[0].basis))]
    if as_json:
        documents = [(item, [fact_document(fact) for fact in item.proposals]) for item in items[:limit]]
        listed = [{"id": item.id, **best, "also": others} for item, (best, *others) in documents]
        print_json({"waiting": len(items), "items": listed})
        return
    for item in items[:limit]:
        best, more = item.proposals[0], item.proposal_count - len(item.proposals)
        lines = [f"{item.id}  {best.confidence:.2f}  {basis_word(best.basis)}  {fact_words(best)}"]
        lines += dict.fromkeys(line for fact in item.proposals for line in evidence_lines(fact))
        print_result("\n    ".join([*lines, *[f"and from {more} more"] * bool(more)]))
    tell(f"{len(items):,} waiting")


@app.command()
def accept(
    ids: Annotated[list[str] | None, typer.Argument(metavar="[ID]...")] = None,
    above: Annotated[float | None, typer.Option(help="Instead, all that wait with at least this confidence.")] = None,
    product: ProductOption = None,
    count: CountOption = 0,
    by: ReviewerOption = None,
    as_json: JsonOption = False,
) -> None:
    """Accept facts. `recipe complete` then carries those about steps into their recipe."""
    from kitter_cli.recipe_store import open_graph

    if bool(ids) == (above is not None) or (ids and product):
        raise BadInput("give either ids, or --above with perhaps --product")
    if above is not None:
        with open_graph() as graph:
            ids = [item.id for item in _waiting(graph, product) if item.proposals[0].confidence >= above]
    _decide(ids or [], "accepted", by, count=count, as_json=as_json)


@app.command()
def reject(ids: Ids, by: ReviewerOption = None, as_json: JsonOption = False) -> None:
    """Reject facts, so that they are never proposed again."""
    _decide(ids, "rejected", by, as_json=as_json)


@app.command()
def reopen(ids: Ids, by: ReviewerOption = None, as_json: JsonOption = False) -> None:
    """Take decisions back, and return the facts to the queue."""
    _decide(ids, "proposed", by, as_json=as_json)


@app.command()
def correct(
    name: Annotated[str, typer.Argument(metavar="ID")],
    head: str = "",
    relation: str = "",
    tail: str = "",
    count: CountOption = 0,
    by: ReviewerOption = None,
    as_json: JsonOption = False,
) -> None:
    """Reject a fact, and accept it with another head, relation or tail."""
    from kitter.knowledge.facts import REJECTED, id_of, link_of, triple_of
    from kitter.recipes.facts import corrected
    from kitter.v1.graph_pb2 import Decision, Fact
    from kitter_cli.fact_output import fact_words
    from kitter_cli.recipe_store import open_graph

    if not (head or relation or tail or count):
        raise BadInput("say what is right, with --head, --relation, --tail or --count")
    with open_graph() as graph:
        (wrong,) = _triples_named(graph, [name])
        right = corrected(link_of(wrong), head, relation, tail)
        decision = Decision(triple=wrong, status=REJECTED, correction=triple_of(right), count=count)
        record_decisions(graph, [decision], by)
    words = f"accepted {id_of(right)}  {fact_words(Fact(triple=decision.correction, count=count))}"
    print_json({"id": id_of(right), "accepted": [right]}) if as_json else print_result(words)


@app.command()
def add(file: RecipeFile, model: ModelOption = None, as_json: JsonOption = False) -> None:
    """Queue a draft's doubts, and what the link model misses in it, before it is released."""
    from kitter.knowledge.facts import PROPOSED, link_of
    from kitter.knowledge.releases import facts_of
    from kitter.recipes.check import find_problems
    from kitter.recipes.file import inspect_recipe
    from kitter.v1.graph_pb2 import AddFactsRequest
    from kitter_cli.fact_output import report_added
    from kitter_cli.recipe_store import open_graph

    recipe, _ = inspect_recipe(file)
    stated = list(facts_of(recipe))
    sure = {link_of(fact.triple) for fact in stated if fact.status != PROPOSED}
    facts = [fact for fact in stated if link_of(fact.triple) not in sure]
    if all(problem.severity != "error" for problem in find_problems(recipe)) and (adviser := optional_adviser(model)):
        facts += adviser.proposals(recipe)
    with open_graph() as graph:
        report_added(graph.AddFacts(AddFactsRequest(facts=facts)), "proposed", as_json=as_json)


@app.command()
def extract(
    model: Annotated[Path, typer.Argument(help="The extractor's folder.")],
    file: Annotated[Path, typer.Argument(help="JSON Lines, each with tokens or a text.")],
    as_json: JsonOption = False,
) -> None:
    """Queue the relations that an extractor finds, each with its sentence."""
    from kitter.extraction.sentences import read_tokens
    from kitter.knowledge.sentences import proposals_from
    from kitter.v1.graph_pb2 import AddFactsRequest
    from kitter_cli.fact_output import report_added
    from kitter_cli.recipe_store import open_graph

    with needing_extra("text"):
        from kitter.extraction.extractor import Extractor
    extractor, request = Extractor.load(model), AddFactsRequest()
    for number, sentence in enumerate(extractor.extract(read_tokens(file)), 1):
        request.facts.extend(
            proposals_from(sentence, f"model:{extractor.card.version}", f"{file.name}:sentence {number}")
        )
    with open_graph() as graph:
        report_added(graph.AddFacts(request), "proposed", as_json=as_json)


@app.command()
def sentences(
    out: Annotated[Path, typer.Option(help="The folder for train.jsonl.")], as_json: JsonOption = False
) -> None:
    """Write the reviewed sentences with their labels, for `extractor train`."""
    from kitter.files.text import replacing
    from kitter.knowledge.graph import list_facts
    from kitter.knowledge.sentences import reviewed_sentences
    from kitter.v1.graph_pb2 import ListFactsRequest
    from kitter_cli.recipe_store import open_graph

    with open_graph() as graph:
        labelled, left_out = reviewed_sentences(list_facts(graph, ListFactsRequest()))
    if not labelled:
        raise BadInput(f"no sentence is fully reviewed yet; {left_out} wait, or do not hold the words of their facts")
    try:
        out.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise BadInput(f"{out}: cannot be made a folder: {error.strerror}") from error
    with replacing(out / "train.jsonl") as file:
        file.writelines(f"{sentence.model_dump_json(exclude_defaults=True)}\n".encode() for sentence in labelled)
    words = f"{out / 'train.jsonl'}: {len(labelled):,} sentences; {left_out:,} left out"
    print_json({"sentences": len(labelled), "left_out": left_out}) if as_json else print_result(words)


def reviewer_name(by: str | None) -> str:
    try:
        return by or getpass.getuser()
    except (KeyError, OSError):
        raise BadInput("this account has no name; say who decides with --by") from None


def record_decisions(graph: "Graph", decisions: "Sequence[Decision]", by: str | None) -> None:
    from kitter.v1.graph_pb2 import ReviewRequest

    graph.Review(ReviewRequest(decisions=decisions, reviewer=reviewer_name(by)))


def _waiting(graph: "Graph", product: str | None) -> "list[QueueItem]":
    from kitter.knowledge.graph import list_queue
    from kitter.recipes.facts import step_entity

    prefix = step_entity(product, "") if product else ""
    return [item for item in list_queue(graph) if item.proposals[0].triple.head.startswith(prefix)]


def _decide(ids: Sequence[str], status: str, by: str | None, *, count: int = 0, as_json: bool) -> None:
    from kitter.knowledge.facts import link_of, status_named
    from kitter.v1.graph_pb2 import Decision, Fact
    from kitter_cli.fact_output import fact_words
    from kitter_cli.recipe_store import open_graph

    with open_graph() as graph:
        triples = _triples_named(graph, ids)
        record_decisions(graph, [Decision(triple=t, status=status_named(status), count=count) for t in triples], by)
    lines = [f"{status}  {fact_words(Fact(triple=triple, count=count))}" for triple in triples] or [f"none {status}"]
    print_json({status: [link_of(triple) for triple in triples]}) if as_json else print_result("\n".join(lines))


def _triples_named(graph: "Graph", ids: Sequence[str]) -> "list[Triple]":
    """Looks through the queue first, since the accepted facts may be many."""
    from kitter.knowledge.facts import ACCEPTED, PROPOSED, REJECTED, id_of, link_of
    from kitter.knowledge.graph import list_facts
    from kitter.v1.graph_pb2 import ListFactsRequest

    wanted, found = dict.fromkeys(name.lower() for name in ids), {}
    for status in (PROPOSED, REJECTED, ACCEPTED):
        facts = list_facts(graph, ListFactsRequest(status=status))
        found.update({id_of(link_of(fact.triple)): fact.triple for fact in facts})
        if wanted.keys() <= found.keys():
            return [found[name] for name in wanted]
    raise NotFound(f"no fact has the id {next(name for name in wanted if name not in found)!r}")
