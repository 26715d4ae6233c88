"""Find an entity, and show it beside the results."""

from nicegui import ui

from kitter.v1.graph_pb2 import ListEntitiesRequest
from kitter_console.engineer.drawing.lists import search_box
from kitter_console.engineer.graph.walk import Walk
from kitter_console.shell.pages import page
from kitter_console.shell.screen import Screen
from kitter_console.shell.tables import ROWS, PagedTable, Row
from kitter_console.shell.widgets import columns, heading, panel


@page("/graph", "Graph")
async def graph(screen: Screen) -> None:
    async def fetch(offset: int) -> tuple[list[Row], int]:
        request = ListEntitiesRequest(text=search.value, offset=offset, count=ROWS)
        found = await screen.client.graph.ListEntities(request, timeout=60)
        counting.text = f"{found.total:,} found" if request.text.strip() else "The products"
        return [{"name": entity.name} for entity in found.entities], found.total

    with heading("Graph", "All that is known of products, parts, tools and the robot's work."):
        pass
    with columns("270px 1fr"):
        with panel():
            search = search_box("Search the graph", lambda: results.restart())
            counting = ui.label().classes("quiet small")
            results: PagedTable = PagedTable(
                {"name": "Name"}, fetch, nothing="No name is like that", on_open=lambda row: walk.begin(row["name"])
            )
            results.table.props("hide-header")
        with panel():
            walk: Walk = Walk(screen)
    await results.reload()
    if name := screen.query("name") or next((row["name"] for row in results.table.rows), ""):
        await walk.begin(name)
