"""Derive a variant, write its draft, queue its predicted parts, and report on it."""

from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from kitter.errors import BadInput
from kitter.files.documents import to_yaml
from kitter.files.text import replacing, require_writable
from kitter.knowledge.facts import REJECTED, id_of, link_of, proposal
from kitter.knowledge.graph import list_facts
from kitter.manuals.bill import read_bill
from kitter.recipes.derive import PredictedPart, derive
from kitter.recipes.difference import difference
from kitter.recipes.facts import PICKS, step_entity
from kitter.recipes.model import Name, Recipe
from kitter.v1.graph_pb2 import AddFactsRequest, ListFactsRequest
from kitter_cli.advice import Adviser
from kitter_cli.fact_output import because_words
from kitter_cli.output import print_json, print_result, tell
from kitter_cli.recipe_store import open_graph


def derive_variant(
    base: Recipe,
    product: str,
    bom: Sequence[Path],
    variant: str | None,
    model: Path | None,
    out: Path,
    *,
    overwrite: bool,
    as_json: bool,
) -> None:
    try:
        product = TypeAdapter(Name).validate_python(product.strip())
    except ValidationError as error:
        raise BadInput(f"--product {product!r}: {error.errors()[0]['msg']}") from error
    if product == base.product:
        raise BadInput(f"the variant cannot be called {product!r} like its base; give --product")
    require_writable(out)
    bill, adviser = read_bill(bom, variant), Adviser(model)
    for note in bill.notes:
        tell(f"{note.place}: {note.message}")
    for line in bill.equipment:
        tell(f"{line.place}: {line.name!r} has no quantity, so it is no part of the draft")
    draft, predicted = derive(base, product, bill.parts, adviser.findings)
    text = to_yaml(draft).encode()
    if out.exists() and not overwrite and out.read_bytes() != text:
        raise BadInput(f"{out} exists and holds something else; give another --out, or --overwrite")
    links = {(step_entity(product, each.step), PICKS, each.part): each for each in predicted}
    facts = [
        proposal(
            link,
            source=adviser.source if each.by_model else f"base:{base.product}",
            confidence=each.probability,
            because=each.because,
            count=each.count,
        )
        for link, each in links.items()
    ]
    with open_graph() as graph:
        graph.AddFacts(AddFactsRequest(facts=facts))
        for fact in list_facts(graph, ListFactsRequest(status=REJECTED)):
            links.pop(link_of(fact.triple), None)
    with replacing(out) as file:
        file.write(text)
    _report(base, draft, out, {id_of(link): each for link, each in links.items()}, as_json=as_json)


def _report(base: Recipe, draft: Recipe, out: Path, predicted: dict[str, PredictedPart], *, as_json: bool) -> None:
    changes = [change for change in difference(base, draft) if change.subject != "recipe"]
    steps, parts = {each.step for each in predicted.values()}, {each.part for each in predicted.values()}
    open_steps = [step.id for step in draft.steps if step.parts is None and step.id not in steps]
    open_parts = [part for part in draft.parts_left() if part not in parts]
    if as_json:
        print_json(
            {
                "out": str(out),
                "product": draft.product,
                "family": draft.family,
                "changes": [asdict(change) for change in changes],
                "predicted": [{"id": name, **asdict(each)} for name, each in predicted.items()],
                "steps_without_parts": open_steps,
                "parts_without_steps": open_parts,
            }
        )
        return
    sections = {
        f"Differs from {base.product}": [change.message for change in changes],
        "Predicted, and waiting in review": [
            f"{name}  {each.probability:.2f}  step {each.step!r} takes {each.count or 'some'} of {each.part!r}"
            f"\n      {because_words(each.because)}"
            for name, each in predicted.items()
        ],
        "For you to settle": [
            *(f"step {step!r} has no likely part; give its parts, or delete it" for step in open_steps),
            *(f"no step takes {part!r}" for part in open_parts),
        ],
    }
    for title, lines in sections.items():
        if lines:
            print_result("\n  ".join([f"{title}:", *lines]))
    print_result(f"{out}: {draft.product}, of the family {draft.family}")
