"""`kitter recipe`: check, derive, release, complete and export recipes."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from kitter.errors import Unavailable
from kitter_cli.commands import recipe_import, recipe_learn
from kitter_cli.output import JsonOption, print_json, print_result, tell

if TYPE_CHECKING:
    from kitter.recipes.model import Recipe
    from kitter_cli.advice import Adviser

app = typer.Typer(help="Import, learn, check, derive, release and export recipes.", no_args_is_help=True)
app.add_typer(recipe_import.app)
app.add_typer(recipe_learn.app)

RecipeFile = Annotated[Path, typer.Argument(metavar="RECIPE.yaml")]
FileOrProduct = Annotated[str, typer.Argument(metavar="RECIPE.yaml|PRODUCT", help="A product: its newest release.")]
ModelOption = Annotated[Path | None, typer.Option(help="The link model's folder. By default, KITTER_LINK_MODEL.")]
NoModelOption = Annotated[bool, typer.Option("--no-model", help="Do not ask the link model.")]


@app.command()
def check(
    file: RecipeFile,
    model: ModelOption = None,
    no_model: NoModelOption = False,
    fetch_seconds: Annotated[float, typer.Option(min=0, max=3600, help="How long one delivery takes.")] = 10,
    as_json: JsonOption = False,
) -> None:
    """List a recipe's problems, and what the link model misses or doubts. Exits with 1 if any is an error."""
    from functools import partial

    from kitter.cell.setup.present import read_setup
    from kitter.files.documents import Malformed
    from kitter.home import Home
    from kitter.recipes.check import Problem
    from kitter.recipes.file import inspect_recipe
    from kitter.recipes.pace import pace_problems
    from kitter.settings import read_settings

    settings = read_settings()
    cell = read_setup(Home(settings.home), settings.cell_file).cell if settings.cell_file else None
    try:
        recipe, problems = inspect_recipe(file, partial(pace_problems, fetch_s=fetch_seconds, cell=cell))
    except Malformed as malformed:
        problems = [Problem("malformed", message) for message in malformed.messages]
    has_errors = any(problem.severity == "error" for problem in problems)
    documents: list[dict[str, object]] = [
        {"kind": p.kind, "severity": p.severity, "message": p.message} for p in problems
    ]
    if not has_errors and not no_model and (adviser := optional_adviser(model)):
        documents += _model_problems(file, recipe, adviser)
    if as_json:
        print_json({"problems": documents})
    else:
        print_result(
            "\n".join(f"{each['severity']}: {each['message']}" for each in documents) or f"{file}: no problems"
        )
    if has_errors:
        raise typer.Exit(1)


@app.command()
def derive(
    base: FileOrProduct,
    bom: Annotated[list[Path], typer.Option(help="The variant's bill of materials. May be given several times.")],
    out: Annotated[Path | None, typer.Option(metavar="RECIPE.yaml", help="By default, PRODUCT.yaml.")] = None,
    product: Annotated[str | None, typer.Option(help="By default, the name of --out, or of the bill.")] = None,
    variant: Annotated[str | None, typer.Option(help="The build to keep, of a bill that describes several.")] = None,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace --out if it holds something else.")] = False,
    model: ModelOption = None,
    as_json: JsonOption = False,
) -> None:
    """Draft a variant from a recipe and a new bill. Its predicted parts go to review."""
    from kitter_cli.deriving import derive_variant

    product = product or (out or bom[0]).stem
    out = out or Path(f"{product}.yaml")
    derive_variant(_recipe_named(base), product, bom, variant, model, out, overwrite=overwrite, as_json=as_json)


@app.command()
def release(
    file: RecipeFile, model: ModelOption = None, no_model: NoModelOption = False, as_json: JsonOption = False
) -> None:
    """Freeze a recipe as its product's next version. Its doubts, and what the link model misses, go to review."""
    from kitter.knowledge.graph import list_queue
    from kitter.knowledge.releases import step_entities
    from kitter.recipes.check import refuse_errors
    from kitter.recipes.file import inspect_recipe
    from kitter.v1.graph_pb2 import AddFactsRequest
    from kitter_cli.recipe_store import open_graph, release_with_pictures

    recipe, problems = inspect_recipe(file)
    refuse_errors(problems)
    for problem in problems:
        tell(f"warning: {problem.message}")
    adviser = None if no_model else optional_adviser(model)
    predicted = adviser.proposals(recipe) if adviser else []
    with open_graph() as graph:
        version = release_with_pictures(graph, recipe, file.parent)
        graph.AddFacts(AddFactsRequest(facts=predicted))
        steps = step_entities(recipe)
        waiting = sum(item.proposals[0].triple.head in steps for item in list_queue(graph))
    if as_json:
        print_json({"product": recipe.product, "version": version, "to_review": waiting})
    else:
        print_result(f"{recipe.product} is released as version {version}")
    if waiting:
        tell(f"{waiting} to review: kitter review list --product {recipe.product}")


