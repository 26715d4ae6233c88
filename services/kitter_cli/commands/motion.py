"""`kitter motion`: plan paths."""

import typer

app = typer.Typer(help="Plan paths and work the arm.", no_args_is_help=True)
