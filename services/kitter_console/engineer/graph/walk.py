"""Walk from an entity through its neighbours, which are drawn and listed."""

from dataclasses import dataclass
from functools import partial

from nicegui import ui

from kitter.knowledge.facts import ACCEPTED
from kitter.v1 import graph_pb2 as pb
from kitter_console.engineer.drawing.diagrams import Point, arrow, box, diagram, pressable
from kitter_console.engineer.drawing.evidence import entity_address
from kitter_console.engineer.drawing.lists import on_change, sub_tabs
from kitter_console.engineer.graph.asking import draw_question
from kitter_console.shell.screen import Screen, keep, refusals_shown
from kitter_console.shell.tables import ROWS, table
from kitter_console.shell.widgets import Action, button, empty, tag

_DRAWING, _LIST, _ASK = "Drawing", "List", "Ask"
_ALL = -1
_FANS_DRAWN = 2
_BOX, _COLUMN_PX, _ROW_PX = (206, 40), 254, 46
_TITLES = {"head": "Head", "relation": "Relation", "tail": "Tail", "state": "State", "source": "Source"}


@dataclass(frozen=True)
class _Fan:
    """A page of one entity's neighbours."""

    asked: pb.ListNeighboursRequest
    found: pb.ListNeighboursResponse
    row: int
    """Where the entity stands in the fan before."""


