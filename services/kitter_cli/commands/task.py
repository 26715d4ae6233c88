"""`kitter task`: transfer and run tasks."""

import typer

app = typer.Typer(help="Transfer and run tasks.", no_args_is_help=True)
