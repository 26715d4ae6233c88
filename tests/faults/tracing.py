"""Trace a mishap from the recording alone, as someone would who has only the file and `kitter replay`."""

import hashlib

from mcap.reader import make_reader

from kitter.recordings.file import ARM_TOPIC, VIDEO_TOPICS, read_recording
from support.commands import kitter_json


def trace_dropped_part(recording, incidents, part):
    """Yields what the file fails to show."""
    dropped = [each for each in incidents if "FAULT_PART_DROPPED" in each["what"]]
    if not dropped:
        yield "no incident is a dropped part"
        return
    incident = dropped[0]
    request = kitter_json("replay", recording, "--at", incident["position"] - 1)["state"]["bench"].get("request", {})
    if request.get("part") != part or not any(f" {part} " in cause for cause in incident["causes"]):
        yield f"the dropped part leads back to {incident['causes']}, and not to a request for {part}"
    yield from _lacking_clip(recording, incident)


def trace_wrong_detection(recording, incidents, frames, part, step, between):
    """`frames` is the folder that `replay --frames` wrote, and `between` the positions in which it was caused."""
    undone = [each for each in incidents if each["position"] in between and each["what"] == f"Undid {step}"]
    if not undone:
        yield f"no incident is the undoing of {step}"
        return
    incident = undone[0]
    position, _, cause = incident["causes"][0].partition(": ")
    if cause != f"Completed {step}: seen on the fixture":
        yield f"the undoing leads back to {cause!r}"
    seen = kitter_json("replay", recording, "--at", position)["state"]["bench"]["places"]["fixture"].get("counts", {})
    if part not in seen:
        yield f"at {position} the fixture is said to hold {seen}, and no {part}"
    saved = {hashlib.sha256(path.read_bytes()).hexdigest() for path in frames.glob("*.jpg")}
    if not incident["frames"] or not saved.issuperset(incident["frames"]):
        yield "the frame that showed it is not in the file"
    yield from _lacking_clip(recording, incident)


def _lacking_clip(recording, incident):
    (event,) = (each for each in read_recording(recording) if each.position == incident["position"])
    at_ns = event.wall_time.ToNanoseconds()
    with recording.open("rb") as file:
        before = make_reader(file).iter_messages(starting_at=at_ns - 5 * 10**9, ending_before=at_ns)
        topics = {channel.topic for _, channel, _ in before}
    for wanted in (ARM_TOPIC, VIDEO_TOPICS):
        if not any(topic.startswith(wanted) for topic in topics):
            yield f"the file has no {wanted} from the seconds before {incident['position']}"
