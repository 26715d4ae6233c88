"""Fields of a form, each of which gives the function that reads it."""

from collections.abc import Callable, Mapping, Sequence

from nicegui import ui

from kitter.errors import BadInput

_MOST = 1_000_000


def text_field(label: str, value: str = "", *, long: bool = False) -> Callable[[], str]:
    field = ui.textarea(label, value=value).props("autogrow") if long else ui.input(label, value=value)
    field.classes("col-span-full" * long)
    return lambda: (field.value or "").strip()


def lines_field(label: str, values: Sequence[str]) -> Callable[[], Sequence[str]]:
    """One value on a line. Untouched, it keeps a value that has a line break of its own."""
    shown = "\n".join(values)
    field = ui.textarea(f"{label}, one a line", value=shown).props("autogrow")
    return lambda: values if field.value == shown else list(filter(None, map(str.strip, field.value.splitlines())))


def number_field(label: str, value: float | None) -> Callable[[], float | None]:
    field = ui.number(label, value=value).props("step=any")
    return lambda: field.value


def count_field(label: str, value: int) -> Callable[[], int]:
    field = ui.number(label, value=value)

    def read() -> int:
        if field.value is None or not 0 <= field.value <= _MOST or field.value % 1:
            raise BadInput(f"“{label}” must be a whole number, not negative and at most {_MOST:,}")
        return int(field.value)

    return read


def names_field(label: str, values: Sequence[str], options: Mapping[str, str]) -> Callable[[], list[str]]:
    """Several of `options`. A value that they lack is offered too, so that it can be taken out."""
    offered = {**{value: value for value in values}, **options}
    field = ui.select(offered, label=label, value=list(values), multiple=True, with_input=True).props("use-chips")
    return lambda: list(field.value)
