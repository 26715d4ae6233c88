"""Take a person's word, or a tool's value, into the unit."""

from kitter.progress.mistakes import mistakes_of_done, mistakes_of_skip, mistakes_of_value
from kitter.progress.unit import Unit
from kitter.recipes.wire import counts_of
from kitter.v1.events_pb2 import Measured, OperatorActed


def take_word(unit: Unit, acted: OperatorActed) -> None:
    is_open = unit.course.open.__contains__
    match acted.WhichOneof("action"):
        case "done" if is_open(acted.done) and acted.done in unit.parts:
            unit.admitted += mistakes_of_done(unit, acted.done)
            unit.touched.append(acted.done)
        case "skip" if is_open(acted.skip):
            unit.admitted += mistakes_of_skip(unit, acted.skip)
            unit.skip(acted.skip)
        case "undo" if acted.undo in unit.completed or acted.undo in unit.left_out:
            unit.undo(acted.undo)
        case "bring" if acted.bring in unit.course.allowed:
            unit.asked_for = acted.bring
            unit.failures.clear()
            for part in unit.robot_parts[acted.bring]:
                unit.hands.drop(part)
        case "picks" if is_open(acted.picks.step):
            unit.set_parts(acted.picks.step, counts_of(acted.picks.parts))
        case "progress" if unit.awaits_progress:
            said = set(acted.progress.ids)
            unit.touched = [step for step in unit.course.needs if step in said and step in unit.parts]
            unit.awaits_progress = False
        case "reject":
            unit.rejected.add(acted.reject)
        case "operator":
            unit.operator = acted.operator
        case "paused":
            unit.paused = acted.paused
        case "finish":
            unit.told_to_finish = acted.finish
        case "scrap":
            unit.scrap_reason = acted.scrap


def take_value(unit: Unit, measured: Measured) -> bool:
    """Returns whether it is within its limits."""
    mistakes = list(mistakes_of_value(unit, measured))
    unit.values[measured.step].append(measured)
    unit.admitted += mistakes
    return not mistakes


def reading_key(measured: Measured) -> tuple[str, str, float]:
    return measured.tool, measured.id, measured.value
