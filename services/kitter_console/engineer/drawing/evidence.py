"""Show a fact, and what speaks for it."""

from nicegui import ui

from kitter.v1.fact_pb2 import Triple
from kitter_console.shell.pages import address


def entity_address(name: str) -> str:
    return address("/graph", name=name)


def triple(shown: Triple) -> ui.element:
    with ui.element().classes("triple") as made:
        ui.link(shown.head, entity_address(shown.head)).classes("end")
        ui.label(f"{shown.relation} →").classes("relation")
        ui.link(shown.tail, entity_address(shown.tail)).classes("end")
    return made


def quotation(sentence: str, stressed: str = "") -> None:
    before, found, after = sentence.partition(stressed) if stressed else (sentence, "", "")
    with ui.element().classes("quotation"):
        ui.label(before)
        ui.label(found).classes("stressed")
        ui.label(after)


def snapshot(source: str, about: str) -> ui.element:
    """A picture that opens in its full size. `about` stands in its place if it is gone."""
    with ui.link(target=source, new_tab=True).classes("plain-link"):
        made = ui.element("img").classes("snapshot").props("loading=lazy")
    made.props.update(src=source, alt=about)
    return made
