"""What a cell may be called."""

from typing import Annotated

from pydantic import StringConstraints

CellId = Annotated[str, StringConstraints(pattern=r"^[a-z0-9][a-z0-9-]{0,39}$")]
"""Safe in a NATS subject and a stream's name."""
