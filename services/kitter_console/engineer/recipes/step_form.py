"""Edit a step."""

from collections.abc import Callable, Mapping
from typing import Generic, TypeVar

from nicegui import ui

from kitter.errors import BadInput
from kitter.manuals.blocks import slug, unused_id
from kitter.recipes.pictures import MAX_MB
from kitter.v1 import recipe_pb2 as pb
from kitter.v1.drafts_pb2 import AddStepPictureRequest, EditDraftRequest, StepEdit
from kitter_console.engineer.drawing.evidence import quotation, snapshot
from kitter_console.engineer.drawing.fields import count_field, lines_field, names_field, number_field, text_field
from kitter_console.engineer.recipes.calls import uploaded
from kitter_console.engineer.recipes.editor import Editor, side_by_side
from kitter_console.engineer.recipes.importing import PICTURE_ENDINGS
from kitter_console.shell.files import step_picture_address, upload
from kitter_console.shell.widgets import button, tag

Line = TypeVar("Line", pb.PartCount, pb.Limit)

_EVIDENCE = {
    pb.EVIDENCE_UNSPECIFIED: "Whatever suits the step",
    pb.EVIDENCE_TRAY: "Its parts leave the tray",
    pb.EVIDENCE_FIXTURE: "Its parts are on the fixture",
    pb.EVIDENCE_TOUCH: "The operator says so",
    pb.EVIDENCE_VALUE: "Its values are within limits",
}
_REMOVAL = "The steps that come after it will then come after its own predecessors."


def edit_step(editor: Editor, step_id: str | None) -> None:
    """With no id, a new step, which at first follows the last."""
    steps = editor.recipe.steps
    place, before = next(((n, each) for n, each in enumerate(steps, 1) if each.id == step_id), (len(steps) + 1, None))
    step = before or pb.Step(after=[each.id for each in steps[-1:]])
    others = {each.id: f"{n}. {each.text[:48]}" for n, each in enumerate(steps, 1) if each.id != step_id}
    bill = {part.id: part.name for part in editor.recipe.parts}

    def edit() -> EditDraftRequest:
        counts = [] if unknown.value else parts.read()
        edited = pb.Step(
            id=name() or unused_id(slug(" ".join(text().split()[:4])) or "step", others),
            text=text(),
            after=after(),
            parts=[each for each in counts if each.count],
            works_on=[each.part for each in counts if not each.count],
            parts_unknown=unknown.value,
            optional=optional.value,
            evidence=evidence.value,
            operation=operation(),
            seconds=seconds(),
            limits=limits.read(),
            hides=hides(),
            picture=picture.link,
            picture_sha256=picture.sha256,
            sentences=step.sentences,
            **{field: read() for field, read in lists.items()},
        )
        moved = position() if position() != place else 0
        return EditDraftRequest(step=StepEdit(before=before, after=edited, position=moved))

    removal = EditDraftRequest(step=StepEdit(before=before)) if before else None
    with editor.form(f"Step {place}" if before else "New step", edit, removal, _REMOVAL), side_by_side("1fr 240px"):
        with ui.element().classes("grid gap-2 pr-2"):
            text = text_field("Instruction", step.text, long=True)
            after = names_field("Comes after", step.after, others)
            handled = [*step.parts, *(pb.PartCount(part=part) for part in step.works_on)]
            with ui.row().classes("items-center justify-between"):
                ui.label("Parts, with 0 for one that it only works on").classes("quiet small")
                unknown = ui.checkbox("Predict them", value=step.parts_unknown).props("dense")
            parts = _Lines("Add a part", handled, pb.PartCount(count=1), lambda line: _part_line(line, bill))
            parts.element.bind_visibility_from(unknown, "value", value=False)
            with side_by_side("1fr 1fr"):
                lists = {each: lines_field(each.capitalize(), getattr(step, each)) for each in ("tools", "materials")}
            lists |= {
                each: lines_field(each.capitalize(), getattr(step, each)) for each in ("precautions", "standards")
            }
            hides = names_field("Hides from the camera", step.hides, bill)
            limits = _Lines("Add a limit", list(step.limits), pb.Limit(count=1), _limit_line)
            _draw_sentences(step)
        with ui.element().classes("grid gap-2"):
            picture = _Picture(editor, step)
            name = text_field("Id", step.id)
            evidence = ui.select(_EVIDENCE, label="Complete when", value=step.evidence)
            operation = text_field("Operation", step.operation)
            with side_by_side("1fr 1fr"):
                seconds = number_field("Seconds", step.seconds if step.HasField("seconds") else None)
                position = count_field("Position", place)
            optional = ui.checkbox("Optional", value=step.optional).props("dense")


