"""The page for teaching a part: photos and their marks, and then the training."""

from pathlib import Path

from nicegui import ui

from kitter_console.engineer.teaching.photos import Photos
from kitter_console.engineer.teaching.training import Trainings
from kitter_console.shell.pages import page
from kitter_console.shell.screen import Screen
from kitter_console.shell.widgets import heading

_LOOK = Path(__file__).with_name("look.css")


@page("/teaching", "Teach a part")
async def teaching(screen: Screen) -> None:
    ui.add_css(_LOOK)
    subtitle = "About ten marked photos of a new part are enough. The cell keeps the parts that it knows"
    with heading("Teach a part", subtitle), ui.tabs().props("active-color=primary dense") as tabs:
        ui.tab("photos", "1  Photos").props("no-caps")
        ui.tab("training", "2  Training").props("no-caps")
    tabs.value = "photos"
    with ui.element().bind_visibility_from(tabs, "value", value="photos"):
        photos = Photos(screen)
    with ui.element().bind_visibility_from(tabs, "value", value="training"):
        Trainings(screen, photos)
    await photos.load()
