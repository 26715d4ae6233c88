"""Cut what is too large for one message of gRPC into pieces."""

import secrets
from typing import Any, TypeVar

from google.protobuf.message import Message

from kitter.v1.graph_pb2 import UploadRequest

PAGE_BYTES = 1_000_000

Request = TypeVar("Request", bound=Message)


def cut(whole: bytes) -> list[bytes]:
    return [whole[start : start + PAGE_BYTES] for start in range(0, len(whole), PAGE_BYTES)]


def in_pieces(request: Request) -> tuple[list[UploadRequest], Request]:
    """What to upload first, and the request to send then."""
    if not hasattr(request, "upload") or request.ByteSize() <= PAGE_BYTES:
        return [], request
    upload = secrets.token_hex()
    kind: Any = type(request)
    return [UploadRequest(upload=upload, piece=each) for each in cut(request.SerializeToString())], kind(upload=upload)
