"""The metrics of the cell as a whole, counted from its log."""

import shutil

from prometheus_client import Counter, Gauge

from kitter.runtime.service import Runtime
from kitter.v1.events_pb2 import Event
from kitter.v1.moves_pb2 import Outcome

UNITS = Counter("kitter_units", "Units that ended", ["result"])
MOVES = Counter("kitter_moves", "Requests that motion ended", ["outcome"])
ALARMS = Counter("kitter_alarms", "Entries of the log that a service could not handle")
ROBOT_HELD = Gauge("kitter_robot_held", "1 while the robot waits for a person to resume it")
LOG_FILL = Gauge("kitter_log_fill_ratio", "The log's size against its limit, at the last trim")
CITED_FILL = Gauge("kitter_cited_frames_fill_ratio", "The size of the cited frames against the limit for all pictures")
DISK_FREE = Gauge("kitter_disk_free_bytes", "Room on the data folder's volume")

_OUTCOMES = {number: name.removeprefix("OUTCOME_").lower() for name, number in Outcome.items()}


async def start(runtime: Runtime) -> None:
    for outcome in _OUTCOMES.values():  # A series that begins at 1 shows no increase.
        MOVES.labels(outcome)
    DISK_FREE.set_function(lambda: shutil.disk_usage(runtime.home.path).free)
    newest = [event for kind in ("robot_held", "robot_resumed") if (event := await runtime.log.last(kind))]
    for event in sorted(newest, key=lambda event: event.position):
        count(event)


def count(event: Event) -> None:
    match event.WhichOneof("kind"):
        case "unit_finished":
            UNITS.labels("scrapped" if event.unit_finished.scrap_reason else "complete").inc()
        case "move_ended":
            MOVES.labels(_OUTCOMES.get(event.move_ended.outcome, "unspecified")).inc()
        case "alarm_raised":
            ALARMS.inc()
        case "robot_held" | "robot_resumed" as kind:
            ROBOT_HELD.set(kind == "robot_held")
