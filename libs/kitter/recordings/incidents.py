"""Which events are incidents."""

from kitter.v1 import moves_pb2
from kitter.v1.events_pb2 import WITHHOLD_CAUSE_CONTRADICTION, Event

_MEANT = (moves_pb2.FAULT_CANCELLED, moves_pb2.FAULT_REFILLING)


def is_incident(event: Event) -> bool:
    """A fault, a reported problem, or a person overruling the cell."""
    match event.WhichOneof("kind"):
        case "move_ended":
            ended = event.move_ended
            return ended.outcome in (moves_pb2.OUTCOME_FAILED, moves_pb2.OUTCOME_UNKNOWN) and ended.fault not in _MEANT
        case "robot_held":
            return event.robot_held.fault not in (moves_pb2.FAULT_STARTED, *_MEANT)
        case "withheld":
            return event.withheld.cause == WITHHOLD_CAUSE_CONTRADICTION
        case "operator_acted":
            return event.operator_acted.WhichOneof("action") in ("undo", "reject", "scrap")
        case kind:
            return kind in ("alarm_raised", "mistake_found", "problem_reported")


def frames_of(event: Event) -> list[str]:
    """The SHA-256 of each frame that the event names."""
    return list(getattr(getattr(event, event.WhichOneof("kind") or "id"), "frame_sha256", ()))
