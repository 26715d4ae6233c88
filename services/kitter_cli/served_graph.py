"""The graph of a running cell, with the methods of a local one."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from kitter.client import Client
from kitter.knowledge.pieces import in_pieces
from kitter.runtime.channels import stream_errors

DEADLINE_S = 600


class ServedGraph:
    def __init__(self, cell: Client) -> None:
        self._stub = cell.graph

    def __getattr__(self, name: str) -> Callable[[Any], Any]:
        return partial(self._call, getattr(self._stub, name))

    def _call(self, method: Callable[..., Any], request: Any) -> Any:
        pieces, request = in_pieces(request)
        for piece in pieces:
            self._stub.Upload(piece)
        answer = method(request, timeout=DEADLINE_S)
        with stream_errors("graph"):
            return list(answer) if isinstance(answer, Iterator) else answer
