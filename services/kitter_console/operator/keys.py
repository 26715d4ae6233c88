"""The row of large buttons. Each keeps its place and its key whatever the unit's state."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial

from nicegui import ui

from kitter.v1 import state_pb2 as pb
from kitter.v1.events_pb2 import ORIGIN_PREDICTED, ORIGIN_UNSPECIFIED, Picks
from kitter.v1.motion_pb2 import ResumeRequest
from kitter_console.operator import menus, refill
from kitter_console.operator.start import StartForm
from kitter_console.operator.station import Station
from kitter_console.operator.touch import big
from kitter_console.shell.screen import redrawn
from kitter_console.shell.widgets import Action, ButtonKind, carry_out


@dataclass(frozen=True)
class Key:
    label: str
    icon: str
    action: Action | None = field(compare=False)
    about: object = None
    """What the action names. When that changes, so does the button, and a press of the old one does nothing."""
    kind: ButtonKind = "plain"
    caption: str = ""


def add_keys(station: Station, start: StartForm) -> None:
    keys: dict[str, Callable[[Station], Key]] = {
        "F1": partial(_go_on, start),
        "F2": _undo,
        "F3": partial(_in_unit, "Wrong part", "block", menus.wrong_part),
        "F4": partial(_in_unit, "Bring me…", "precision_manufacturing", menus.bring),
        "F6": lambda _: Key("Refill", "move_to_inbox", partial(refill.refill, station)),
        "F7": _pause,
        "F8": _resume,
        "F9": lambda _: Key("Report a problem", "flag", partial(menus.report, station)),
    }
    for name, key_of in keys.items():
        now = partial(key_of, station)
        station.redraws.append(redrawn(ui.element().classes(name), partial(_draw, name, now), now))


def _draw(name: str, now: Callable[[], Key]) -> None:
    key = now()
    made = big(key.label, key.action or (lambda: None), icon=key.icon, kind=key.kind, key=name, caption=key.caption)
    made.props("stack", remove="no-wrap").set_enabled(key.action is not None)


def _go_on(start: StartForm, station: Station) -> Key:
    progress, entry = station.progress, station.current
    if not progress.serial:
        return Key("Start", "play_arrow", start.start, kind="primary")
    if progress.paused:
        return Key("Done", "check", None)
    if progress.HasField("proposed"):
        return Key("Say how far it is", "checklist", partial(menus.half_built, station), kind="primary")
    if entry is None:
        return Key("Finish the unit", "sports_score", station.word(finish=True), progress.serial, "go")
    step, about = entry.step, (progress.serial, entry)
    if entry.origin == ORIGIN_PREDICTED:
        confirm = station.word(picks=Picks(step=step.id, parts=entry.parts))
        return Key("Confirm", "auto_awesome", confirm, about, "predicted")
    if entry.origin == ORIGIN_UNSPECIFIED:
        return Key("Choose its part", "help", partial(menus.choose_part, station, step.id), about, "predicted")
    if step.limits:
        return Key("Done", "check", None, caption="by its measurement")
    return Key("Done", "check", station.word(done=step.id), about, "go")


def _undo(station: Station) -> Key:
    done = station.steps(pb.STEP_STATUS_DONE)
    if not done:
        return Key("Undo", "undo", None)
    step = done[-1].step
    return Key("Undo", "undo", station.word(undo=step.id), (station.progress.serial, step.id), caption=step.text)


def _in_unit(label: str, icon: str, ask: Callable[[Station], None], station: Station) -> Key:
    under_way = bool(station.progress.serial)
    return Key(label, icon, partial(ask, station) if under_way else None, under_way)


def _pause(station: Station) -> Key:
    serial = "" if station.progress.paused else station.progress.serial
    return Key("Pause", "pause", station.word(paused=True) if serial else None, serial)


def _resume(station: Station) -> Key:
    """Whatever stands still: the unit, the robot, or both."""
    hold = station.robot.hold_id if station.robot else ""
    serial = station.progress.serial if station.progress.paused else ""
    go_on = station.word(paused=False)

    async def resume() -> None:
        if serial:
            await carry_out(go_on)
        if hold:
            await station.client.motion.Resume(ResumeRequest(hold_id=hold))

    if not (hold or serial):
        return Key("Resume", "play_arrow", None)
    return Key("Resume", "play_arrow", resume, (hold, serial), "primary", "starts the robot" * bool(hold))
