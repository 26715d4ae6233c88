"""Events and reason chains in plain words, for the terminal and the console alike."""

from collections.abc import Iterable

from kitter.v1 import events_pb2 as events
from kitter.v1.recipe_pb2 import EVIDENCE_FIXTURE, EVIDENCE_TOUCH, EVIDENCE_TRAY, EVIDENCE_VALUE, PartCount
from kitter.v1.transfer_pb2 import STANDING_APPROVED, STANDING_PROVEN
from kitter.vision.withholding import ADVICE

EVIDENCE = {
    EVIDENCE_FIXTURE: "seen on the fixture",
    EVIDENCE_TRAY: "its parts left the tray",
    EVIDENCE_TOUCH: "the operator said so",
    EVIDENCE_VALUE: "measured within its limits",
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
    links.append(f"next: {reason.next_step}" + (f" of the next {reason.next_product}" if reason.next_product else ""))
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
        return f"Taking {request.part} back from {request.source} to its bin"
    when = {events.PURPOSE_AHEAD: ", ahead of time", events.PURPOSE_NEXT_UNIT: " of the next unit"}
    is_transferred = request.task.standing in (STANDING_APPROVED, STANDING_PROVEN)
    how = f", by transfer from {request.task.template}" if is_transferred else ""
    step = request.reason.next_step + when.get(request.purpose, "")
    return f"Fetching {request.part} to {request.target} for {step}{how}"


def describe_withheld(withheld: events.Withheld) -> str:
    """What happened, and what to do."""
    part, step, task = withheld.reason.part, withheld.reason.next_step, withheld.task
    grounds = f"by {', '.join(task.decided_by)}; " if task.decided_by else ""
    return {
        events.WITHHOLD_CAUSE_CONTRADICTION: f"No allowed step explains {listing(withheld.surplus)} on the fixture. "
        "Take it off, or mark its step done.",
        events.WITHHOLD_CAUSE_UNCONFIRMED: f"{step} probably uses {part}. Confirm it, and the robot will bring it.",
        events.WITHHOLD_CAUSE_PARTS_UNKNOWN: f"The recipe does not say what {step} uses. Choose its part.",
        events.WITHHOLD_CAUSE_BIN_EMPTY: f"The bin of {part} is empty. Refill it.",
        events.WITHHOLD_CAUSE_DELIVERY_FAILING: f"The robot keeps failing to bring {part}. "
        f"Check {withheld.place or 'its bin'}, then ask for it again.",
        events.WITHHOLD_CAUSE_UNAPPROVED: f"{part} has no template of its own. Its actions are transferred from "
        f"{task.template} ({grounds}{task.confidence:.0%} sure). Approve them; the first run is slow.",
        events.WITHHOLD_CAUSE_HALF_BUILT: "The unit is half built. Confirm which steps are complete.",
        events.WITHHOLD_CAUSE_UNSEEN: f"{withheld.place}: {ADVICE.get(withheld.unseen, 'it cannot be seen')}.",
    }.get(withheld.cause, f"{step} is withheld.")


def describe_mistake(mistake: events.MistakeFound) -> str:
    """What happened, the rule that it broke, and what to do."""
    parts, is_seen = listing(mistake.parts), bool(mistake.parts)
    what, remedy = {
        events.MISTAKE_KIND_OUT_OF_ORDER: ("Out of order", f"Take {parts} off again." * is_seen),
        events.MISTAKE_KIND_WRONG_PART: ("Wrong part", "Take it off the fixture."),
        events.MISTAKE_KIND_SKIPPED_STEP: ("Skipped step", f"Do {mistake.rule_step}, or mark it done." * is_seen),
        events.MISTAKE_KIND_NEEDLESS_REMOVAL: ("Needless removal", f"Put {parts} back, or undo the step."),
        events.MISTAKE_KIND_OUT_OF_LIMITS: (
            "Out of limits",
            f"It was {mistake.value.value:g}; do it again." * mistake.HasField("value"),
        ),
    }.get(mistake.kind, ("Mistake", ""))
    return f"{what}: {mistake.rule}. {remedy}".strip()


def _describe_word(acted: events.OperatorActed) -> str | None:
    return {
        "undo": f"Undid {acted.undo}",
        "skip": f"Skipped {acted.skip}",
        "paused": "Paused the unit" if acted.paused else "Went on with the unit",
        "operator": "Another operator took over",
        "reject": f"Rejected the part in {acted.reject}",
    }.get(acted.WhichOneof("action") or "")


def describe(event: events.Event) -> str | None:
    """None for an event that would only clutter a running commentary."""
    match event.WhichOneof("kind"):
        case "unit_started":
            started = event.unit_started
            verb = "Began to rework" if started.rework else "Started"
            return f"{verb} {started.serial}: {started.recipe.product}, version {started.recipe.version}"
        case "operator_acted":
            return _describe_word(event.operator_acted)
        case "measured":
            measured = event.measured
            return f"Measured {measured.quantity} for {measured.step}: {measured.value:g} {measured.unit}".strip()
        case "mistake_found":
            return describe_mistake(event.mistake_found)
        case "task_approved":
            return f"Approved {event.task_approved.task.id}"
        case "problem_reported":
            return f"Problem reported: {event.problem_reported.text}"
        case "step_completed":
            return f"Completed {event.step_completed.step}: {EVIDENCE.get(event.step_completed.evidence)}"
        case "part_requested":
            request = event.part_requested
            predicted = request.reason.origin == events.ORIGIN_CONFIRMED
            return "\n    ".join([describe_request(request), *(reason_links(request.reason) if predicted else ())])
        case "withheld":
            return describe_withheld(event.withheld)
        case "move_ended" if event.move_ended.fault:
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
