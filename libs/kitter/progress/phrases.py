"""Events and reason chains in plain words, for the terminal and the console alike."""

from typing import NamedTuple

from kitter.builds import rules
from kitter.progress.names import IDS, Names
from kitter.v1 import events_pb2 as events
from kitter.v1.hunches_pb2 import Hunch
from kitter.v1.recipe_pb2 import EVIDENCE_FIXTURE, EVIDENCE_TOUCH, EVIDENCE_TRAY, EVIDENCE_VALUE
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


class Notice(NamedTuple):
    what: str
    to_do: str = ""
    """Empty where nothing is left to do."""

    def __str__(self) -> str:
        return f"{self.what} {self.to_do}".strip()


def reason_links(reason: events.ReasonChain, names: Names = IDS) -> list[str]:
    """From what is seen to the part, one link a line."""
    links = [f"seen: {names.listing(reason.seen)}"]
    if reason.current_step:
        links.append(f"done: {names.step(reason.current_step)}")
    links.append(
        f"next: {names.step(reason.next_step)}" + f" of the next {reason.next_product}" * bool(reason.next_product)
    )
    if reason.part:
        links.append(f"picks: {names.part(reason.part)} ({_ORIGIN.get(reason.origin, 'unknown')})")
    if reason.origin in (events.ORIGIN_PREDICTED, events.ORIGIN_CONFIRMED):
        links.append(because(reason.prediction))
    return links


def because(prediction: events.Prediction) -> str:
    facts = "; ".join(f"{fact.head} {fact.relation} {fact.tail}" for fact in prediction.because)
    return f"{prediction.probability:.0%} likely" + (f", because {facts}" if facts else "")


def describe_request(request: events.PartRequested, names: Names = IDS) -> str:
    part = names.part(request.part)
    if request.purpose == events.PURPOSE_RETURN:
        return f"Taking {part} back from {request.source} to its bin"
    when = {events.PURPOSE_AHEAD: ", ahead of time", events.PURPOSE_NEXT_UNIT: " of the next unit"}
    is_transferred = request.task.standing in (STANDING_APPROVED, STANDING_PROVEN)
    how = f", by transfer from {request.task.template}" if is_transferred else ""
    step = names.step(request.reason.next_step) + when.get(request.purpose, "")
    return f"Fetching {part} to {request.target} for {step}{how}"


def explain_request(request: events.PartRequested, names: Names = IDS) -> tuple[str, str]:
    """What the robot does, and why."""
    part, reason = names.part(request.part), request.reason
    if request.purpose == events.PURPOSE_RETURN:
        return f"Taking {part} back to its bin", f"It is not needed soon, and {request.source} may be."
    step = names.step(reason.next_step)
    why = {
        events.PURPOSE_AHEAD: f"It is for {step}, which is likely to come soon.",
        events.PURPOSE_NEXT_UNIT: f"The next {reason.next_product} begins with it.",
    }.get(request.purpose, f"You need it for {step}.")
    origin = "" if reason.origin == events.ORIGIN_RECIPE else f" The part was {_ORIGIN.get(reason.origin)}."
    return f"Bringing {part} to {request.target}", why + origin


def explain_withheld(withheld: events.Withheld, names: Names = IDS) -> Notice:
    part, step, task = names.part(withheld.reason.part), names.step(withheld.reason.next_step), withheld.task
    grounds = f"by {', '.join(task.decided_by)}; " if task.decided_by else ""
    trouble, _, remedy = ADVICE.get(withheld.unseen, "it cannot be seen").partition("; ")
    return {
        events.WITHHOLD_CAUSE_CONTRADICTION: Notice(
            f"No allowed step explains {names.listing(withheld.surplus)} on the fixture.",
            "Take it off, or mark its step done.",
        ),
        events.WITHHOLD_CAUSE_UNCONFIRMED: Notice(
            f"{step} probably uses {part}.", "Confirm it, and the robot will bring it."
        ),
        events.WITHHOLD_CAUSE_PARTS_UNKNOWN: Notice(f"The recipe does not say what {step} uses.", "Choose its part."),
        events.WITHHOLD_CAUSE_BIN_EMPTY: Notice(f"The bin of {part} is empty.", "Refill it."),
        events.WITHHOLD_CAUSE_DELIVERY_FAILING: Notice(
            f"The robot keeps failing to bring {part}.", f"Check {withheld.place or 'its bin'}, then ask for it again."
        ),
        events.WITHHOLD_CAUSE_UNAPPROVED: Notice(
            f"{part} has no template of its own. Its actions are transferred from "
            f"{task.template} ({grounds}{task.confidence:.0%} sure).",
            "Approve them; the first run is slow.",
        ),
        events.WITHHOLD_CAUSE_HALF_BUILT: Notice("The unit is half built.", "Confirm which steps are complete."),
        events.WITHHOLD_CAUSE_UNSEEN: Notice(
            f"{withheld.place}: {trouble}.", f"{remedy[:1].upper()}{remedy[1:]}." if remedy else "Check the camera."
        ),
    }.get(withheld.cause, Notice(f"{step} is withheld."))


