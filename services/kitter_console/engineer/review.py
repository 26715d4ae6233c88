"""The review queue, worked by keyboard: each fact beside its evidence."""

import asyncio
from functools import partial

from nicegui import ui

from kitter.errors import BadInput
from kitter.knowledge.facts import ACCEPTED, PROPOSED, REJECTED, basis_word, link_of, triple_of
from kitter.recipes.facts import corrected
from kitter.v1 import graph_pb2 as pb
from kitter_console.engineer.drawing.diagrams import pressable
from kitter_console.engineer.drawing.evidence import quotation, snapshot, triple
from kitter_console.engineer.drawing.fields import count_field, text_field
from kitter_console.engineer.drawing.lists import on_change, search_box
from kitter_console.engineer.recipes.calls import recipe_address
from kitter_console.shell.dialogs import answers, dialog
from kitter_console.shell.files import frame_address, step_picture_address
from kitter_console.shell.pages import address, page
from kitter_console.shell.screen import Screen
from kitter_console.shell.tables import ROWS
from kitter_console.shell.widgets import Action, ButtonKind, button, columns, empty, heading, on_enter, panel, tag

_ANY = -1
_BASES = {_ANY: "Of any kind"} | {basis: basis_word(basis).capitalize() for basis in pb.Basis.values()}
_PRESS_ITS_BUTTON = """(key) => {
  if (key.action !== "keydown" || key.ctrlKey || key.metaKey || key.altKey) return;
  if (document.querySelector(".q-dialog")) return;
  document.querySelector(`[data-shortcut~="${CSS.escape(key.key.toLowerCase())}"]`)?.click();
}"""
"""So a key does just what its button does, also where the button refuses a press that came late."""


@page("/review", "Review")
async def review(screen: Screen) -> None:
    await _ReviewPage(screen).go_to(0)


class _ReviewPage:
    def __init__(self, screen: Screen) -> None:
        self._screen = screen
        self._position = self._total = 0
        self._case: pb.ReviewCase | None = None
        self._decided: list[pb.Decision] = []
        self._turn = asyncio.Lock()
        ui.keyboard(repeating=False, ignore=["input", "textarea"]).on("key", js_handler=_PRESS_ITS_BUTTON)
        with heading("Review", "Nothing that a model finds becomes a fact until a person accepts it."):
            self._search = search_box("Search the queue", partial(self.go_to, 0), screen.query("text"))
            self._search.on("keydown.enter", js_handler="(event) => event.target.blur()")
            self._basis = ui.select(_BASES, value=_ANY, on_change=on_change(partial(self.go_to, 0)))
            self._basis.props("aria-label=Kind").classes("w-36")
        with ui.row().classes("items-center no-wrap gap-2"):
            self._needing_case = [
                _keyed("Accept", "a", partial(self._decide_shown, ACCEPTED), "go"),
                _keyed("Reject", "r", partial(self._decide_shown, REJECTED), "danger"),
                _keyed("Correct", "c", self._correct, "plain"),
                _keyed("Next", "j arrowdown", partial(self._move, 1), "quiet"),
                _keyed("Previous", "k arrowup", partial(self._move, -1), "quiet"),
            ]
            self._undoing = _keyed("Undo", "u", self._undo, "quiet")
            self._last = ui.label().classes("quiet small one-line").props("role=status")
        self._sheet = ui.element()

    async def go_to(self, position: int) -> None:
        async with self._turn:
            await self._show(position)

    async def _move(self, by: int) -> None:
        async with self._turn:
            await self._show(max(self._position + by, 0))

    async def _show(self, position: int) -> None:
        request = pb.GetQueuePageRequest(text=self._search.value, offset=position - position % ROWS, count=ROWS)
        if self._basis.value != _ANY:
            request.basis = self._basis.value
        found = await self._screen.client.graph.GetQueuePage(request, timeout=120)
        if found.partial:
            self._case = None
            with self._sheet.clear():
                empty("hourglass_top", "Reading the queue", f"{found.total:,} so far")
            return await self._show(position)
        if position >= found.total > 0:
            return await self._show(found.total - 1)
        self._position, self._total = position if found.total else 0, found.total
        self._case = next(iter(found.cases[position % ROWS :]), None)
        self._undoing.enabled = bool(self._decided)
        for each in self._needing_case:
            each.enabled = self._case is not None
        with self._sheet.clear():
            if self._case:
                with columns("330px 1fr"):
                    self._draw_queue(found, request.offset)
                    _draw_case(self._case)
            elif request.text or request.HasField("basis"):
                empty("search_off", "Nothing that waits is like that")
            else:
                empty("task_alt", "Nothing waits for review", "An import's doubts and a model's guesses come here.")
        return None

    def _draw_queue(self, found: pb.GetQueuePageResponse, offset: int) -> None:
        with panel(f"{self._position + 1:,} of {found.total:,}, the least sure first").style("gap: 2px"):
            for position, case in enumerate(found.cases, offset):
                best = case.item.proposals[0]
                with pressable(partial(self.go_to, position)).classes("choice small") as row:
                    ui.label(f"{best.confidence:.0%}").classes("quiet w-9 flex-none text-right")
                    with ui.element():
                        ui.label(best.triple.head).classes("one-line quiet")
                        ui.label(f"{best.triple.relation} → {best.triple.tail}").classes("one-line font-medium")
                row.props("aria-current=true" * (position == self._position))

    async def _decide_shown(self, status: pb.FactStatus.ValueType) -> None:
        if self._case and not self._turn.locked():  # Otherwise the screen does not show it yet.
            await self._decide(pb.Decision(triple=self._case.item.proposals[0].triple, status=status))

    async def _decide(self, decision: pb.Decision) -> None:
        async with self._turn:
            try:
                request = pb.ReviewRequest(decisions=[decision], reviewer=self._screen.person, only_waiting=True)
                await self._screen.client.graph.Review(request, timeout=60)
                self._decided.append(decision)
                is_right = decision.status == ACCEPTED or decision.HasField("correction")
                settled = decision.correction if decision.HasField("correction") else decision.triple
                self._last.text = f"{'Accepted' if is_right else 'Rejected'}: {' '.join(link_of(settled))}"
            finally:
                await self._show(self._position)

    async def _undo(self) -> None:
        async with self._turn:
            if not self._decided:
                return
            last = self._decided[-1]
            triples = [last.triple, *[last.correction] * last.HasField("correction")]
            reopened = [pb.Decision(triple=each, status=PROPOSED) for each in triples]
            await self._screen.client.graph.Review(pb.ReviewRequest(decisions=reopened, reviewer=self._screen.person))
            self._decided.pop()
            self._last.text = f"Waits again: {' '.join(link_of(last.triple))}"
            await self._show(self._position)

    def _correct(self) -> None:
        if (case := self._case) is None:
            return
        wrong = case.item.proposals[0]

        async def save() -> None:
            right = corrected(link_of(wrong.triple), head(), relation(), tail.value.strip())
            if right != link_of(wrong.triple):
                await self._decide(
                    pb.Decision(triple=wrong.triple, status=REJECTED, correction=triple_of(right), count=count())
                )
            elif count() != wrong.count:
                await self._decide(pb.Decision(triple=wrong.triple, status=ACCEPTED, count=count()))
            else:
                raise BadInput("change what is wrong, or accept it as it is")

        with dialog("What is right?") as asked:
            with ui.element().classes("grid gap-3") as fields:
                head, relation = text_field("Head", wrong.triple.head), text_field("Relation", wrong.triple.relation)
                tail = ui.input("Tail", value=wrong.triple.tail, autocomplete=list(case.other_tails)).props("autofocus")
                tail.on("focus", js_handler="(event) => event.target.select()")
                count = count_field("Count, or 0 to leave it", wrong.count)
            saving = answers(asked, "Accept this instead", save)
            on_enter(fields, saving)


