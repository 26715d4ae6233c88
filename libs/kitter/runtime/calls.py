"""What both ends of a gRPC call agree on."""

from grpc import StatusCode

from kitter.errors import BadInput, KitterError, NotFound, Refused, Unavailable

SECRET_HEADER = "authorization"
CELL_HEADER = "kitter-cell"
TRACE_HEADER = "kitter-trace"
VISITOR_HEADER = "kitter-for"

MAX_MESSAGE_BYTES = 4 * 2**20
PIECE_BYTES = 2**20
"""A file travels in pieces of this size."""
LONGEST_CALL_S = 600.0

STATUS_OF_ERROR: dict[type[KitterError], StatusCode] = {
    NotFound: StatusCode.NOT_FOUND,
    BadInput: StatusCode.INVALID_ARGUMENT,
    Refused: StatusCode.FAILED_PRECONDITION,
    Unavailable: StatusCode.UNAVAILABLE,
    KitterError: StatusCode.ABORTED,
}
"""The most specific error comes first."""


def bearer(secret: str) -> str:
    return f"Bearer {secret}"
