"""The page's frame: its tabs, and the draft that they share."""

from pathlib import Path

from nicegui import ui

from kitter.errors import KitterError
from kitter.v1.setup_pb2 import GetSetupRequest, Setup
from kitter_console.engineer.setup import camera, picks, places, poses, products, versions
from kitter_console.engineer.setup.draft import Draft
from kitter_console.shell.dialogs import confirm
from kitter_console.shell.pages import page
from kitter_console.shell.screen import Screen, every, keep, redrawn, sentence
from kitter_console.shell.widgets import button, heading, notice, tag

_TABS = {
    "places": ("Places", places.draw),
    "camera": ("Camera", camera.draw),
    "poses": ("Poses", poses.draw),
    "picks": ("Test picks", picks.draw),
    "products": ("Products", products.draw),
    "versions": ("Versions", versions.draw),
}
_LOOK_EVERY_S = 2.0


@page("/setup", "Cell set-up")
async def setup_page(screen: Screen) -> None:
    ui.add_css(Path(__file__).with_name("look.css").read_text())
    _Page(screen, (await screen.client.setup.GetSetup(GetSetupRequest())).setup)


class _Page:
    def __init__(self, screen: Screen, setup: Setup) -> None:
        self._screen = screen
        self._draft = draft = Draft(screen, setup, self._show_tab)
        self._trouble = ""
        with heading("Cell set-up"):
            actions = ui.row().classes("items-center no-wrap gap-2")
        first = screen.query("tab") if screen.query("tab") in _TABS else "places"
        with ui.tabs().classes("setup-tabs") as self._tabs:
            for name, (title, _) in _TABS.items():
                ui.tab(name, title)
        self._tabs.value = first
        self._tabs.on_value_change(self._show_tab)
        self._tabs.props("no-caps dense align=left active-color=primary")
        alerts, self._body = ui.column().classes("w-full gap-2 setup-alerts"), ui.column().classes("w-full gap-4")
        self._redraws = (
            redrawn(actions, self._draw_actions, lambda: (draft.setup.version, draft.is_changed, self._count())),
            redrawn(alerts, self._draw_alerts, lambda: self._trouble),
        )
        self._work = keep(self._draw_tab())
        draft.checked = self._redraw
        self._redraw()
        every(_LOOK_EVERY_S, self._look)

    async def _show_tab(self) -> None:
        self._work.cancel()
        self._trouble = ""
        with self._body:
            self._work = keep(self._draw_tab())
        self._redraw()

    async def _draw_tab(self) -> None:
        """A tab's function lasts for as long as the tab has something to watch."""
        self._body.clear()
        undecided = bool(self._draft.setup.undecided.id)
        self._tabs.visible = not undecided
        with self._body:
            try:
                await (versions.draw_decision if undecided else _TABS[str(self._tabs.value)][1])(self._draft)
            except KitterError as error:
                notice(sentence(str(error)), "bad")
                button("Try again", self._show_tab)

    async def _look(self) -> None:
        """For a version that someone else has saved."""
        draft = self._draft
        try:
            now = (await self._screen.client.setup.GetSetup(GetSetupRequest(), timeout=_LOOK_EVERY_S)).setup
            self._trouble = ""
            if (now.version, now.undecided.id) != (draft.setup.version, draft.setup.undecided.id):
                if not draft.is_changed or now.layout == draft.layout:
                    await draft.begin_from()
                else:
                    self._trouble = "The set-up has been changed elsewhere, so this draft cannot be saved. Discard it."
        except KitterError as error:
            self._trouble = sentence(str(error))
        self._redraw()

    def _redraw(self) -> None:
        for redraw in self._redraws:
            redraw()

    def _count(self) -> tuple[int, int]:
        return len(self._draft.verdict.changes), len(self._draft.verdict.problems)

    def _draw_actions(self) -> None:
        draft, (changes, problems) = self._draft, self._count()
        ui.run_javascript(f"window.onbeforeunload = {'() => true' if draft.is_changed else 'null'}")
        if not draft.is_changed:
            tag(f"Version {draft.setup.version}", "note")
            return
        counted = f"{changes} unsaved change{'s' * (changes > 1)}" if changes else "Unsaved changes"
        tag(f"{problems} problem{'s' * (problems > 1)}" if problems else counted, "bad" if problems else "warning")
        question = ("Discard the draft?", "The set-up in force stays as it is.", "Discard it")
        button("Discard", lambda: confirm(*question, draft.begin_from, "danger"), kind="quiet")
        button("Save…", draft.ask_to_save, kind="primary", icon="save")

    def _draw_alerts(self) -> None:
        if self._trouble:
            notice(self._trouble)
