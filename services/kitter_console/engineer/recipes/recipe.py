"""One product's draft, or one of its releases."""

from collections.abc import AsyncIterator, Mapping
from contextlib import suppress
from functools import partial

from nicegui import ui
from starlette.responses import Response

from kitter.client import AsyncClient
from kitter.errors import BadInput, Unavailable
from kitter.progress.names import Names
from kitter.v1 import drafts_pb2 as pb
from kitter.v1.graph_pb2 import AddFactsRequest
from kitter.v1.inference_pb2 import JudgeRecipeRequest
from kitter_console.engineer.drawing.lists import sub_tabs
from kitter_console.engineer.drawing.wording import counted, when
from kitter_console.engineer.recipes.bill_forms import SUPPLIES, edit_heading, edit_part
from kitter_console.engineer.recipes.calls import recipe_address
from kitter_console.engineer.recipes.changes import draw_comparison, draw_difference, version_names
from kitter_console.engineer.recipes.checks import draw_checks
from kitter_console.engineer.recipes.editor import Editor
from kitter_console.engineer.recipes.precedence import MOST_STEPS, draw_precedence, parts_words
from kitter_console.engineer.recipes.step_form import edit_step
from kitter_console.shell.dialogs import answers, confirm, dialog
from kitter_console.shell.files import download, download_link
from kitter_console.shell.pages import address, file, page
from kitter_console.shell.screen import Screen, show_success
from kitter_console.shell.tables import table
from kitter_console.shell.widgets import button, columns, empty, heading, notice, panel

_GRAPH, _STEPS, _PARTS, _CHANGES = "Graph", "Steps", "Parts", "Changes"


@page("/recipes/recipe", "Recipe")
async def recipe(screen: Screen) -> None:
    await _RecipePage(screen).reload()


@file("/recipes/recipe.yaml")
async def _as_yaml(client: AsyncClient, query: Mapping[str, str]) -> Response:
    request = pb.ExportRecipeRequest(product=query.get("product", ""), version=_version(query.get("version", "")))

    async def text() -> AsyncIterator[bytes]:
        yield (await client.graph.ExportRecipe(request, timeout=60)).yaml.encode()

    return await download(f"{request.product}.yaml", text(), "application/yaml")


def _version(text: str) -> int:
    if text and not (text.isdecimal() and len(text) < 10):
        raise BadInput(f"{text[:20]!r} is no version")
    return int(text or 0)