def _keyed(label: str, keys: str, action: Action, kind: ButtonKind) -> ui.button:
    with button(label, action, kind=kind).classes("flex-none") as made:
        ui.label(keys[0].upper()).classes("key ml-2").props("aria-hidden=true")
    made.props.update({"data-shortcut": keys, "aria-keyshortcuts": keys[0]})
    return made


def _draw_case(case: pb.ReviewCase) -> None:
    best = case.item.proposals[0]
    with panel():
        triple(best.triple).classes("large")
        with ui.row().classes("items-center gap-2"):
            tag(f"{basis_word(best.basis).capitalize()}, with a confidence of {best.confidence:.0%}", "predicted")
            if best.count:
                tag(f"Count: {best.count}")
        if case.product:
            ui.label("The step").classes("eyebrow mt-2")
            ui.label(case.step_text)
            ui.link(f"Open the recipe of {case.product}", recipe_address(case.product)).classes("plain-link small")
        with ui.row().classes("gap-2 empty:hidden"):
            if case.picture_sha256:
                snapshot(step_picture_address(case.picture_sha256), "The step's picture").classes("max-h-44")
            for frame in case.frame_sha256:
                snapshot(frame_address(frame), "A frame that this cell does not keep").classes("max-h-44")
        for proposal in case.item.proposals:
            _draw_evidence(proposal)
        if more := case.item.proposal_count - len(case.item.proposals):
            ui.label(f"And from {more:,} more").classes("quiet")


def _draw_evidence(proposal: pb.Fact) -> None:
    kind, _, name = proposal.source.partition(":")
    ui.label("Evidence").classes("eyebrow mt-2")
    if kind == "unit":
        ui.link(f"The operator said so in the unit {name}", address("/units/unit", serial=name)).classes("plain-link")
    else:
        ui.label(f"From {proposal.place or proposal.source}").classes("quiet")
    if proposal.sentence:
        quotation(proposal.sentence, proposal.tail_words)
    with ui.element().classes("grid gap-1 small empty:hidden"):
        for reason in proposal.because:
            triple(reason)
