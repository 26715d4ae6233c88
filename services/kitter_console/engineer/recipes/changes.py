"""Compare two of a product's recipes."""

from collections.abc import Iterable

from nicegui import ui

from kitter.v1.drafts_pb2 import GetRecipeViewResponse, ListRecipeChangesRequest, RecipeChange
from kitter_console.engineer.drawing.lists import on_change
from kitter_console.shell.screen import Screen, sentence
from kitter_console.shell.widgets import empty

_SIGNS = {"added": ("add", "good"), "removed": ("remove", "bad"), "changed": ("edit", "note")}


def version_names(view: GetRecipeViewResponse) -> dict[int, str]:
    """Newest first. The draft is 0."""
    return ({0: "Draft"} if view.has_draft else {}) | {n: f"Version {n}" for n in range(view.newest_version, 0, -1)}


def draw_changes(changes: Iterable[RecipeChange]) -> None:
    for change in changes:
        icon, tone = _SIGNS[change.kind]
        with ui.row().classes("no-wrap items-start gap-2"):
            ui.icon(icon).classes(f"{tone} rounded p-0.5 text-lg")
            ui.label(sentence(change.message))


async def draw_difference(screen: Screen, product: str, old: int, new: int, place: ui.element) -> None:
    request = ListRecipeChangesRequest(product=product, old_version=old, new_version=new)
    found = await screen.client.graph.ListRecipeChanges(request)
    with place.clear():
        draw_changes(found.changes)
        if found.total > len(found.changes):
            ui.label(f"And {found.total - len(found.changes):,} more").classes("quiet")
        if not found.total:
            empty("drag_handle", "They are the same")


async def draw_comparison(screen: Screen, view: GetRecipeViewResponse) -> None:
    names, shown = version_names(view), view.recipe.version
    if len(names) < 2:
        empty("difference", "There is nothing to compare yet", "Once a release is edited, the changes are listed here.")
        return

    async def compare() -> None:
        await draw_difference(screen, view.recipe.product, old.value, new.value, listed)

    with ui.row().classes("items-center"):
        before = max(shown - 1, 1) if shown else view.newest_version
        old = ui.select(names, label="From", value=before, on_change=on_change(compare)).classes("w-40")
        ui.icon("arrow_forward").classes("quiet")
        later = shown if shown != before else next(iter(names))
        new = ui.select(names, label="To", value=later, on_change=on_change(compare)).classes("w-40")
    listed = ui.column().classes("gap-2")
    await compare()
