"""Times and numbers in words."""

from datetime import UTC

from google.protobuf.timestamp_pb2 import Timestamp


def when(moment: Timestamp, *, with_zone: bool = True) -> str:
    return f"{moment.ToDatetime(UTC).astimezone():%Y-%m-%d %H:%M{' %Z' * with_zone}}"


def duration(seconds: float) -> str:
    if seconds < 10:
        return f"{round(seconds, 1):g} s"
    minutes, rest_s = divmod(round(seconds), 60)
    if minutes >= 60:
        return f"{minutes // 60} h {minutes % 60} min"
    return f"{minutes} min" + f" {rest_s} s" * bool(rest_s) if minutes else f"{rest_s} s"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}" + "s" * (number != 1)