class _RecipePage:
    def __init__(self, screen: Screen) -> None:
        self._screen, self._graph = screen, screen.client.graph
        self._product, self._version = screen.query("product"), _version(screen.query("version"))
        self._tab = _GRAPH
        self._sheet = ui.element().classes("grid gap-4 grid-cols-1")

    async def reload(self) -> None:
        request = pb.GetRecipeViewRequest(product=self._product, version=self._version)
        self._view = view = await self._graph.GetRecipeView(request, timeout=60)
        is_frozen = bool(view.recipe.version) and (view.has_draft or view.recipe.version < view.newest_version)
        if not is_frozen:
            self._version = 0  # An edit of the newest release begins a draft, which is then to be shown.
        self._editor = Editor(self._screen, view.recipe, is_frozen, self.reload)
        with self._sheet.clear():
            self._draw_heading()
            with columns("1fr 340px"):
                with panel():
                    self._draw_tabs()
                    self._content = ui.element().classes("grid gap-2 grid-cols-1")
                with ui.element().classes("grid gap-4 grid-cols-1"):
                    draw_checks(self._editor, view)
        await self._open(self._tab)

    def _draw_heading(self) -> None:
        view, version = self._view, self._view.recipe.version
        if not version:
            state = f"Draft, saved by {view.editor} on {when(view.edited)}"
        elif version == view.newest_version:
            state = f"Version {version} is in use." + " An edit begins a draft." * (not view.has_draft)
        else:
            state = f"Version {version}. New units are built to version {view.newest_version}."
        with heading(self._product, state):
            shown = ui.select(version_names(view), value=version).props("aria-label=Version").classes("w-32")
            shown.on_value_change(lambda: ui.navigate.to(recipe_address(self._product, shown.value)))
            download_link("YAML", address("/recipes/recipe.yaml", product=self._product, version=version))
            if not version:
                detail = "Its edits are lost. The releases stay as they are."
                button(
                    "Discard", lambda: confirm("Discard the draft?", detail, "Yes, discard", self._discard, "danger")
                )
                button("Release", self._ask_release, kind="primary", icon="publish")

    def _draw_tabs(self) -> None:
        with ui.row().classes("tabs-row items-center no-wrap gap-1"):
            sub_tabs((_GRAPH, _STEPS, _PARTS, _CHANGES), self._tab, self._open)
            ui.space()
            if not self._editor.is_frozen:
                button("New step", partial(edit_step, self._editor, None), kind="quiet", icon="add").props("dense")
                button("New part", partial(edit_part, self._editor, None), kind="quiet", icon="add").props("dense")

    async def _open(self, tab: str) -> None:
        self._tab, steps = tab, self._view.recipe.steps
        with self._content.clear():
            if tab == _CHANGES:
                await draw_comparison(self._screen, self._view)
            elif tab == _PARTS:
                self._draw_parts()
            elif not steps:
                empty("account_tree", "No steps yet", "Add a step, or import the manual.")
            elif tab == _STEPS:
                self._draw_steps()
            elif len(steps) > MOST_STEPS:
                notice(f"More than {MOST_STEPS} steps are listed, and not drawn.", "note")
                self._draw_steps()
            else:
                draw_precedence(self._view, partial(edit_step, self._editor))

    def _draw_steps(self) -> None:
        steps, names = self._view.recipe.steps, Names.of(self._view.recipe)
        numbers = {step.id: str(number) for number, step in enumerate(steps, 1)}
        rows = [
            {"id": step.id, "number": numbers[step.id], "text": step.text, "parts": parts_words(step, names)}
            | {"after": ", ".join(numbers.get(earlier, earlier) for earlier in step.after)}
            for step in steps
        ]
        titles = {"number": "No.", "text": "Instruction", "after": "After", "parts": "Parts"}
        table(titles, rows, on_open=lambda row: edit_step(self._editor, row["id"]))

    def _draw_parts(self) -> None:
        shown = self._view.recipe
        rows = [
            {"id": part.id, "name": part.name, "quantity": part.quantity, "supply": SUPPLIES[part.supply]}
            | {"size": " x ".join(f"{side:g}" for side in part.size_mm)}
            for part in shown.parts
        ]
        titles = {"name": "Name", "id": "Id", "quantity": "Quantity", "supply": "Brought by", "size": "Size [mm]"}
        table(titles, rows, numbers=["quantity"], on_open=lambda row: edit_part(self._editor, row["id"]))
        with ui.row().classes("items-center no-wrap"):
            bench = ", ".join([*shown.tools, *shown.materials]) or "nothing"
            ui.label(f"Family: {shown.family or 'none'}. Also on the bench: {bench}.").classes("quiet grow")
            button("Family and bench", partial(edit_heading, self._editor), kind="quiet")

    async def _ask_release(self) -> None:
        view = self._view
        with dialog(f"Release {self._product} as version {view.newest_version + 1}?") as asked:
            ui.label(f"{counted(len(view.recipe.steps), 'step')}. The next unit is built to it; one under way is not.")
            changes = ui.column().classes("gap-2 max-h-80 overflow-y-auto no-wrap empty:hidden")
            answers(asked, "Yes, release", partial(self._release, view, asked))
        if view.newest_version:
            await draw_difference(self._screen, self._product, view.newest_version, 0, changes)

    async def _release(self, view: pb.GetRecipeViewResponse, asked: ui.dialog) -> None:
        request = pb.ReleaseDraftRequest(
            product=self._product, revision=view.revision, newest_version=view.newest_version
        )
        try:
            version = (await self._graph.ReleaseDraft(request, timeout=60)).version
            show_success(f"{self._product} is released as version {version}")
            with suppress(Unavailable):  # The checks say that the link model is away.
                judged = await self._screen.client.inference.JudgeRecipe(JudgeRecipeRequest(recipe=view.recipe))
                await self._graph.AddFacts(AddFactsRequest(facts=judged.proposals))
        finally:
            await self.reload()
            asked.close()

    async def _discard(self) -> None:
        view = self._view
        await self._graph.DiscardDraft(pb.DiscardDraftRequest(product=self._product, revision=view.revision))
        ui.navigate.to(recipe_address(self._product) if view.newest_version else "/recipes")
