"""The dialog around a form: it saves to the draft, and shows where somebody else got there first."""

from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from nicegui import ui

from kitter.v1.drafts_pb2 import EditDraftRequest, EditDraftResponse
from kitter.v1.recipe_pb2 import Recipe
from kitter_console.shell.dialogs import confirm, dialog
from kitter_console.shell.screen import Screen
from kitter_console.shell.widgets import button, columns, notice

Edit = Callable[[], EditDraftRequest]


@dataclass(frozen=True)
class Editor:
    screen: Screen
    recipe: Recipe
    """As the page shows it."""
    is_frozen: bool
    saved: Callable[[], Awaitable[None]]

    async def save(self, request: EditDraftRequest) -> EditDraftResponse:
        """An edit that can conflict goes through `form`, which shows the answer's conflicts."""
        request.product, request.editor = self.recipe.product, self.screen.person
        answer = await self.screen.client.graph.EditDraft(request)
        await self.saved()
        return answer

    @contextmanager
    def form(
        self, title: str, edit: Edit, removal: EditDraftRequest | None = None, warning: str = ""
    ) -> Iterator[None]:
        """The fields are made within the block, and `edit` reads them. `warning` says what a removal does."""

        async def send(request: EditDraftRequest) -> None:
            answer = await self.save(request)
            if not answer.conflicts:
                asked.close()
                return
            again = edit if request is not removal else lambda: request
            with conflicts.clear():
                notice("\n".join(["Nothing was saved. Somebody else has changed this meanwhile:", *answer.conflicts]))
                button("Overrule them", lambda: send(_overruling(again(), answer.revision)), kind="danger")

        with dialog(title) as asked:
            asked.props("no-backdrop-dismiss")
            with ui.element("fieldset").classes(
                "grid gap-3 w-[800px] max-w-full max-h-[68vh] overflow-y-auto"
            ) as fields:
                fields.props["disabled"] = self.is_frozen
                yield
            conflicts = ui.row().classes("items-center no-wrap empty:hidden")
            with ui.row().classes("w-full"):
                if removal and not self.is_frozen:
                    button(
                        "Remove it",
                        lambda: confirm(
                            "Remove it from the draft?", warning, "Yes, remove", lambda: send(removal), "danger"
                        ),
                    )
                ui.space()
                button("Close" if self.is_frozen else "Cancel", asked.close, kind="quiet")
                if not self.is_frozen:
                    button("Save", lambda: send(edit()), kind="primary")


def side_by_side(widths: str) -> ui.element:
    return columns(widths).style("gap: 8px")


def _overruling(request: EditDraftRequest, revision: str) -> EditDraftRequest:
    request.overruled_revision = revision
    return request
