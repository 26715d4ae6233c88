"""The parts from which pages are put together, so that they look and answer alike. All text stays text."""

from collections.abc import Awaitable, Callable, Iterator, Mapping
from contextlib import contextmanager
from inspect import isawaitable
from typing import Literal

from nicegui import ui
from nicegui.events import GenericEventArguments

from kitter_console.shell.screen import is_stale, refusals_shown, show_problem

Action = Callable[[], Awaitable[object] | object]
ButtonKind = Literal["primary", "plain", "quiet", "danger", "go", "predicted"]
Tone = Literal["good", "warning", "bad", "note", "predicted"]

_BUTTONS: dict[ButtonKind, str] = {
    "primary": "unelevated color=primary",
    "plain": "outline color=primary",
    "quiet": "flat color=primary",
    "danger": "unelevated color=negative",
    "go": "unelevated color=positive",
    "predicted": "unelevated color=deep-purple-8",
}
ICONS: dict[Tone, str] = {
    "good": "check_circle",
    "warning": "warning",
    "bad": "cancel",
    "note": "info",
    "predicted": "auto_awesome",
}


def button(
    label: str, action: Action, *, kind: ButtonKind = "plain", icon: str | None = None, even_late: bool = False
) -> ui.button:
    """Shows that it is busy, and why the cell refused. A press that the network held up does nothing."""
    made = ui.button(label, icon=icon).props(f"no-caps no-wrap {_BUTTONS[kind]}")
    is_busy = False

    async def press(event: GenericEventArguments) -> None:
        nonlocal is_busy
        if is_stale(event.args) and not even_late:
            return show_problem(f"“{label}” reached the cell late, so nothing was done. Press it again.")
        if is_busy and not even_late:
            return None
        is_busy = True
        made.classes("busy")
        try:
            with refusals_shown():
                await carry_out(action)
        finally:
            is_busy = False
            if not made.is_deleted:
                made.classes(remove="busy")

    return made.on("click", press, js_handler="() => emit(kitter.lastBeat)")


async def carry_out(action: Action) -> None:
    result = action()
    if isawaitable(result) and not isinstance(result, ui.element):  # `close` returns its dialog, which a wait opens.
        await result


def on_enter(fields: ui.element, presses: ui.button) -> None:
    """Enter, with which a scanner also ends its code, does just what that button does."""
    fields.on("keydown.enter", js_handler=f"() => getHtmlElement({presses.id}).click()")


@contextmanager
def heading(title: str, subtitle: str = "") -> Iterator[None]:
    """The top of a page. What is made within stands on its right."""
    with ui.element().classes("heading"):
        with ui.element():
            ui.label(title).classes("title").props("role=heading aria-level=1")
            if subtitle:
                ui.label(subtitle).classes("quiet")
        with ui.row().classes("items-center no-wrap gap-2"):
            yield


def panel(title: str = "") -> ui.element:
    with ui.element("section").classes("panel") as made:
        if title:
            ui.label(title).classes("panel-title").props("role=heading aria-level=2")
    return made


def columns(widths: str = "1fr 1fr") -> ui.element:
    """Side by side, with widths such as `2fr 1fr` or `320px 1fr`."""
    return ui.element().classes("columns").style(f"grid-template-columns: {widths}")


def notice(text: str, tone: Tone = "warning") -> ui.element:
    with ui.element().classes(f"notice {tone}") as made:
        ui.icon(ICONS[tone])
        ui.label(text)
    return made


def tag(text: str, tone: Tone = "note") -> ui.element:
    with ui.element().classes(f"tag {tone}") as made:
        ui.icon(ICONS[tone])
        ui.label(text)
    return made


def stat(label: str, value: str) -> None:
    with ui.element().classes("panel stat"):
        ui.label(label).classes("eyebrow")
        ui.label(value).classes("stat-value")


def facts(values: Mapping[str, object]) -> None:
    """Names beside their values."""
    with ui.element().classes("facts"):
        for name, value in values.items():
            ui.label(name).classes("quiet")
            ui.label(str(value))


def empty(icon: str, title: str, hint: str = "") -> ui.element:
    """In place of a list with nothing in it."""
    with ui.element().classes("empty") as made:
        ui.icon(icon)
        ui.label(title).classes("text-lg")
        if hint:
            ui.label(hint).classes("quiet")
    return made
