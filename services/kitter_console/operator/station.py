"""What one operator's screen knows of the cell, kept fresh, and the commands that name what it showed."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

import grpc

from kitter.errors import KitterError
from kitter.progress.names import Names
from kitter.v1 import state_pb2 as pb
from kitter.v1.events_pb2 import OperatorActed, UnitFinished
from kitter.v1.graph_pb2 import ListProductsRequest
from kitter.v1.layout_pb2 import Layout, Place, PlaceKind
from kitter.v1.motion_pb2 import GetRobotRequest, GetRobotResponse
from kitter.v1.orders_pb2 import GetOrderPageRequest, WorkOrder
from kitter.v1.setup_pb2 import GetSetupRequest
from kitter_console.shell.screen import Screen, every, keep
from kitter_console.shell.widgets import Action

_ASK_EVERY_S = 0.4
_ANSWER_WITHIN_S = 1.0
_ORDERS_SHOWN = 4


class Station:
    def __init__(self, screen: Screen) -> None:
        self.screen = screen
        self.client = screen.client
        self.progress = pb.Progress()
        self.names = Names.of(self.progress)
        self.state_answers = True
        self.robot: GetRobotResponse | None = GetRobotResponse()
        """None while motion cannot be reached."""
        self.layout = Layout()
        self.products: list[str] = []
        self.orders: list[WorkOrder] = []
        self.last_unit: UnitFinished | None = None
        self.operator = screen.visitor.name
        self.redraws: list[Callable[[], None]] = []
        self._chosen = ("", "")
        self._logged = asyncio.Event()

    def watch(self) -> None:
        every(_ASK_EVERY_S, self._follow_progress)
        every(_ASK_EVERY_S, self._follow_units)
        every(_ASK_EVERY_S, self._check_state)
        every(1.0, self._read_between_units)
        keep(self._follow_robot())

    def steps(self, *statuses: pb.StepStatus.ValueType) -> list[pb.StepProgress]:
        return [entry for entry in self.progress.steps if entry.status in statuses]

    def places(self, kind: PlaceKind.ValueType) -> list[Place]:
        return [place for place in self.layout.places if place.kind == kind]

    @property
    def current(self) -> pb.StepProgress | None:
        """The allowed step that the operator has touched, or else the one that state expects."""
        allowed = [] if self.progress.HasField("proposed") else self.steps(pb.STEP_STATUS_ALLOWED)
        chosen = (entry for entry in allowed if (self.progress.serial, entry.step.id) == self._chosen)
        return next(chosen, allowed[0] if allowed else None)

    def choose(self, step: str) -> None:
        self._chosen = (self.progress.serial, step)
        self._redraw()

    def word(self, **action: Any) -> Action:
        """The command to give for the unit that is shown now."""
        acted = OperatorActed(serial=self.progress.serial, **action)
        return partial(self.client.state.Act, pb.ActRequest(acted=acted))

    async def _follow_progress(self) -> None:
        with suppress(KitterError, grpc.RpcError):
            async for update in self.client.state.WatchProgress(pb.WatchProgressRequest()):
                self.progress, self.names = update.progress, Names.of(update.progress)
                self._logged.set()
                self._redraw()

    async def _follow_units(self) -> None:
        with suppress(KitterError, grpc.RpcError):
            async for update in self.client.state.WatchUnits(pb.WatchUnitsRequest()):
                self.last_unit = update.unit
                self._redraw()

    async def _check_state(self) -> None:
        """A frozen service, or one that has lost the log, ends no stream."""
        self.state_answers = await self.client.healthy("state", within_s=_ANSWER_WITHIN_S)
        self._redraw()

    async def _follow_robot(self) -> None:
        while True:
            self._logged.clear()
            try:
                self.robot = await self.client.motion.GetRobot(GetRobotRequest(), timeout=_ANSWER_WITHIN_S)
            except KitterError:
                self.robot = None
            self._redraw()
            with suppress(TimeoutError):
                await asyncio.wait_for(self._logged.wait(), _ASK_EVERY_S)

    async def _read_between_units(self) -> None:
        if self.progress.serial and self.layout.places:
            return
        with suppress(KitterError):
            self.layout = (await self.client.setup.GetSetup(GetSetupRequest())).setup.layout
            self._redraw()
            self.products = list((await self.client.graph.ListProducts(ListProductsRequest())).products)
            queue = (await self.client.graph.GetOrderPage(GetOrderPageRequest(count=50))).orders
            self.orders = [order for order in queue if order.cell in ("", self.screen.cell_id)][:_ORDERS_SHOWN]
        self._redraw()

    def _redraw(self) -> None:
        for redraw in self.redraws:
            redraw()
