"""Start the training, follow it, look at its result, and offer that to the gate."""

from base64 import b64encode
from functools import partial

from nicegui import ui

from kitter.errors import KitterError
from kitter.runtime.calls import LONGEST_CALL_S
from kitter.v1 import teaching_pb2 as pb
from kitter.v1.archive_pb2 import VERDICT_TOO_LITTLE_EVIDENCE
from kitter_console.engineer.models import draw_comparison
from kitter_console.engineer.teaching.photos import Photos
from kitter_console.shell.dialogs import confirm
from kitter_console.shell.screen import Screen, every, keep, redrawn, sentence
from kitter_console.shell.widgets import button, columns, empty, notice, panel

_EFFORTS = {0.1: "A quick try", 1.0: "Ordinary", 2.0: "Thorough"}
_UNDER_WAY = (pb.TRAINING_STATE_WAITING, pb.TRAINING_STATE_RUNNING)
_LOOK_EVERY_S = 1.0


class Trainings:
    def __init__(self, screen: Screen, photos: Photos) -> None:
        self._client = screen.client
        self._photos = photos
        self._training, self._trouble = pb.Training(), ""
        with ui.column().classes("items-stretch"):
            with panel(), ui.row().classes("w-full items-center no-wrap"):
                with ui.element().classes("grow"):
                    self._status = ui.label().props("role=status")
                    self._bar = ui.linear_progress(show_value=False, size="10px").props("rounded").classes("mt-2")
                self._effort = ui.toggle(_EFFORTS, value=1.0).props("no-caps no-wrap unelevated").classes("shrink-0")
                self._start = button("Start training", self._begin, kind="primary", icon="play_arrow")
                self._cancel = button("Cancel training", self._end, icon="stop")
            result = ui.element()
        self._redraw_result = redrawn(
            result, self._draw_result, lambda: (self._training.number, self._training.state, self._trouble)
        )
        self._show()
        every(_LOOK_EVERY_S, self._look)

    async def _look(self) -> None:
        try:
            self._training, self._trouble = (
                (await self._client.archive.GetTraining(pb.GetTrainingRequest())).training,
                "",
            )
        except KitterError as error:
            self._trouble = str(error).partition(":")[0]
        self._show()

    async def _begin(self) -> None:
        await self._client.archive.StartTraining(pb.StartTrainingRequest(effort=self._effort.value), timeout=60)
        await self._look()

    async def _end(self) -> None:
        await self._client.archive.CancelTraining(pb.CancelTrainingRequest(number=self._training.number))
        await self._look()

    def _show(self) -> None:
        is_under_way = self._training.state in _UNDER_WAY
        self._bar.visible = self._cancel.visible = is_under_way
        self._effort.visible = self._start.visible = not is_under_way
        self._bar.value, self._status.text = self._training.percent / 100, _status(self._training)
        self._redraw_result()

    def _draw_result(self) -> None:
        training = self._training
        if self._trouble or training.failure:
            notice(sentence(self._trouble or training.failure), "bad")
        elif training.state != pb.TRAINING_STATE_DONE:
            with panel():
                empty("model_training", "No result yet", "Nothing changes in the cell until you offer one to the gate")
        else:
            with columns("1fr 420px"):
                self._draw_tryout(training)
                with ui.column().classes("items-stretch"):
                    self._draw_offer(training)
                    _draw_figures(training)

    def _draw_tryout(self, training: pb.Training) -> None:
        async def show(**source: str) -> None:
            request = pb.GetTrainingPictureRequest(number=training.number, **source)
            found = await self._client.archive.GetTrainingPicture(request, timeout=60)
            picture.props.update(src=f"data:image/jpeg;base64,{b64encode(found.jpeg).decode()}")
            caption.text = "; ".join(
                f"{part}: {found.sure[part]} sure" + f", {found.unsure[part]} unsure" * bool(found.unsure[part])
                for part in training.taught_parts
            )

        with panel():
            with ui.element().classes("entry"):
                ui.label("What it finds").classes("panel-title")
                button("Try it on the camera", lambda: show(camera=self._photos.camera), kind="quiet", icon="videocam")
            picture = ui.element("img").classes("picture").props('alt="What the new detector finds"')
            caption = ui.label().classes("quiet")
        keep(show())

    def _draw_offer(self, training: pb.Training) -> None:
        async def offer(*, anyway: bool = False) -> None:
            request = pb.OfferTrainingRequest(number=training.number, allow_little_evidence=anyway)
            waiting.visible = True
            try:
                answer = (await self._client.archive.OfferTraining(request, timeout=LONGEST_CALL_S)).answer
            finally:
                waiting.visible = False
            outcome.clear()
            with outcome:
                if answer.serving:
                    _draw_serving()
                if answer.subject:
                    draw_comparison(answer)
                if answer.verdict == VERDICT_TOO_LITTLE_EVIDENCE and not answer.passed:
                    button("Serve it all the same", ask_to_override)
            await self._photos.load()

        def ask_to_override() -> None:
            detail = "The gate found no loss, but could not judge every part. It serves once this unit ends."
            confirm("Serve it without enough evidence?", detail, "Serve it", partial(offer, anyway=True))

        with panel(f"Detector {training.model_id}"):
            with ui.column().classes("items-stretch gap-2") as outcome:
                if training.serving:
                    _draw_serving()
                else:
                    ui.label("The gate compares it with the serving one, on the frames that this cell has stored.")
                    button("Offer it to the gate", offer, kind="primary", icon="balance")
            waiting = notice("Comparing. If it passes, it takes over when the unit under way ends.", "note")
            waiting.visible = False


def _draw_serving() -> None:
    notice("The cell uses this detector now. You can go back under Models.", "good")


def _draw_figures(training: pb.Training) -> None:
    held_back = training.held_back_photos
    title = f"On {_photos(held_back)} that it never saw" if held_back else "On the photos that it learned from"
    with panel(title):
        for problem in training.problems:
            notice(sentence(problem))
        if not held_back:
            notice("These figures flatter it. From five marked photos on, some are kept back to test it.")
        for figure in training.figures:
            with ui.element().classes("entry"):
                ui.label(figure.claim).classes("quiet")
                ui.label(f"{figure.right} of {figure.of}").classes("whitespace-nowrap")


def _status(training: pb.Training) -> str:
    name, time = f"Training {training.number}", "{}:{:02}".format(*divmod(round(training.seconds), 60))
    kept = f", and kept {len(training.kept_parts)} other parts" * bool(training.kept_parts)
    return {
        pb.TRAINING_STATE_UNSPECIFIED: "Training takes a few minutes, and the cell goes on working meanwhile.",
        pb.TRAINING_STATE_WAITING: f"{name} waits for the trainer.",
        pb.TRAINING_STATE_RUNNING: f"{name} is at {training.percent}% after {time}. You may leave this page.",
        pb.TRAINING_STATE_DONE: (
            f"{name} learned {', '.join(training.taught_parts)} from {_photos(training.taught_photos)} in {time}{kept}."
        ),
        pb.TRAINING_STATE_FAILED: f"{name} failed.",
        pb.TRAINING_STATE_CANCELLED: f"{name} was cancelled.",
    }[training.state]


def _photos(count: int) -> str:
    return "1 photo" if count == 1 else f"{count} photos"