class _Lines(Generic[Line]):
    """Rows that can be added and removed."""

    def __init__(self, adding: str, lines: list[Line], new: Line, draw: Callable[[Line], Callable[[], Line]]) -> None:
        self._draw: Callable[[Line], Callable[[], Line]] = draw
        self._readers: dict[ui.element, Callable[[], Line]] = {}
        with ui.element().classes("grid gap-1") as self.element:
            self._rows = ui.element().classes("grid gap-2 empty:hidden")
            button(adding, lambda: self._add(new), kind="quiet", icon="add").props("dense").classes(
                "justify-self-start"
            )
        for line in lines:
            self._add(line)

    def read(self) -> list[Line]:
        return [read() for row, read in self._readers.items() if not row.is_deleted]

    def _add(self, line: Line) -> None:
        with self._rows, ui.row().classes("items-center no-wrap gap-1") as row:
            self._readers[row] = self._draw(line)
            ui.button(icon="close", on_click=row.delete).props('flat dense round color=grey-7 aria-label="Take out"')


def _part_line(line: pb.PartCount, bill: Mapping[str, str]) -> Callable[[], pb.PartCount]:
    with side_by_side("1fr 90px"):
        options = {**({line.part: line.part} if line.part else {}), **bill}
        part = ui.select(options, label="Part", value=line.part or None, with_input=True)
        count = count_field("Count", line.count)

    def read() -> pb.PartCount:
        if not part.value:
            raise BadInput("choose a part in each row, or take the row out")
        return pb.PartCount(part=part.value, count=count())

    return read


def _limit_line(line: pb.Limit) -> Callable[[], pb.Limit]:
    with side_by_side("3fr 2fr 2fr 2fr 2fr"):
        quantity = text_field("Measured", line.quantity)
        least = number_field("Least", line.min if line.HasField("min") else None)
        most = number_field("Most", line.max if line.HasField("max") else None)
        unit, count = text_field("Unit", line.unit), count_field("Values", line.count)
    return lambda: pb.Limit(quantity=quantity(), min=least(), max=most(), unit=unit(), count=count())


class _Picture:
    def __init__(self, editor: Editor, step: pb.Step) -> None:
        self._editor = editor
        self._shown = ui.element().classes("grid empty:hidden")
        self._show(step.picture, step.picture_sha256)
        if not editor.is_frozen:
            upload("Picture", PICTURE_ENDINGS, MAX_MB, self._take)

    async def _take(self, name: str, content: bytes) -> None:
        screen = self._editor.screen
        request = await uploaded(screen, AddStepPictureRequest(content=content))
        sha256 = (await screen.client.graph.AddStepPicture(request, timeout=60)).sha256
        self._show(f"pictures/{sha256[:8]}-{name}", sha256)

    def _show(self, link: str, sha256: str) -> None:
        self.link, self.sha256 = link, sha256
        with self._shown.clear():
            if sha256:
                snapshot(step_picture_address(sha256), "The step's picture").classes("max-h-40 mx-auto")
            elif link:
                tag(f"Not uploaded: {link[-60:]}", "warning")
            if link:
                button("Take the picture out", lambda: self._show("", ""), kind="quiet").props("dense")


def _draw_sentences(step: pb.Step) -> None:
    for sentence in step.sentences:
        with ui.element().classes("small"):
            ui.label(sentence.source).classes("quiet")
            quotation(sentence.text, next((doubt.wording for doubt in sentence.doubts), ""))
            for doubt in sentence.doubts:
                tag(f"“{doubt.wording}” was taken for {doubt.name}; a release sends that to review", "predicted")