def explain_mistake(mistake: events.MistakeFound, names: Names = IDS) -> Notice:
    """What happened is said with the rule that it broke."""
    step, rule_step = names.step(mistake.step), names.step(mistake.rule_step)
    parts, is_seen = names.listing(mistake.parts), bool(mistake.parts)
    match mistake.kind:
        case events.MISTAKE_KIND_OUT_OF_ORDER:
            rule = rules.out_of_order(step, rule_step).rule
            return Notice(f"Out of order: {rule}.", f"Take {parts} off again." * is_seen)
        case events.MISTAKE_KIND_WRONG_PART:
            rule = rules.wrong_part(", ".join(names.part(each.part) for each in mistake.parts)).rule
            return Notice(f"Wrong part: {rule}.", "Take it off the fixture.")
        case events.MISTAKE_KIND_SKIPPED_STEP:
            rule = rules.skipped_step(rule_step, step).rule
            return Notice(f"Skipped step: {rule}.", f"Do {rule_step}, or mark it done.")
        case events.MISTAKE_KIND_NEEDLESS_REMOVAL:
            rule = rules.needless_removal(step).rule
            return Notice(f"Needless removal: {rule}.", f"Put {parts} back, or undo the step.")
        case events.MISTAKE_KIND_OUT_OF_LIMITS:
            again = f"It was {mistake.value.value:g}; do it again." * mistake.HasField("value")
            return Notice(f"Out of limits: {step}{mistake.rule.removeprefix(mistake.step)}.", again)
    return Notice(f"Mistake: {mistake.rule}.")


def explain_hunch(hunch: Hunch, names: Names = IDS) -> Notice:
    step, times = names.step(hunch.step), f"{hunch.mistakes} of {hunch.times} times"
    if hunch.usually_after:
        what = f"{step} usually comes after {names.step(hunch.usually_after)}."
        grounds = f"Done first, it was a mistake {times}." if hunch.mistakes else "Recorded builds keep that order."
    else:
        what = f"{step} went like steps that were mistakes in recorded builds."
        grounds = f"It was one {times}." * bool(hunch.mistakes)
    return Notice(
        f"{what} {grounds}".strip(), "Have a look. The recipe allows it, so go on if it is right, or undo it."
    )


def describe_withheld(withheld: events.Withheld, names: Names = IDS) -> str:
    return str(explain_withheld(withheld, names))


def describe_mistake(mistake: events.MistakeFound, names: Names = IDS) -> str:
    return str(explain_mistake(mistake, names))


def _describe_word(acted: events.OperatorActed, names: Names) -> str | None:
    return {
        "undo": f"Undid {names.step(acted.undo)}",
        "skip": f"Skipped {names.step(acted.skip)}",
        "paused": "Paused the unit" if acted.paused else "Went on with the unit",
        "operator": "Another operator took over",
        "reject": f"Rejected the part in {acted.reject}",
    }.get(acted.WhichOneof("action") or "")


def describe(event: events.Event, names: Names = IDS) -> str | None:
    """None for an event that would only clutter a running commentary."""
    match event.WhichOneof("kind"):
        case "unit_started":
            started = event.unit_started
            verb = "Began to rework" if started.rework else "Started"
            return f"{verb} {started.serial}: {started.recipe.product}, version {started.recipe.version}"
        case "operator_acted":
            return _describe_word(event.operator_acted, names)
        case "measured":
            measured = event.measured
            value = f"{measured.value:g} {measured.unit}".strip()
            return f"Measured {measured.quantity} for {names.step(measured.step)}: {value}"
        case "mistake_found":
            return describe_mistake(event.mistake_found, names)
        case "task_approved":
            return f"Approved {event.task_approved.task.id}"
        case "problem_reported":
            return f"Problem reported: {event.problem_reported.text}"
        case "step_completed":
            completed = event.step_completed
            return f"Completed {names.step(completed.step)}: {EVIDENCE.get(completed.evidence)}"
        case "part_requested":
            request = event.part_requested
            predicted = request.reason.origin == events.ORIGIN_CONFIRMED
            links = reason_links(request.reason, names) if predicted else []
            return "\n    ".join([describe_request(request, names), *links])
        case "withheld":
            return describe_withheld(event.withheld, names)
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
        case "setup_changed":
            return f"The set-up is now at version {event.setup_changed.version}"
        case "alarm_raised":
            return f"Alarm: {event.alarm_raised.detail}"
    return None