@app.command()
def complete(recipe: FileOrProduct, as_json: JsonOption = False) -> None:
    """Apply review's decisions: release a product's next version, or rewrite a draft's file."""
    from kitter.files.documents import MAX_MB, to_yaml
    from kitter.files.text import read_text, replacing
    from kitter.knowledge.completion import completed
    from kitter.knowledge.graph import list_facts
    from kitter.knowledge.releases import step_entities
    from kitter.manuals.comments import with_comments
    from kitter.recipes.difference import difference
    from kitter.recipes.wire import from_message
    from kitter.v1.graph_pb2 import CompleteRecipeRequest, ListFactsRequest
    from kitter_cli.recipe_store import open_graph

    version = None
    if _is_file(recipe):
        before = _recipe_named(recipe)
        with open_graph() as graph:
            after = completed(before, list_facts(graph, ListFactsRequest(heads=step_entities(before))))
        if after != before:
            text = with_comments(to_yaml(after), read_text(Path(recipe), max_mb=MAX_MB))
            with replacing(Path(recipe)) as file:
                file.write(text.encode())
        outcome = f"{recipe} is rewritten"
    else:
        with open_graph() as graph:
            answer = graph.CompleteRecipe(CompleteRecipeRequest(product=recipe))
        before, after, version = from_message(answer.before), from_message(answer.after), answer.after.version
        outcome = f"{recipe} is released as version {version}"
    changes = difference(before, after)
    if as_json:
        print_json({"product": after.product, "version": version, "changes": [asdict(each) for each in changes]})
    else:
        last = outcome if after != before else f"review has decided nothing that changes {recipe}"
        print_result("\n".join([*(change.message for change in changes), last]))


@app.command()
def export(
    product: str,
    version: Annotated[int | None, typer.Option(min=1, max=2**31, help="By default, the newest.")] = None,
    as_json: JsonOption = False,
) -> None:
    """Print a released recipe as YAML."""
    from kitter.files.documents import to_yaml

    recipe = _released(product, version or 0)
    if as_json:
        print_json(recipe.model_dump(mode="json", exclude_defaults=True))
    else:
        print(to_yaml(recipe), end="")


def optional_adviser(model: Path | None) -> "Adviser | None":
    """A recipe can be checked, released and reviewed without the extra that runs models."""
    try:
        from kitter_cli.advice import Adviser
    except Unavailable as error:
        if model:
            raise
        tell(f"warning: {error}")
        return None
    return Adviser(model)


def _is_file(name: str) -> bool:
    return name.lower().endswith((".yaml", ".yml"))


def _recipe_named(name: str) -> "Recipe":
    from kitter.recipes.file import read_recipe

    return read_recipe(Path(name)) if _is_file(name) else _released(name, 0)


def _released(product: str, version: int) -> "Recipe":
    from kitter.recipes.wire import from_message
    from kitter.v1.graph_pb2 import GetRecipeRequest
    from kitter_cli.recipe_store import open_graph

    with open_graph() as graph:
        return from_message(graph.GetRecipe(GetRecipeRequest(product=product, version=version)).recipe)


def _model_problems(file: Path, recipe: "Recipe", adviser: "Adviser") -> list[dict[str, object]]:
    from kitter.files.documents import YamlFile
    from kitter_cli.advice import unrejected
    from kitter_cli.recipe_store import open_graph

    if not (findings := adviser.findings(recipe)):
        return []
    with open_graph() as graph:
        findings = unrejected(graph, findings)
    lines, steps = YamlFile(file), [step.id for step in recipe.steps]
    return [
        {
            "kind": each.kind,
            "severity": "warning",
            "message": f"{file}:{lines.line_of(('steps', steps.index(each.step), each.key))}: {each.message}",
            "suggestion": each.fact,
            "probability": each.probability,
            "because": each.because,
        }
        for each in findings
    ]
