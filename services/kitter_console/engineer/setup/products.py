"""Whether each product's parts have their bins, detector classes and grasps, and the teaching of its fixture."""

from functools import partial

from nicegui import ui

from kitter.errors import KitterError
from kitter.v1 import setup_pb2 as pb
from kitter.v1.graph_pb2 import ListProductsRequest
from kitter.v1.layout_pb2 import PLACE_KIND_FIXTURE
from kitter.v1.surveying_pb2 import TeachPlaceRequest
from kitter_console.engineer.setup.draft import Draft
from kitter_console.shell.dialogs import dialog
from kitter_console.shell.files import live_picture
from kitter_console.shell.screen import sentence, show_success
from kitter_console.shell.widgets import button, columns, empty, notice, panel, tag

_NEEDS = {pb.NEED_BIN: "Bin", pb.NEED_CLASS: "Detector class", pb.NEED_GRASP: "Grasp"}
_JUDGED_UNASKED = 20
"""Each costs a rehearsal of its parts, so any further product is judged when it is chosen."""
_JUDGED_WITHIN_S = 120.0


async def draw(draft: Draft) -> None:
    products = list((await draft.screen.client.graph.ListProducts(ListProductsRequest())).products)
    if not products:
        empty("account_tree", "No product is released yet", "Release one under Recipes.")
        return
    listing, wanted = _Products(draft, products), draft.screen.query("product")
    await listing.choose(first := wanted if wanted in products else products[0])
    for product in products[:_JUDGED_UNASKED]:
        if product != first:
            await listing.judge(product)


class _Products:
    def __init__(self, draft: Draft, products: list[str]) -> None:
        self._draft, self._client = draft, draft.screen.client
        self._chosen = ""
        self._rows: dict[str, tuple[ui.element, ui.element]] = {}
        with columns("250px 1fr"):
            with panel().classes("gap-0 p-2 max-h-[660px] overflow-y-auto"):
                for product in products:
                    with (
                        ui.element("button").classes("setup-pick").on("click", partial(self.choose, product), []) as row
                    ):
                        ui.label(product)
                        self._rows[product] = row, ui.element().classes("shrink-0")
            self._detail = panel()

    async def choose(self, product: str) -> None:
        if self._chosen:
            self._rows[self._chosen][0].props(remove="aria-current")
        self._chosen = product
        self._rows[product][0].props("aria-current=true")
        self._detail.clear()
        with self._detail:
            ui.label("Rehearsing its grasps…").classes("quiet")
        readiness = await self.judge(product)
        if self._chosen == product and not self._detail.is_deleted:
            self._detail.clear()
            with self._detail:
                if isinstance(readiness, KitterError):
                    notice(sentence(str(readiness)), "bad")
                else:
                    self._draw(product, readiness)

    async def judge(self, product: str) -> pb.GetReadinessResponse | KitterError:
        try:
            asked = pb.GetReadinessRequest(product=product)
            readiness = await self._client.setup.GetReadiness(asked, timeout=_JUDGED_WITHIN_S)
        except KitterError as error:
            return error
        if not (mark := self._rows[product][1]).is_deleted:
            mark.clear()
            with mark:
                tag("Not ready" if readiness.refusal else "Ready", "bad" if readiness.refusal else "good")
        return readiness

    def _draw(self, product: str, readiness: pb.GetReadinessResponse) -> None:
        unmet = [{each.need for each in line.needs if not each.met} for line in readiness.parts]
        with ui.row().classes("items-center no-wrap gap-1"):
            lacking = sum(map(bool, unmet))
            verdict = f"No unit starts: {lacking} of its parts lack{'s' * (lacking == 1)} something"
            ui.label(verdict if lacking else "A unit can start").classes("panel-title grow")
            if any(pb.NEED_CLASS in needs for needs in unmet):
                button("Teach a part", lambda: ui.navigate.to("/teaching"), kind="quiet")
            for place in self._draft.setup.layout.places:
                if place.kind == PLACE_KIND_FIXTURE:
                    button(f"Teach {place.name}", partial(self._teach, product, place.name, place.camera), kind="quiet")
        with ui.element().classes("setup-rows text-sm").style("grid-template-columns: 5fr 6fr 4.5fr 9fr"):
            for title in ("Part", *_NEEDS.values()):
                ui.label(title).classes("eyebrow")
            for _, line in sorted(zip(unmet, readiness.parts, strict=True), key=lambda pair: not pair[0]):
                self._draw_part(line)

    @staticmethod
    def _draw_part(line: pb.PartReadiness) -> None:
        ui.element("hr")
        ui.label(line.part.name or line.part.id)
        needs = {each.need: each for each in line.needs}
        for need in _NEEDS:
            if status := needs.get(need):
                with ui.element().classes("gap-1.5" + " text-negative font-medium" * (not status.met)):
                    ui.icon("check" if status.met else "cancel", color="positive" if status.met else None, size="18px")
                    ui.label(sentence(status.detail) if need == pb.NEED_GRASP else status.detail)
            else:
                ui.label(
                    "Once it has a bin" if need == pb.NEED_GRASP and pb.NEED_BIN in needs else "Not needed"
                ).classes("quiet")

    async def _teach(self, product: str, place: str, camera: str) -> None:
        stages = (await self._client.setup.GetGuidedBuild(pb.GetGuidedBuildRequest(product=product))).stages
        done = 0

        def show(stage: int) -> None:
            nonlocal done
            done, task.text = stage, stages[stage].text
            count.text = " · ".join(filter(None, (f"Picture {stage + 1} of {len(stages)}", stages[stage].step)))

        async def take() -> None:
            request = TeachPlaceRequest(place=place, stages=stages, stage=done)
            taught = await self._client.perception.TeachPlace(request, timeout=60)
            if not taught.parts:
                show(done + 1)
                return
            show_success(f"{place} now counts {', '.join(taught.parts)}")
            asked.close()
            await self.choose(product)

        with dialog(f"Teach {place} from one build") as asked:
            ui.label("For parts that are mounted, or lie under others. It replaces what the place was taught before.")
            live_picture(camera, plain=True).style("width: 520px; align-self: center")
            count, task = ui.label().classes("quiet"), ui.label().classes("text-lg")
            with ui.row().classes("w-full justify-end"):
                button("Cancel", asked.close, kind="quiet")
                button("Begin again", partial(show, 0), kind="quiet")
                button("Done, and my hands are away", take, kind="primary")
        show(0)
