"""What the pages about recipes, facts and units draw alike."""

from pathlib import Path

from nicegui import ui

ui.add_css(Path(__file__).with_name("drawing.css").read_text(), shared=True)
