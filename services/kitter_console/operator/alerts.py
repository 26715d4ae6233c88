"""What needs the operator's attention: what happened, what to do, and a button where one helps."""

from dataclasses import dataclass, field, replace
from functools import partial

from nicegui import ui

from kitter.progress.phrases import Notice, explain_hunch, explain_mistake, explain_withheld
from kitter.v1 import events_pb2 as events
from kitter.v1.state_pb2 import ApproveRequest
from kitter_console.operator import menus, refill
from kitter_console.operator.station import Station
from kitter_console.operator.touch import Choice, big, draw_cancel
from kitter_console.shell.dialogs import closing, dialog
from kitter_console.shell.widgets import ICONS, Tone

_UNSETTLED = (events.WITHHOLD_CAUSE_UNCONFIRMED, events.WITHHOLD_CAUSE_PARTS_UNKNOWN)


@dataclass(frozen=True)
class Alert:
    tone: Tone
    notice: Notice
    about: object = None
    """What its buttons name."""
    buttons: list[Choice] = field(default_factory=list, compare=False)


def alerts_of(station: Station) -> list[Alert]:
    """The most urgent first."""
    if not station.state_answers:
        lost = Notice("No connection to the cell's state. What you see is old.", "It will come back by itself.")
        return [Alert("bad", lost)]
    progress, names = station.progress, station.names
    alerts = [Alert("bad", explain_mistake(mistake, names)) for mistake in progress.mistakes]
    if progress.paused:
        alerts.append(Alert("note", Notice("The unit is paused.", "Press Resume to go on.")))
    turns = {entry.step.id: turn for turn, entry in enumerate(progress.steps, 1)}
    if station.current:
        turns[station.current.step.id] = 0
    soonest = sorted(
        progress.withheld, key=lambda each: (each.reason.next_product, turns.get(each.reason.next_step, 0))
    )
    alerts += filter(None, (_of_withheld(station, withheld) for withheld in soonest))
    if progress.HasField("hunch"):
        what, to_do = explain_hunch(progress.hunch, names)
        alerts.append(Alert("note", Notice(f"Worth a look: {what}", to_do)))
    return alerts


def draw_alerts(station: Station) -> None:
    def show_all() -> None:
        with dialog("All notices") as shown:
            for alert in alerts_of(station):
                _draw(replace(alert, buttons=[Choice(label, closing(shown, act)) for label, act, _ in alert.buttons]))
            draw_cancel(shown, "Close")

    if alerts := alerts_of(station):
        with _draw(alerts[0]):
            if others := len(alerts) - 1:
                big(f"{others} more", show_all)


def _draw(alert: Alert) -> ui.element:
    with ui.element().classes(f"alert {alert.tone}").props("role=alert") as made:
        ui.icon(ICONS[alert.tone])
        with ui.element().classes("grow"):
            ui.label(alert.notice.what).classes("what")
            ui.label(alert.notice.to_do)
        for number, (label, action, _) in enumerate(alert.buttons):
            big(label, action, kind="plain" if number else "predicted" if alert.tone == "predicted" else "primary")
    return made


def _of_withheld(station: Station, withheld: events.Withheld) -> Alert | None:
    serial, reason, current = station.progress.serial, withheld.reason, station.current
    step, notice = reason.next_step, explain_withheld(withheld, station.names)
    in_step_card = withheld.cause in _UNSETTLED and current is not None and current.step.id == step
    if in_step_card or withheld.cause == events.WITHHOLD_CAUSE_HALF_BUILT:
        return None
    buttons, other = [], partial(menus.choose_part, station, step)
    match withheld.cause:
        case events.WITHHOLD_CAUSE_UNCONFIRMED if not reason.next_product:
            confirm = station.word(picks=events.Picks(step=step, parts=[reason.prediction.suggestion]))
            buttons = [Choice("Confirm part", confirm), Choice("No", other)]
        case events.WITHHOLD_CAUSE_PARTS_UNKNOWN if not reason.next_product:
            buttons = [Choice("Choose part", other)]
        case events.WITHHOLD_CAUSE_UNAPPROVED:
            approval = ApproveRequest(serial=serial, task=withheld.task.id)
            buttons = [Choice("Approve", partial(station.client.state.Approve, approval))]
        case events.WITHHOLD_CAUSE_BIN_EMPTY:
            buttons = [Choice("Refill it", partial(refill.refill, station, reason.part))]
    tone: Tone = "predicted" if withheld.cause in _UNSETTLED else "warning"
    return Alert(tone, notice, (serial, step, withheld.task.id), buttons)
