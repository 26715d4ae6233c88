"""Events and reason chains in plain words, for the terminal and the console alike."""

from collections.abc import Iterable

from kitter.v1 import events_pb2 as events
from kitter.v1 import moves_pb2
from kitter.v1.recipe_pb2 import EVIDENCE_FIXTURE, EVIDENCE_TOUCH, EVIDENCE_TRAY, PartCount

EVIDENCE = {
    EVIDENCE_FIXTURE: "seen on the fixture",
    EVIDENCE_TRAY: "its parts left the tray",
    EVIDENCE_TOUCH: "the operator said so",
}
_ORIGIN = {
    events.ORIGIN_RECIPE: "from the recipe",
    events.ORIGIN_PREDICTED: "predicted",
    events.ORIGIN_CONFIRMED: "predicted and confirmed",
    events.ORIGIN_OPERATOR: "named by the operator",
}


def listing(parts: Iterable[PartCount]) -> str:
    return ", ".join(each.part if each.count == 1 else f"{each.count} {each.part}" for each in parts) or "nothing"


def reason_links(reason: events.ReasonChain) -> list[str]:
    """From what is seen to the part, one link a line."""
    links = [f"seen: {listing(reason.seen)}"]
    if reason.current_step:
        links.append(f"done: {reason.current_step}")
    links.append(f"next: {reason.next_step}")
    if reason.part:
        links.append(f"picks: {reason.part} ({_ORIGIN.get(reason.origin, 'unknown')})")
    if reason.origin in (events.ORIGIN_PREDICTED, events.ORIGIN_CONFIRMED):
        links.append(because(reason.prediction))
    return links


def because(prediction: events.Prediction) -> str:
    facts = "; ".join(f"{fact.head} {fact.relation} {fact.tail}" for fact in prediction.because)
    return f"{prediction.probability:.0%} likely" + (f", because {facts}" if facts else "")


def describe_request(request: events.PartRequested) -> str:
    if request.purpose == events.PURPOSE_RETURN:
        return f"Taking {request.part} back from {request.source}, to make room"
    ahead = ", ahead of time" if request.purpose == events.PURPOSE_AHEAD else ""
    return f"Fetching {request.part} to {request.target} for {request.reason.next_step}{ahead}"


def describe_withheld(withheld: events.Withheld) -> str:
    """What happened, and what to do."""
    part, step = withheld.reason.part, withheld.reason.next_step
    return {
        events.WITHHOLD_CAUSE_CONTRADICTION: f"No allowed step explains {listing(withheld.surplus)} on the fixture. "
        "Take it off, or mark its step done.",
        events.WITHHOLD_CAUSE_UNCONFIRMED: f"{step} probably uses {part}. Confirm it, and the robot will bring it.",
        events.WITHHOLD_CAUSE_PARTS_UNKNOWN: f"The recipe does not say what {step} uses. Choose its part.",
        events.WITHHOLD_CAUSE_BIN_EMPTY: f"The bin of {part} is empty. Refill it.",
        events.WITHHOLD_CAUSE_DELIVERY_FAILING: f"The robot keeps failing to bring {part}. "
        "Check its bin, then ask for it again.",
    }.get(withheld.cause, f"{step} is withheld.")


def describe(event: events.Event) -> str | None:
    """None for an event that would only clutter a running commentary."""
    match event.WhichOneof("kind"):
        case "unit_started":
            recipe = event.unit_started.recipe
            return f"Started {event.unit_started.serial}: {recipe.product}, version {recipe.version}"
        case "step_completed":
            return f"Completed {event.step_completed.step}: {EVIDENCE.get(event.step_completed.evidence)}"
        case "part_requested":
            request = event.part_requested
            predicted = request.reason.origin == events.ORIGIN_CONFIRMED
            return "\n    ".join([describe_request(request), *(reason_links(request.reason) if predicted else ())])
        case "withheld":
            return describe_withheld(event.withheld)
        case "move_ended" if event.move_ended.outcome != moves_pb2.OUTCOME_DELIVERED:
            return f"Not delivered: {event.move_ended.detail}"
        case "robot_held":
            return f"The robot is held: {event.robot_held.detail}"
        case "robot_resumed":
            return "The robot is resumed"
        case "unit_finished":
            unit = event.unit_finished
            return f"Scrapped {unit.serial}: {unit.scrap_reason}" if unit.scrap_reason else f"Finished {unit.serial}"
        case "refilled":
            return f"Refilled {event.refilled.bin} with lot {event.refilled.lot}"
        case "alarm_raised":
            return f"Alarm: {event.alarm_raised.detail}"
    return None
