"""The graph of a running cell, with the methods of a local one."""

import secrets
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from kitter.client import Client
from kitter.knowledge.graph import PAGE_BYTES
from kitter.runtime.channels import stream_errors
from kitter.v1.graph_pb2 import UploadRequest

DEADLINE_S = 600


class ServedGraph:
    def __init__(self, cell: Client) -> None:
        self._stub = cell.graph

    def __getattr__(self, name: str) -> Callable[[Any], Any]:
        return partial(self._call, getattr(self._stub, name))

    def _call(self, method: Callable[..., Any], request: Any) -> Any:
        if hasattr(request, "upload") and len(whole := request.SerializeToString()) > PAGE_BYTES:
            request = type(request)(upload=secrets.token_hex())
            for start in range(0, len(whole), PAGE_BYTES):
                self._stub.Upload(UploadRequest(upload=request.upload, piece=whole[start : start + PAGE_BYTES]))
        answer = method(request, timeout=DEADLINE_S)
        with stream_errors("graph"):
            return list(answer) if isinstance(answer, Iterator) else answer
