"""One open screen's link to the cell: what it shows, and the commands that name what it showed."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any

import grpc
from nicegui import ui

from kitter.client import AsyncClient
from kitter.errors import KitterError
from kitter.v1.events_pb2 import OperatorActed
from kitter.v1.graph_pb2 import ListProductsRequest
from kitter.v1.motion_pb2 import GetRobotRequest, GetRobotResponse, ResumeRequest, StopRequest
from kitter.v1.orders_pb2 import ListOrdersRequest
from kitter.v1.state_pb2 import (
    ActRequest,
    ApproveRequest,
    Progress,
    ReportProblemRequest,
    StartUnitRequest,
    WatchProgressRequest,
)

_POLL_S = 0.3


class Station:
    def __init__(self, client: AsyncClient) -> None:
        self.client = client
        self.progress: Progress | None = None
        """None while state cannot be reached."""
        self.robot: GetRobotResponse | None = None
        """None while motion cannot be reached."""
        self.products: list[str] = []
        self.has_orders = False

    async def watch_progress(self, changed: Callable[[], None]) -> None:
        while True:
            with suppress(grpc.RpcError):
                async for update in self.client.state.WatchProgress(WatchProgressRequest()):
                    if not update.progress.serial:
                        with suppress(KitterError, grpc.RpcError):
                            await self._read_what_can_be_started()
                    self.progress = update.progress
                    changed()
            self.progress = None
            changed()
            await asyncio.sleep(_POLL_S)

    async def watch_robot(self, changed: Callable[[], None]) -> None:
        while True:
            try:
                self.robot = await self.client.motion.GetRobot(GetRobotRequest(), timeout=1)
            except KitterError:
                self.robot = None
            changed()
            await asyncio.sleep(_POLL_S)

    async def start_unit(self, request: StartUnitRequest) -> None:
        await or_say_why(self.client.state.StartUnit(request, timeout=60))

    async def act(self, acted: OperatorActed) -> None:
        await or_say_why(self.client.state.Act(ActRequest(acted=acted)))

    async def approve(self, serial: str, task: str) -> None:
        await or_say_why(self.client.state.Approve(ApproveRequest(serial=serial, task=task)))

    async def report_problem(self, text: str) -> None:
        await or_say_why(self.client.state.ReportProblem(ReportProblemRequest(text=text)))

    async def stop(self) -> None:
        await or_say_why(self.client.motion.Stop(StopRequest()))

    async def resume(self, hold_id: str) -> None:
        await or_say_why(self.client.motion.Resume(ResumeRequest(hold_id=hold_id)))

    async def _read_what_can_be_started(self) -> None:
        self.products = list((await self.client.graph.ListProducts(ListProductsRequest())).products)
        self.has_orders = bool([page async for page in self.client.graph.ListOrders(ListOrdersRequest(), timeout=5)])


async def or_say_why(call: Awaitable[Any]) -> None:
    screen = ui.context.client  # The button that was pressed may be gone by the time the answer comes.
    try:
        await call
    except KitterError as error:
        with screen:
            ui.notify(str(error), type="negative", position="top")
