"""Questions laid over the page."""

from collections.abc import Iterator
from contextlib import contextmanager

from nicegui import ui

from kitter_console.shell.widgets import Action, ButtonKind, button, carry_out


@contextmanager
def dialog(title: str) -> Iterator[ui.dialog]:
    """Opens when the block ends, and is gone once closed. It belongs to the page, so that no redraw closes it."""
    with ui.context.client.content, ui.dialog().props("transition-duration=100") as made, ui.card().classes("dialog"):
        ui.label(title).classes("title")
        yield made
    made.on("hide", made.delete)
    made.open()


def answers(asked: ui.dialog, verb: str, action: Action, kind: ButtonKind = "primary") -> ui.button:
    """Cancel, and a button that closes the dialog unless the cell refuses: so what was typed is not lost."""
    with ui.row().classes("w-full justify-end"):
        button("Cancel", asked.close, kind="quiet")
        return button(verb, closing(asked, action), kind=kind)


def closing(asked: ui.dialog, action: Action) -> Action:
    async def act() -> None:
        await carry_out(action)
        if not asked.is_deleted:
            asked.close()

    return act


def confirm(question: str, detail: str, verb: str, action: Action, kind: ButtonKind = "primary") -> None:
    with dialog(question) as asked:
        ui.label(detail)
        answers(asked, verb, action, kind)
