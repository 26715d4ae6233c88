"""Work orders and units."""

import typer

app = typer.Typer()
