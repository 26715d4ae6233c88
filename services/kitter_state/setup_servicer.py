"""Answer SetupService's calls."""

from kitter.cell.setup import wire
from kitter.cell.setup.changes import changes
from kitter.cell.setup.guided_build import guided_build
from kitter.cell.setup.readiness import refusal
from kitter.errors import BadInput, NotFound, Refused, unknown_name
from kitter.files.names import check_text
from kitter.progress import words
from kitter.recipes.wire import from_message
from kitter.runtime.service import Runtime
from kitter.v1 import setup_pb2 as pb
from kitter.v1.graph_pb2 import GetRecipeRequest, ListProductsRequest
from kitter.v1.recipe_pb2 import SUPPLY_ROBOT, Part, Recipe
from kitter.v1.setup_pb2_grpc import SetupServiceServicer
from kitter_state import picking
from kitter_state.readiness import readiness_of
from kitter_state.replica import Replica
from kitter_state.setup_keeper import SetupKeeper

_VERSIONS_A_PAGE = 50


class SetupServicer(SetupServiceServicer):
    def __init__(self, runtime: Runtime, replica: Replica, keeper: SetupKeeper) -> None:
        self._runtime = runtime
        self._replica = replica
        self._keeper = keeper

    async def GetSetup(self, request: pb.GetSetupRequest, _: object) -> pb.GetSetupResponse:
        return pb.GetSetupResponse(setup=wire.setup_message(self._runtime.setup))

    async def ListVersions(self, request: pb.ListVersionsRequest, _: object) -> pb.ListVersionsResponse:
        newest = self._runtime.setup.version
        numbers = range(min(request.before - 1, newest) if request.before else newest, 0, -1)
        return pb.ListVersionsResponse(versions=map(self._described, numbers[:_VERSIONS_A_PAGE]))

    async def GetVersion(self, request: pb.GetVersionRequest, _: object) -> pb.GetVersionResponse:
        layout = self._keeper.versions.read(request.number).layout
        return pb.GetVersionResponse(version=self._described(request.number), layout=wire.to_message(layout))

    async def CheckLayout(self, request: pb.CheckLayoutRequest, _: object) -> pb.CheckLayoutResponse:
        answer = pb.CheckLayoutResponse()
        try:
            layout = wire.from_message(request.layout)
            answer.changes.extend(changes(self._runtime.setup.layout, layout))
            await self._keeper.checked(layout)
        except BadInput as error:
            answer.problems.extend(str(error).splitlines())
        return answer

    async def SaveLayout(self, request: pb.SaveLayoutRequest, _: object) -> pb.SaveLayoutResponse:
        author, note = request.author.strip(), request.note.strip()
        words.check_given("name of its author", author)
        check_text("note", note)
        layout = wire.from_message(request.layout)
        lagging = await self._keeper.save(layout, request.based_on, request.decides, author, note)
        return pb.SaveLayoutResponse(version=self._described(request.based_on + 1), lagging=lagging)

    async def ListParts(self, request: pb.ListPartsRequest, _: object) -> pb.ListPartsResponse:
        return pb.ListPartsResponse(parts=(await self._fetched_parts()).values())

    async def GetReadiness(self, request: pb.GetReadinessRequest, _: object) -> pb.GetReadinessResponse:
        parts, _ = await readiness_of(self._runtime, await self._recipe(request.product))
        return pb.GetReadinessResponse(parts=parts, refusal=refusal(request.product, parts))

    async def GetTestPick(self, request: pb.GetTestPickRequest, _: object) -> pb.GetTestPickResponse:
        await self._replica.until(lambda: self._replica.settled)
        words.check_idle(self._replica.state)
        await self._keeper.require_ready()
        bins = self._runtime.setup.layout.bins()
        if request.bin not in bins:
            raise NotFound(unknown_name("bin", request.bin, bins))
        part = (await self._fetched_parts()).get(bins[request.bin], Part(id=bins[request.bin], supply=SUPPLY_ROBOT))
        (line,), tasks = await readiness_of(self._runtime, Recipe(parts=[part]))
        if lacks := [each.detail for each in line.needs if not each.met]:
            raise Refused(f"{part.id} cannot be picked yet. {'. '.join(lacks)}.")
        bench = self._replica.state.bench
        free = (slot for slot in self._runtime.cell.places_of("slot") if not bench.counts.get(slot))
        if (slot := min(free, key=lambda slot: slot in bench.unseen, default=None)) is None:
            raise Refused("Every slot of the tray holds something. Empty one.")
        legs = picking.legs(part.id, tasks[part.id], request.bin, slot)
        return pb.GetTestPickResponse(legs=legs, cell=self._runtime.settings.cell_id)

    async def GetGuidedBuild(self, request: pb.GetGuidedBuildRequest, _: object) -> pb.GetGuidedBuildResponse:
        return pb.GetGuidedBuildResponse(stages=guided_build(from_message(await self._recipe(request.product))))

    def _described(self, number: int) -> pb.SetupVersion:
        versions = self._keeper.versions
        return wire.version_message(versions.read(number), versions.read(number - 1) if number > 1 else None)

    async def _recipe(self, product: str) -> Recipe:
        return (await self._runtime.client.graph.GetRecipe(GetRecipeRequest(product=product))).recipe

    async def _fetched_parts(self) -> dict[str, Part]:
        parts: dict[str, Part] = {}
        for product in (await self._runtime.client.graph.ListProducts(ListProductsRequest())).products:
            for part in (await self._recipe(product)).parts:
                if part.supply == SUPPLY_ROBOT:
                    parts.setdefault(part.id, part)
        return dict(sorted(parts.items()))
