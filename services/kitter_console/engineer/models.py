"""The page of the models: what serves, its card, and what the gate last found."""

from nicegui import ui

from kitter.runtime.calls import LONGEST_CALL_S
from kitter.upgrades.kinds import KINDS
from kitter.v1 import archive_pb2 as pb
from kitter_console.engineer.drawing.wording import when
from kitter_console.shell.dialogs import confirm
from kitter_console.shell.pages import page
from kitter_console.shell.screen import Screen, sentence, show_success
from kitter_console.shell.tables import table
from kitter_console.shell.widgets import Action, Tone, button, columns, empty, facts, heading, notice, panel, tag

_VERDICTS: dict[int, tuple[str, Tone]] = {
    pb.VERDICT_NO_WORSE: ("No worse", "good"),
    pb.VERDICT_WORSE: ("Worse", "bad"),
    pb.VERDICT_TOO_LITTLE_EVIDENCE: ("Too little evidence", "warning"),
}


@page("/models", "Models")
async def models(screen: Screen) -> None:
    async def draw() -> None:
        listed = await screen.client.archive.ListModels(pb.ListModelsRequest())
        served = {each.kind: each for each in (*listed.models, *listed.built_in)}
        body.clear()
        with body:
            _draw_model(served[tabs.value], lambda: revert(served[tabs.value]))

    def revert(model: pb.ServedModel) -> None:
        async def go_back() -> None:
            request = pb.RevertModelRequest(kind=model.kind, serving_id=model.id)
            now = (await screen.client.archive.RevertModel(request, timeout=LONGEST_CALL_S)).model
            show_success(f"{_named(now.id)} serves")
            await draw()

        moment = "once the unit under way has ended" if model.kind == "detector" else "from the next unit on"
        before = model.before_id or "the one in the cell's settings"
        confirm("Go back to the model before?", f"The cell will use {before} {moment}.", "Go back", go_back)

    with heading("Models", "A new model serves only if the gate finds it no worse on what this cell has built"):
        ui.space()
    with ui.tabs() as tabs:
        for kind in KINDS:
            ui.tab(kind, kind.capitalize()).props("no-caps")
    tabs.value = "detector"
    tabs.props("align=left active-color=primary").on_value_change(draw)
    body = columns("1fr 1fr")
    await draw()


def draw_comparison(answer: pb.OfferModelResponse) -> None:
    verdict, tone = _VERDICTS[answer.verdict]
    with ui.row().classes("items-center gap-2"):
        tag(verdict, tone)
        ui.label(f"{_outcome(answer)} · {_when(answer)}").classes("quiet")
    ui.label(f"{sentence(answer.reason)}.")
    if not answer.questions:
        return
    rows = [
        {"model": f"{role}: {_named(model_id)}", "right": f"{tally.right:,}", "wrong": f"{tally.wrong:,}"}
        for role, model_id, tally in (("Offered", answer.id, answer.new), ("Served then", answer.old_id, answer.old))
    ]
    titles = {"model": f"Of {answer.questions:,} {answer.subject}", "right": "Right", "wrong": "Wrong"}
    table(titles, rows, numbers=("right", "wrong")).props("dense").classes("whitespace-nowrap")


def _draw_model(model: pb.ServedModel, revert: Action) -> None:
    with panel():
        with ui.row().classes("w-full items-center no-wrap gap-2"):
            ui.label(_named(model.id)).classes("title")
            if model.id:
                tag("Swapped in" if model.swapped else "From the settings")
            ui.space()
            if model.HasField("before_id"):
                button("Revert", revert, icon="undo")
        ui.label(f"{model.purpose}.").classes("quiet")
        for problem in model.problems:
            notice(sentence(problem))
        if not model.id:
            empty("memory", "This cell has no such model, and needs none", "Offer one with: kitter model swap FOLDER")
        facts({line.label: line.text for line in model.description})
        if model.figures:
            ui.label("Figures from its training").classes("eyebrow mt-2")
            facts({line.label: line.text for line in model.figures})
    with ui.column().classes("items-stretch"):
        with panel("Last comparison"):
            if model.comparisons:
                draw_comparison(model.comparisons[0])
            else:
                empty("balance", "The gate has compared none yet", "It does so whenever such a model is offered")
        if earlier := model.comparisons[1:]:
            rows = [
                {"time": _when(each), "id": each.id, "found": _VERDICTS[each.verdict][0], "outcome": _outcome(each)}
                for each in earlier
            ]
            with panel("Earlier comparisons"):
                table({"time": "When", "id": "Offered", "found": "Found", "outcome": "Outcome"}, rows).props("dense")


def _named(model_id: str) -> str:
    return model_id or "The built-in method"


def _outcome(answer: pb.OfferModelResponse) -> str:
    return "Swapped in" if answer.serving else "Passed" if answer.passed else "Refused"


def _when(answer: pb.OfferModelResponse) -> str:
    return when(answer.time, with_zone=False)
