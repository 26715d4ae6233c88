"""The layout that a person is changing, until they save or discard it."""

from collections.abc import Awaitable, Callable, Iterable

from nicegui import ui

from kitter.errors import KitterError
from kitter.v1 import setup_pb2 as pb
from kitter.v1.layout_pb2 import CameraCalibration, Layout
from kitter_console.shell.dialogs import answers, dialog
from kitter_console.shell.screen import Screen, sentence, show_problem, show_success
from kitter_console.shell.widgets import notice

_SAVED_WITHIN_S = 180.0


class Draft:
    def __init__(self, screen: Screen, setup: pb.Setup, begun_anew: Callable[[], Awaitable[None]]) -> None:
        """`begun_anew` is called when the whole layout has been replaced."""
        self.screen = screen
        self.setup = setup
        """The one that it is based on."""
        self.layout = Layout.FromString(setup.layout.SerializeToString())
        self.verdict = pb.CheckLayoutResponse()
        self.checked: Callable[[], None] = lambda: None
        self._begun_anew = begun_anew
        self._edits = 0

    @property
    def is_changed(self) -> bool:
        return self.layout != self.setup.layout

    def camera(self, name: str) -> CameraCalibration:
        return next(camera for camera in self.layout.cameras if camera.name == name)

    async def edited(self) -> None:
        """To be called after each change of `layout`."""
        self._edits = edits = self._edits + 1
        verdict = pb.CheckLayoutResponse()
        try:
            if self.is_changed:
                verdict = await self.screen.client.setup.CheckLayout(pb.CheckLayoutRequest(layout=self.layout))
        except KitterError as error:
            verdict.problems.append(str(error))
        if edits == self._edits:  # Otherwise a later answer is on its way.
            self.verdict = verdict
            self.checked()

    async def begin_from(self, layout: Layout | None = None) -> None:
        """By default, from the set-up in force."""
        self.setup = (await self.screen.client.setup.GetSetup(pb.GetSetupRequest())).setup
        self.layout = Layout.FromString((layout or self.setup.layout).SerializeToString())
        await self.edited()
        await self._begun_anew()

    async def ask_to_save(self, layout: Layout | None = None, note: str = "") -> None:
        """The draft, or another layout in its place."""
        setup, client = self.setup, self.screen.client
        request = pb.SaveLayoutRequest(layout=layout or self.layout, based_on=setup.version, decides=setup.undecided.id)
        verdict = await client.setup.CheckLayout(pb.CheckLayoutRequest(layout=request.layout))

        async def save() -> None:
            request.author, request.note = self.screen.visitor.name or author.value, why.value
            saved = await client.setup.SaveLayout(request, timeout=_SAVED_WITHIN_S)
            with page:
                if saved.lagging:
                    late = " and ".join(saved.lagging)
                    show_problem(f"Version {saved.version.number} is saved, but not yet in force in {late}.")
                else:
                    show_success(f"Version {saved.version.number} is in force")
                await self.begin_from()

        page = ui.context.client
        with dialog(f"Save as version {setup.version + 1}?") as asked:
            lines(verdict.changes).classes("max-h-64 overflow-y-auto")
            if verdict.problems:
                notice("\n".join(map(sentence, verdict.problems)), "bad")
            elif setup.has_robot:
                notice("The arm's paths are checked first. The robot is then held until someone resumes it.", "note")
            if layout and self.is_changed:
                notice("Your unsaved changes are discarded.")
            author = ui.input("Your name")
            author.visible = not self.screen.visitor.name
            why = ui.input("Why", value=note)
            answers(asked, "Save", save).enabled = not verdict.problems


def lines(texts: Iterable[str]) -> ui.element:
    with ui.element("ul").classes("list-disc pl-5") as made:
        for text in texts:
            with ui.element("li"):
                ui.label(text)
    return made
