"""Cut a request that is too large for one message of gRPC into uploads."""

import secrets
from typing import Any, TypeVar

from google.protobuf.message import Message

from kitter.v1.graph_pb2 import UploadRequest

PAGE_BYTES = 1_000_000

Request = TypeVar("Request", bound=Message)


def in_pieces(request: Request) -> tuple[list[UploadRequest], Request]:
    """What to upload first, and the request to send then."""
    if not hasattr(request, "upload") or request.ByteSize() <= PAGE_BYTES:
        return [], request
    whole, upload = request.SerializeToString(), secrets.token_hex()
    starts = range(0, len(whole), PAGE_BYTES)
    kind: Any = type(request)
    return [UploadRequest(upload=upload, piece=whole[at : at + PAGE_BYTES]) for at in starts], kind(upload=upload)
