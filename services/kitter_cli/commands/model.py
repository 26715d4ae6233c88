"""`kitter model`: train, evaluate and ask link predictors."""

import typer

app = typer.Typer(help="Train, evaluate and ask link predictors.", no_args_is_help=True)
