"""The set-up's history, what only the integrator sets, and the choice when the cell file has changed."""

from functools import partial

from nicegui import ui

from kitter.cell.setup.wire import choices
from kitter.v1 import setup_pb2 as pb
from kitter.v1.layout_pb2 import Layout
from kitter_console.engineer.setup.draft import Draft, lines
from kitter_console.engineer.setup.sketch import Sketch, shapes_of
from kitter_console.shell.dialogs import answers, dialog
from kitter_console.shell.widgets import button, columns, facts, notice, panel, tag

_CHANGES_SHOWN = 6
_CHOICES = {"saved": "Keep the set-up", "file": "Take the cell file", "both": "Take both"}


async def draw(draft: Draft) -> None:
    with columns("1fr 340px"):
        history = panel()
        with panel("Set by the integrator"):
            facts({each.label: each.value for each in draft.setup.fixed})
            ui.label("These, and each camera's source, change only in the cell file.").classes("quiet")
    await _list_more(draft, history, before=0)


async def draw_decision(draft: Draft) -> None:
    change = draft.setup.undecided
    notice(
        f"The cell file has changed, and version {draft.setup.version} has changes of its own. Until you choose, "
        "no unit starts and the robot cannot be resumed. Every earlier version is kept."
    )
    with columns():
        for title, changes in (("Changed in the cell file", change.in_file), ("Changed here", change.in_setup)):
            with panel(title):
                lines(changes).classes("max-h-96 overflow-y-auto")
    if change.in_both:
        notice(f"Both have changed {', '.join(change.in_both)}. If you take both, the cell file's holds there.", "note")
    with ui.row().classes("w-full justify-end"):
        for key, label in _CHOICES.items():
            button(
                label,
                partial(draft.ask_to_save, *choices(draft.setup)[key]),
                kind="primary" if key == "both" else "plain",
            )


async def _list_more(draft: Draft, history: ui.element, before: int) -> None:
    versions = (await draft.screen.client.setup.ListVersions(pb.ListVersionsRequest(before=before))).versions

    async def more() -> None:
        await _list_more(draft, history, versions[-1].number)
        earlier.visible = False

    with history:
        for version in versions:
            _draw_version(draft, version)
        earlier = button("Earlier versions", more, kind="quiet")
        earlier.visible = versions[-1].number > 1


def _draw_version(draft: Draft, version: pb.SetupVersion) -> None:
    with ui.element().classes("pb-3 border-b border-slate-200" if version.number > 1 else ""):
        with ui.row().classes("items-center no-wrap gap-3"):
            ui.label(f"Version {version.number}").classes("font-semibold")
            saved = f"{version.saved.ToDatetime():%Y-%m-%d %H:%M} UTC"
            ui.label(f"{saved} · {version.author or 'from the cell file'}").classes("quiet grow")
            if version.number == draft.setup.version:
                tag("In force", "good")
            view = button("View", partial(_view, draft, version), kind="quiet").props("dense")
            view.props["aria-label"] = f"View version {version.number}"
        if version.note:
            ui.label(version.note)
        hidden = len(version.changes) - _CHANGES_SHOWN
        lines([*version.changes[:_CHANGES_SHOWN], *[f"And {hidden} more"] * (hidden > 0)]).classes("quiet text-sm")


async def _view(draft: Draft, version: pb.SetupVersion) -> None:
    layout: Layout = (await draft.screen.client.setup.GetVersion(pb.GetVersionRequest(number=version.number))).layout
    present = {camera.name for camera in draft.layout.cameras}
    cameras = [
        (each, await shapes_of(draft.screen, layout, each.name)) for each in layout.cameras if each.name in present
    ]
    with dialog(f"Version {version.number}, on the live picture") as asked:
        with ui.column().classes("w-[620px] items-stretch"):
            for camera, shapes in cameras:
                Sketch(camera).show(shapes)
            lines(version.changes).classes("quiet text-sm max-h-24 overflow-y-auto")
        restore = answers(asked, "Restore…", partial(draft.ask_to_save, layout, f"Restored version {version.number}"))
        restore.enabled = layout != draft.setup.layout
