"""The options by which the task commands are told of an object."""

from typing import Annotated

import typer

from kitter.errors import BadInput

SizeOption = Annotated[
    tuple[float, float, float] | None,
    typer.Option("--size-mm", metavar="L W H", help="As it lies. The gripper closes across the width."),
]
MassOption = Annotated[float | None, typer.Option("--mass-g")]
FragileOption = Annotated[bool, typer.Option("--fragile", help="A firm grip could damage it.")]
PropertyOption = Annotated[
    list[str] | None, typer.Option("--property", metavar="NAME=VALUE", help="Such as shape=ring; may be repeated.")
]


def properties_from(pairs: list[str] | None) -> dict[str, str]:
    properties = {}
    for pair in pairs or ():
        name, _, value = map(str.strip, pair.partition("="))
        if not name or not value:
            raise BadInput(f"--property takes NAME=VALUE, not {pair!r}")
        properties[name] = value
    return properties
