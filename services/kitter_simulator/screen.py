"""The simulated operator's screen: the same calls that the console makes."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress

import structlog

from kitter.client import AsyncClient
from kitter.errors import KitterError
from kitter.runtime.clock import Clock
from kitter.v1.events_pb2 import Measured, OperatorActed
from kitter.v1.motion_pb2 import GetRobotRequest, ResumeRequest
from kitter.v1.orders_pb2 import AddOrdersRequest, OrderLine, WorkOrder
from kitter.v1.state_pb2 import (
    ActRequest,
    ApproveRequest,
    GetProgressRequest,
    Progress,
    ReportValueRequest,
    StartUnitRequest,
)
from kitter.v1.surveying_pb2 import CALIBRATION_STAGE_COLLECTING, GetCalibrationRequest

logger = structlog.get_logger()


class CellScreen:
    def __init__(self, client: AsyncClient, clock: Clock) -> None:
        self.last_complaint = ""
        self._client = client
        self._clock = clock

    async def read(self) -> Progress:
        while True:
            with self._shrugging():
                # Any position makes state answer only once it has drawn its conclusions.
                return (await self._client.state.GetProgress(GetProgressRequest(after_position=1))).progress
            await self._clock.sleep(1)

    async def place_order(self, order: str, products: Sequence[str]) -> bool:
        lines = [OrderLine(product=product, quantity=1) for product in products]
        with self._shrugging():
            await self._client.graph.AddOrders(AddOrdersRequest(orders=[WorkOrder(id=order, lines=lines)]))
            return True
        return False

    async def start_unit(self, product: str, order: str, operator: str) -> Progress | None:
        request = StartUnitRequest(product=product, order=order, operator=operator)
        with self._shrugging():
            return (await self._client.state.StartUnit(request, timeout=60)).progress
        return None

    async def touch(self, acted: OperatorActed) -> None:
        with self._shrugging():
            await self._client.state.Act(ActRequest(acted=acted))

    async def approve(self, serial: str, task: str) -> None:
        with self._shrugging():
            await self._client.state.Approve(ApproveRequest(serial=serial, task=task))

    async def report(self, measured: Measured) -> None:
        with self._shrugging():
            await self._client.state.ReportValue(ReportValueRequest(measured=measured))

    async def resume_robot(self) -> None:
        with self._shrugging():
            if hold_id := (await self._client.motion.GetRobot(GetRobotRequest())).hold_id:
                await self._client.motion.Resume(ResumeRequest(hold_id=hold_id))

    async def views_taken(self) -> int | None:
        with suppress(KitterError):
            report = await self._client.perception.GetCalibration(GetCalibrationRequest())
            return len(report.views) if report.stage == CALIBRATION_STAGE_COLLECTING else None
        return None

    @contextmanager
    def _shrugging(self) -> Iterator[None]:
        try:
            yield
        except KitterError as error:
            if str(error) != self.last_complaint and structlog.is_configured():
                logger.info("the screen shows a message", message=str(error))
            self.last_complaint = str(error)
