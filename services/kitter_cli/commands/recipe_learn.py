"""`kitter recipe learn`: draft a recipe from recorded builds."""

from pathlib import Path
from typing import Annotated

import typer

from kitter.errors import BadInput, unknown_name
from kitter_cli.output import JsonOption, print_json, print_result, progress_bar

app = typer.Typer()


@app.command()
def learn(
    builds: Annotated[Path, typer.Argument(metavar="BUILDS.csv")],
    out: Annotated[Path, typer.Option(metavar="RECIPE.yaml")],
    product: Annotated[str | None, typer.Option(help="Needed if the file has several.")] = None,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace --out if it holds something else.")] = False,
    as_json: JsonOption = False,
) -> None:
    """Draft a product's steps and their precedence from a few recorded builds."""
    from kitter.builds.drafting import draft_recipe
    from kitter.builds.files import plain, read_builds
    from kitter.files.documents import to_yaml
    from kitter.files.names import check_text
    from kitter.files.text import replacing, require_writable

    require_writable(out)
    spellings: dict[str, str] = {}
    recorded = read_builds(builds, "step", spellings)
    products = list(dict.fromkeys(build.product for build in recorded))
    if product is None and len(products) > 1:
        raise BadInput(f"{builds}: has {len(products)} products, such as {products[0]!r}; name one with --product")
    check_text("product", product := products[0] if product is None else product.strip())
    if not (own := [build for build in recorded if build.product == plain(product)]):
        raise BadInput(f"{builds}: {unknown_name('product', product, products)}")
    with progress_bar("percent", 100) as show:
        recipe = draft_recipe(product, own, spellings, show)
    text = to_yaml(recipe).encode()
    if not overwrite and out.exists() and out.read_bytes() not in (text, b""):
        raise BadInput(f"{out}: holds something else; name another file, or add --overwrite")
    with replacing(out) as file:
        file.write(text)
    arcs = sum(len(step.after) for step in recipe.steps)
    if as_json:
        print_json({"out": str(out), "product": product, "builds": len(own), "steps": len(recipe.steps), "arcs": arcs})
    else:
        print_result(f"{out}: {len(recipe.steps)} steps and {arcs} rules of precedence, from {len(own):,} builds")
