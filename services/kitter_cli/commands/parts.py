"""`kitter parts`: teach and detect parts."""

import typer

app = typer.Typer(help="Teach and detect parts.", no_args_is_help=True)