class Walk:
    def __init__(self, screen: Screen) -> None:
        self._screen = screen
        self._fans: list[_Fan] = []
        self._tab = _DRAWING
        self._sheet = ui.element().classes("grid gap-2 grid-cols-1")

    async def begin(self, name: str) -> None:
        with refusals_shown():
            await self._expand(0, pb.ListNeighboursRequest(name=name))

    async def _expand(self, depth: int, asked: pb.ListNeighboursRequest, row: int = 0) -> None:
        asked.count, earlier = ROWS, self._fans[:depth]
        self._fans = [*earlier, _Fan(asked, await self._screen.client.graph.ListNeighbours(asked, timeout=60), row)]
        with self._sheet:
            ui.navigate.history.replace(entity_address(asked.name))
        self._draw()

    async def _turn(self, offset: int, group: pb.LinkGroup | None) -> None:
        fan = self._fans[-1]
        asked = pb.ListNeighboursRequest(name=fan.asked.name, group=group, offset=offset)
        await self._expand(len(self._fans) - 1, asked, fan.row)

    async def _follow(self, depth: int, row: int) -> None:
        name = self._fans[depth].found.neighbours[row].name
        await self._expand(depth + 1, pb.ListNeighboursRequest(name=name), row)

    async def _back_to(self, depth: int) -> None:
        await self._expand(depth, self._fans[depth].asked, self._fans[depth].row)

    def _open(self, tab: str) -> None:
        self._tab = tab
        self._draw()

    def _draw(self) -> None:
        found = self._fans[-1].found
        with self._sheet.clear():
            with ui.row().classes("items-center gap-x-2 gap-y-0"):
                for depth, fan in enumerate(self._fans[:-1]):
                    with pressable(partial(self._back_to, depth)).classes("plain-link cursor-pointer"):
                        ui.label(fan.found.entity.name)
                    ui.icon("chevron_right").classes("quiet")
                ui.label(found.entity.name).classes("text-lg font-semibold").props("role=heading aria-level=2")
                for kind in found.entity.types:
                    tag(kind)
                if found.merged_names:
                    ui.label(f"also {', '.join(found.merged_names)}").classes("quiet")
            with ui.row().classes("tabs-row items-end no-wrap gap-1"):
                sub_tabs((_DRAWING, _LIST, _ASK), self._tab, self._open)
                ui.space()
                if self._tab != _ASK and found.groups:
                    self._draw_choice()
            if self._tab == _ASK:
                keep(draw_question(self._screen, found, ui.element().classes("grid gap-3 grid-cols-1 pt-1")))
            elif not found.groups:
                empty("hub", "No fact names this", "The link model may know it all the same: try Ask.")
            else:
                self._draw_fans() if self._tab == _DRAWING else self._draw_list()
                if found.total > ROWS:
                    self._draw_turning()

    def _draw_choice(self) -> None:
        asked, groups = self._fans[-1].asked, dict(enumerate(self._fans[-1].found.groups))
        names = {n: f"{_relation(each.relation, each.incoming)} ({each.count:,})" for n, each in groups.items()}
        chosen = (
            n for n, g in groups.items() if (g.relation, g.incoming) == (asked.group.relation, asked.group.incoming)
        )
        choice = ui.select({_ALL: "All relations"} | names, value=next(chosen, _ALL)).props("aria-label=Relation")
        choice.classes("w-64 mb-1").on_value_change(on_change(lambda: self._turn(0, groups.get(choice.value))))

    def _draw_turning(self) -> None:
        asked, found = self._fans[-1].asked, self._fans[-1].found
        group, end = asked.group if asked.HasField("group") else None, asked.offset + len(found.neighbours)
        with ui.row().classes("items-center justify-end gap-1"):
            ui.label(f"Links {asked.offset + 1:,} to {end:,} of {found.total:,}").classes("quiet mr-2")
            button("Previous links", partial(self._turn, asked.offset - ROWS, group), kind="quiet").enabled = (
                asked.offset > 0
            )
            button("Next links", partial(self._turn, end, group), kind="quiet").enabled = end < found.total

    def _draw_list(self) -> None:
        rows = [
            {"head": each.fact.triple.head, "relation": each.fact.triple.relation, "tail": each.fact.triple.tail}
            | {"state": "Accepted" if each.fact.status == ACCEPTED else f"Awaits review, {each.fact.confidence:.0%}"}
            | {
                "source": (each.fact.place or each.fact.source)
                + f" and {each.fact_count - 1} more" * (each.fact_count > 1)
            }
            for each in self._fans[-1].found.neighbours
        ]
        table(_TITLES, rows, on_open=lambda row: self._follow(len(self._fans) - 1, row["_row"]))

    def _draw_fans(self) -> None:
        first = max(len(self._fans) - _FANS_DRAWN, 0)
        fans = self._fans[first:]
        height_px = max(len(fan.found.neighbours) for fan in fans) * _ROW_PX
        parent: Point = _BOX[0] / 2, height_px / 2
        with diagram(len(fans) * _COLUMN_PX + _BOX[0], height_px) as arrows:
            with box(parent, _BOX, partial(self._back_to, first)).props("aria-current=true"):
                ui.label(fans[0].found.entity.name).classes("two-lines font-medium")
            for depth, fan in enumerate(fans, first):
                extent_px = len(fan.found.neighbours) * _ROW_PX
                top_px = min(max(parent[1] - extent_px / 2, 0), height_px - extent_px)
                followed = self._fans[depth + 1].row if depth + 1 < len(self._fans) else None
                for row, neighbour in enumerate(fan.found.neighbours):
                    centre = parent[0] + _COLUMN_PX, top_px + (row + 0.5) * _ROW_PX
                    made = _draw_neighbour(neighbour, centre, partial(self._follow, depth, row))
                    made.props("aria-current=true" * (row == followed))
                    ends = [(parent[0] + _BOX[0] / 2, parent[1]), (centre[0] - _BOX[0] / 2, centre[1])]
                    with arrows:
                        arrow(
                            ends[::-1] if neighbour.incoming else ends,
                            upright=False,
                            dashed=neighbour.fact.status != ACCEPTED,
                        )
                parent = parent[0] + _COLUMN_PX, top_px + ((followed or 0) + 0.5) * _ROW_PX


def _draw_neighbour(neighbour: pb.Neighbour, centre: Point, follow: Action) -> ui.element:
    waits = neighbour.fact.status != ACCEPTED
    relation = _relation(neighbour.fact.triple.relation, neighbour.incoming) + " · awaits review" * waits
    with box(centre, _BOX, follow).classes("dashed" * waits) as made, ui.element():
        ui.label(relation).classes("one-line quiet text-xs")
        ui.label(neighbour.name).classes("one-line font-medium")
    made.props["title"] = f"{relation} {neighbour.name}"
    return made


def _relation(relation: str, incoming: bool) -> str:
    return f"← {relation}" if incoming else f"{relation} →"
