"""The navigation around the engineer's pages."""

from nicegui import ui

from kitter_console.shell.screen import Screen, show_success
from kitter_console.shell.widgets import button

SECTIONS = {
    "/": ("Operator", "pan_tool"),
    "/live": ("Live cell", "videocam"),
    "/orders": ("Orders", "assignment"),
    "/units": ("Units", "inventory_2"),
    "/recipes": ("Recipes", "account_tree"),
    "/review": ("Review", "fact_check"),
    "/graph": ("Graph", "hub"),
    "/setup": ("Cell set-up", "tune"),
    "/teaching": ("Teach a part", "add_a_photo"),
    "/models": ("Models", "memory"),
}


def draw_frame(screen: Screen, path: str) -> ui.element:
    """Returns the place for the page itself."""

    async def stop() -> None:
        await screen.stop_robot()
        show_success("The robot is held")

    with ui.element("nav").classes("rail"):
        with ui.element().classes("brand"):
            ui.label("kitter")
            ui.label(screen.cell_id).classes("brand-cell")
        for target, (title, icon) in SECTIONS.items():
            with ui.link(target=target).classes("rail-link") as link:
                ui.icon(icon)
                ui.label(title)
            if path.split("/")[1] == target[1:]:
                link.props("aria-current=page")
        ui.space()
        button("Stop robot", stop, kind="danger", icon="front_hand", even_late=True)
        draw_visitor(screen)
    return ui.element("main").classes("sheet")


def draw_visitor(screen: Screen) -> None:
    if screen.visitor.name:
        with ui.element("form").props("method=post action=/logout").classes("visitor"):
            ui.label(f"{screen.visitor.name} · {screen.visitor.roles[0]}")
            with ui.element("button"):
                ui.label("Log out")
