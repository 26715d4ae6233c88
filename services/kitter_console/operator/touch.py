"""Buttons and choices for a gloved finger, and for a foot."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from nicegui import ui

from kitter_console.shell.dialogs import closing, dialog
from kitter_console.shell.widgets import Action, button

_CHOICE_KEYS = ("F1", "F2", "F3", "F4")


class Choice(NamedTuple):
    label: str
    action: Action
    caption: str = ""


def big(label: str, action: Action, *, key: str = "", caption: str = "", **options: Any) -> ui.button:
    """`key` also presses it. Only function keys are used, since a scanner may type anything else."""
    made = button(label, action, **options).classes("big")
    made.props["aria-label"] = label
    with made:
        if caption:
            ui.label(caption).classes("caption")
        if key:
            made.props["data-key"] = made.props["aria-keyshortcuts"] = key
            ui.label(key).classes("key")
    return made


def draw_choices(asked: ui.dialog, choices: Sequence[Choice]) -> None:
    with ui.element().classes("choices"):
        for number, choice in enumerate(choices):
            key = _CHOICE_KEYS[number] if number < len(_CHOICE_KEYS) else ""
            big(choice.label, closing(asked, choice.action), key=key, caption=choice.caption)


def choose(question: str, choices: Sequence[Choice], hint: str = "") -> None:
    with dialog(question) as asked:
        if hint:
            ui.label(hint).classes("hint")
        draw_choices(asked, choices)
        draw_cancel(asked)


def draw_cancel(asked: ui.dialog, label: str = "Cancel") -> None:
    big(label, asked.close, kind="quiet", key="F9")


def typed(label: str, value: str = "") -> ui.input:
    return ui.input(label, value=value).props(remove="dense").classes("typed")
