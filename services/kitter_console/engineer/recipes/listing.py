"""The products that have a recipe, and the way to a new one."""

from nicegui import ui

from kitter.v1.drafts_pb2 import ListRecipesRequest, RecipeSummary
from kitter_console.engineer.drawing.lists import search_box
from kitter_console.engineer.drawing.wording import when
from kitter_console.engineer.recipes.calls import recipe_address
from kitter_console.engineer.recipes.importing import ImportForm
from kitter_console.shell.pages import page
from kitter_console.shell.screen import Screen
from kitter_console.shell.tables import ROWS, PagedTable, Row
from kitter_console.shell.widgets import columns, heading, panel

_TITLES = {"product": "Product", "version": "Released", "steps": "Steps", "parts": "Parts", "draft": "Draft"}


@page("/recipes", "Recipes")
async def recipes(screen: Screen) -> None:
    async def fetch(offset: int) -> tuple[list[Row], int]:
        found = await screen.client.graph.ListRecipes(ListRecipesRequest(text=search.value, offset=offset, count=ROWS))
        return [_row(each) for each in found.recipes], found.total

    with heading("Recipes", "What is built, and in which order. Only a release reaches the bench."):
        pass
    with columns("1fr 380px"):
        with panel():
            search = search_box("Search products", lambda: products.restart())
            products = PagedTable(
                _TITLES,
                fetch,
                numbers=["steps", "parts"],
                nothing="No product has such a name",
                on_open=lambda row: ui.navigate.to(recipe_address(row["product"])),
            )
        with panel("Import a manual and a bill"):
            ImportForm(screen, screen.query("product"))
    await products.reload()


def _row(recipe: RecipeSummary) -> Row:
    return {
        "product": recipe.product,
        "version": f"Version {recipe.version}" if recipe.version else "Not yet",
        "steps": recipe.steps,
        "parts": recipe.parts,
        "draft": f"{recipe.editor}, {when(recipe.edited, with_zone=False)}" if recipe.editor else "",
    }
