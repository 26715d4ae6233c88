"""`kitter habits`: learn how people build."""

import typer

app = typer.Typer(help="Learn how people build.", no_args_is_help=True)
