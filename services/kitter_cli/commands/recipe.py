"""`kitter recipe`: check, release and export recipes."""

from pathlib import Path
from typing import Annotated

import typer

from kitter_cli.output import JsonOption, print_json, tell

app = typer.Typer(help="Check, release and export recipes.", no_args_is_help=True)

RecipeFile = Annotated[Path, typer.Argument(metavar="RECIPE.yaml")]


@app.command()
def check(file: RecipeFile, as_json: JsonOption = False) -> None:
    """List a recipe's problems. Exits with 1 if any is an error."""
    from kitter.files.documents import Malformed
    from kitter.recipes.check import Problem
    from kitter.recipes.file import inspect_recipe

    try:
        _, problems = inspect_recipe(file)
    except Malformed as malformed:
        problems = [Problem("malformed", message) for message in malformed.messages]
    if as_json:
        print_json({"problems": [{"kind": p.kind, "severity": p.severity, "message": p.message} for p in problems]})
    else:
        print("\n".join(f"{problem.severity}: {problem.message}" for problem in problems) or f"{file}: no problems")
    if any(problem.severity == "error" for problem in problems):
        raise typer.Exit(1)


@app.command()
def release(file: RecipeFile, as_json: JsonOption = False) -> None:
    """Freeze a recipe as its product's next version."""
    from kitter.home import Home
    from kitter.recipes.check import refuse_errors
    from kitter.recipes.file import inspect_recipe
    from kitter.settings import read_settings
    from kitter_cli.recipe_store import release_recipe

    recipe, problems = inspect_recipe(file)
    refuse_errors(problems)
    for problem in problems:
        tell(f"warning: {problem.message}")
    version = release_recipe(Home(read_settings().home), recipe)
    if as_json:
        print_json({"product": recipe.product, "version": version})
    else:
        print(f"{recipe.product} is released as version {version}")


@app.command()
def export(
    product: str,
    version: Annotated[int | None, typer.Option(min=1, max=2**31, help="By default, the newest.")] = None,
    as_json: JsonOption = False,
) -> None:
    """Print a released recipe as YAML."""
    from kitter.files.documents import to_yaml
    from kitter.home import Home
    from kitter.settings import read_settings
    from kitter_cli.recipe_store import released_recipe

    recipe = released_recipe(Home(read_settings().home), product, version or 0)
    if as_json:
        print_json(recipe.model_dump(mode="json", exclude_defaults=True))
    else:
        print(to_yaml(recipe), end="")
