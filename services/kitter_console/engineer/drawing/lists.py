"""Controls that choose what a list shows."""

from collections.abc import Awaitable, Callable, Sequence

from nicegui import ui

from kitter_console.shell.screen import refusals_shown
from kitter_console.shell.widgets import Action, carry_out


def on_change(action: Action) -> Callable[[], Awaitable[None]]:
    async def changed() -> None:
        with refusals_shown():
            await carry_out(action)

    return changed


def sub_tabs(names: Sequence[str], shown: str, open_tab: Callable[[str], object]) -> None:
    with ui.tabs().props("dense no-caps active-color=primary") as tabs:
        for name in names:
            ui.tab(name)
    tabs.value = shown
    tabs.on_value_change(on_change(lambda: open_tab(str(tabs.value))))


def search_box(label: str, action: Action, text: str = "") -> ui.input:
    made = ui.input(label, value=text, on_change=on_change(action)).props("debounce=150 maxlength=200")
    with made.add_slot("prepend"):
        ui.icon("search")
    return made
