"""The kinds of mistake, each with the rule that it breaks in words. A cell and a recorded build share them."""

from typing import NamedTuple

from kitter.v1 import events_pb2 as events


class Breach(NamedTuple):
    kind: events.MistakeKind.ValueType
    step: str
    """The step that was done or undone, if any."""
    rule_step: str
    """The step that the rule asks for, if any."""
    rule: str


def kind_name(kind: events.MistakeKind.ValueType) -> str:
    return events.MistakeKind.Name(kind).removeprefix("MISTAKE_KIND_").lower()


def out_of_order(step: str, earlier: str) -> Breach:
    return Breach(events.MISTAKE_KIND_OUT_OF_ORDER, step, earlier, f"{step} comes after {earlier}")


def skipped_step(skipped: str, step: str = "") -> Breach:
    rule = f"{skipped} is needed before {step}" if step else f"{skipped} is needed for every unit"
    return Breach(events.MISTAKE_KIND_SKIPPED_STEP, step, skipped, rule)


def wrong_part(parts: str, step: str = "") -> Breach:
    return Breach(events.MISTAKE_KIND_WRONG_PART, step, "", f"no open step uses {parts}")


def needless_removal(step: str) -> Breach:
    return Breach(events.MISTAKE_KIND_NEEDLESS_REMOVAL, step, "", f"the parts of {step} stay in once it is done")


def out_of_limits(step: str, limits: str) -> Breach:
    return Breach(events.MISTAKE_KIND_OUT_OF_LIMITS, step, "", f"{step} needs {limits}")
