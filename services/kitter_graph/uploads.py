"""Put together the requests that are too large for one message."""

import asyncio
from typing import TypeVar

from google.protobuf.message import DecodeError, Message

from kitter.errors import BadInput, NotFound
from kitter.v1.graph_pb2 import UploadRequest

MAX_MB = 1_000
LIFE_S = 600

Request = TypeVar("Request", bound=Message)


class Uploads:
    def __init__(self) -> None:
        self._held: dict[str, bytearray] = {}

    def add(self, request: UploadRequest) -> None:
        if sum(map(len, self._held.values())) + len(request.piece) > MAX_MB * 1_000_000:
            self._held.pop(request.upload, None)
            raise BadInput(f"a running cell takes at most {MAX_MB} MB at once; split the input, or stop the cell")
        if request.upload not in self._held:
            asyncio.get_running_loop().call_later(LIFE_S, self._held.pop, request.upload, None)
        self._held.setdefault(request.upload, bytearray()).extend(request.piece)

    def whole(self, request: Request) -> Request:
        """The request itself, or the one that it names."""
        if not (upload := getattr(request, "upload", "")):
            return request
        try:
            return type(request).FromString(bytes(self._held.pop(upload)))
        except (KeyError, DecodeError):
            raise NotFound(f"the upload {upload!r} is gone or incomplete; send it again") from None
