"""Show what stands between a recipe and the bench: its problems, the link model's doubts, and the import's notes."""

from collections.abc import Callable
from functools import partial

from nicegui import ui

from kitter.errors import Unavailable
from kitter.v1.drafts_pb2 import EditDraftRequest, GetRecipeViewResponse
from kitter.v1.graph_pb2 import GetQueuePageRequest
from kitter.v1.inference_pb2 import JudgeRecipeRequest, RecipeFinding
from kitter_console.engineer.drawing.diagrams import pressable
from kitter_console.engineer.drawing.wording import counted
from kitter_console.engineer.recipes.bill_forms import edit_part
from kitter_console.engineer.recipes.changes import draw_changes
from kitter_console.engineer.recipes.editor import Editor
from kitter_console.engineer.recipes.step_form import edit_step
from kitter_console.shell.pages import address
from kitter_console.shell.screen import keep, sentence
from kitter_console.shell.widgets import Tone, button, notice, panel

_SCROLLING = "grid gap-2 small max-h-96 overflow-y-auto"


def draw_checks(editor: Editor, view: GetRecipeViewResponse) -> None:
    errors = sum(problem.is_error for problem in view.problems)
    with panel("Checks"), ui.element().classes(_SCROLLING) as listed:
        if errors:
            ui.label(f"{counted(errors, 'error')} to put right before a release").classes("font-medium")
        else:
            notice("No errors", "good")
        for problem in view.problems:
            opening = partial(edit_step, editor, problem.step) if problem.step else None
            opening = partial(edit_part, editor, problem.part) if problem.part else opening
            _draw_problem(problem.message, "bad" if problem.is_error else "warning", opening)
    if view.reviewed and not editor.is_frozen:
        with panel("Decided in review"):
            with ui.element().classes(_SCROLLING):
                draw_changes(view.reviewed)
            button("Apply to the draft", lambda: editor.save(EditDraftRequest(apply_review=True)))
    if view.notes:
        with panel("Notes of the import"), ui.element().classes(_SCROLLING):
            for note in view.notes:
                ui.label(note)
    if not errors:
        keep(_add_advice(editor, view, listed))


def _draw_problem(message: str, tone: Tone, opening: Callable[[], object] | None) -> None:
    with pressable(opening).classes("text-left cursor-pointer") if opening else ui.element():
        notice(sentence(message), tone)


async def _add_advice(editor: Editor, view: GetRecipeViewResponse, listed: ui.element) -> None:
    client, steps = editor.screen.client, f"{view.recipe.product}/"
    queue = await client.graph.GetQueuePage(GetQueuePageRequest(text=steps[-200:], count=1), timeout=60)
    waiting = 0 if queue.partial else queue.total
    findings, cause = list[RecipeFinding](), ""
    try:
        findings += (await client.inference.JudgeRecipe(JudgeRecipeRequest(recipe=view.recipe), timeout=60)).findings
    except Unavailable:
        cause = "The link model was not asked, since the inference service is away."
    if listed.is_deleted:
        return
    with listed:
        for finding in (each for each in findings if each.suggestion not in view.rejected):
            _draw_problem(finding.message, "predicted", partial(edit_step, editor, finding.step))
        if cause:
            ui.label(cause).classes("quiet")
        if waiting:
            ui.link(f"{counted(waiting, 'fact')} to review", address("/review", text=steps)).classes("plain-link")
